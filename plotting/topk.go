package plotting

import (
	"fmt"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/paint"
)

// TopK maps a living circle's edges in CureGraph's graph: those to the circles with which it has
// the largest spatial autocorrelation S, coloured by S.
func TopK(city *datasets.City, circles *curegraph.Circles, id string, options ...Option) (*Figure, error) {
	switch {
	case city == nil:
		return nil, errNoCity
	case circles == nil || len(circles.IDs) == 0:
		return nil, errNoResult("circles", "curegraph.BuildCircles")
	}
	top, err := circles.TopK(id)
	if err != nil {
		return nil, err
	}
	if len(top) == 0 {
		return nil, fmt.Errorf("circle %q has no top-K: it is alone in its street, or K is 0", id)
	}
	s := settings{logColour: true, colourLabel: "S: alike in POIs, and near", notes: caveats(city.Synthetic)}.headed("The top %d circles of %s", len(top), id).with(options)
	c, err := s.colouring(datasets.Column{Values: lists.Map(top, func(n curegraph.Neighbour) float64 { return n.S })})
	if err != nil {
		return nil, err
	}
	rows, _ := rowsOf(append(lists.Map(top, func(n curegraph.Neighbour) string { return n.ID }), id), positions(circles.IDs))
	points, km := take(circles.Centres, rows, orb.Point{}), circles.Metres/1000
	centre, rim := points[len(top)], circleAround(points[len(top)], km)
	c.legend.keys = append(c.legend.keys, key{"other centres", noValue, dot})
	return s.atlas(atlas{groundAround(slices.Concat(points, rim[0][0]), 0.2*km), c.legend, func(m sheet) {
		m.backdrop(backdropOf(city))
		m.Shape(translucent(white, 0.75), inkPen, m.rings(rim)...)
		for _, other := range circles.Centres {
			m.dot(other, 1.8, noValue, noPen)
		}
		for i, colour := range slices.Backward(c.colours) {
			m.Line(paint.Pen{Colour: colour, Width: 1}, m.at(centre), m.at(points[i]))
			m.dot(points[i], 3, colour, haloPen)
		}
		m.dot(centre, 3.5, ink, haloPen)
	}})
}

func circlesTable(circles *curegraph.Circles) (*Table, error) {
	if circles == nil {
		return nil, errNoResult("circles", "curegraph.BuildCircles")
	}
	var km, autocorrelation []float64
	for _, id := range circles.IDs {
		top, err := circles.TopK(id)
		if err != nil {
			return nil, err
		}
		for _, neighbour := range top {
			km, autocorrelation = append(km, neighbour.Km), append(autocorrelation, neighbour.S)
		}
	}
	t := labelTable(datasets.Table{Columns: []datasets.Column{{Name: "kilometres", Values: km}, {Name: "S", Values: autocorrelation}}})
	t.Title = fmt.Sprintf("%s of %s m, and their top-K edges", count(len(circles.IDs), "living circle"), decimal(circles.Metres, 0))
	t.Corner, t.Notes = "of an edge", caveats(circles.Synthetic())
	return t, nil
}
