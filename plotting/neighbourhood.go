package plotting

import (
	"errors"
	"fmt"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/paint"
)

// Around makes [Multigraph] zoom in on one region, and draw all layers on one map.
func Around(id string) Option { return func(s *settings) { s.around = id } }

func (s settings) neighbourhood(u units, layers []graphLayer) (*Figure, error) {
	const edgesShown = 8
	centre := slices.Index(u.ids(), s.around)
	if centre < 0 {
		return nil, fmt.Errorf("the multigraph has no region %q", s.around)
	}
	seen := []orb.Point{u.points[centre]}
	a := atlas{legend: legend{keys: []key{{s.around, ink, dot}}}}
	for _, l := range layers {
		if l.items != nil {
			a.legend.keys = append(a.legend.keys, key{fmt.Sprintf("%s: %s here, as bar height", l.name, count(int(l.items[centre]), "item")), l.colour, swatch})
			continue
		}
		ends, k := l.strongest(centre, edgesShown, u.points), key{colour: l.colour, symbol: stroke}
		all, _ := l.edges.Row(centre)
		if k.label = fmt.Sprintf("%s: %s", l.name, count(len(all), "edge")); len(ends) < len(all) {
			which := "nearest"
			if l.weighted() {
				which = "strongest"
			}
			k.label += fmt.Sprintf(", the %d %s drawn", len(ends), which)
		}
		if l.directed {
			k.symbol = arrow
		}
		a.legend.keys, seen = append(a.legend.keys, k), append(seen, take(u.points, ends, orb.Point{})...)
	}
	if len(seen) == 1 {
		return nil, errors.New("region " + s.around + " has no edges in these layers to draw around it")
	}
	a.ground = groundAround(seen, 0.2*max(groundOver(nil, seen).size()))
	a.marks = func(m sheet) {
		m.backdrop(u.under)
		visible := keep(lists.Indices(len(u.points)), func(i int) bool { return m.window().Pad(-10).Contains(m.at(u.points[i])) })
		for _, l := range layers {
			if l.items == nil {
				m.spokes(u.points[centre], take(u.points, l.strongest(centre, edgesShown, u.points), orb.Point{}), l)
			}
		}
		m.bags(u.points, visible, keep(layers, func(l graphLayer) bool { return l.items != nil }))
		m.dot(u.points[centre], 3.5, ink, haloPen)
	}
	return s.atlas(a)
}

// spokes bends directed edges, so that they do not hide reciprocal ones between the same regions.
func (s sheet) spokes(from orb.Point, ends []orb.Point, l graphLayer) {
	a, pen := s.at(from), paint.Pen{Colour: l.colour, Width: 1.1}
	for _, end := range ends {
		b := s.at(end)
		if !l.directed {
			s.Line(pen, a, b)
			continue
		}
		curve := make([]orb.Point, 25)
		for k := range curve {
			t := float64(k) / float64(len(curve)-1)
			bend := 0.5 * t * (1 - t)
			curve[k] = orb.Point{a[0] + t*(b[0]-a[0]) - bend*(b[1]-a[1]), a[1] + t*(b[1]-a[1]) + bend*(b[0]-a[0])}
		}
		s.Line(pen, curve[:24]...)
		s.Arrow(pen, curve[23], b)
	}
}

// bags stands a small bar for each point layer beside each region's centre.
func (s sheet) bags(centres []orb.Point, regions []int, layers []graphLayer) {
	size := dotRadius(s.box, len(regions))
	for k, l := range layers {
		fullest := slices.Max(append(take(l.items, regions, 0), 1))
		for _, i := range regions {
			at := s.at(centres[i])
			left := at[0] + size*(1.3+float64(k))
			s.Rect(l.colour, noPen, paint.Box{Left: left, Right: left + 0.85*size, Top: at[1] - 3.3*size*l.items[i]/fullest, Bottom: at[1]})
		}
	}
	for _, i := range regions {
		s.dot(centres[i], 0.55*size, muted, noPen)
	}
}
