package plotting

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/floats"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/paint"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/matrix"
)

// Multigraph maps each layer of a multigraph, or those named by [Only]: the items in each region's
// bag, and each region's strongest edges. The city gives the outlines, and may be nil. See [Around].
func Multigraph(city *datasets.City, graph *m3g.Multigraph, options ...Option) (*Figure, error) {
	switch {
	case graph == nil:
		return nil, errNoResult("multigraphs", "m3g.BuildMultigraph")
	case len(graph.Centres) == 0:
		return nil, errNoGeometry(&datasets.City{Name: graph.City})
	}
	s := settings{title: "The multigraph of " + graph.City, notes: caveats(graph.Synthetic)}.with(options)
	layers, err := pick(graphLayers(graph), func(l graphLayer) string { return l.name }, s.only, "layer")
	if err != nil {
		return nil, err
	}
	u := units{points: graph.Centres}
	for i, id := range graph.IDs {
		u.areas = append(u.areas, datasets.Area{ID: id, City: graph.Cities[i]})
	}
	if city != nil {
		if _, found := rowsOf(graph.IDs, positions(unitsAt(city, datasets.Region).ids())); found == 0 {
			return nil, fmt.Errorf("the multigraph's regions, such as %q, are not in %s: give the city it was built from, or nil", graph.IDs[0], city.Name)
		}
		u.under = city.Regions
	}
	if s.around != "" {
		return s.neighbourhood(u, layers)
	}
	var figures []*Figure
	for _, layer := range layers {
		for _, name := range u.cities() {
			part, rows := u.within(name)
			figures = append(figures, layer.overview(u.points, part, rows, name))
		}
	}
	return s.panels(figures)
}

// graphLayer has items if it is a point layer, and else edges.
type graphLayer struct {
	name     string
	colour   color.NRGBA
	items    []float64
	edges    matrix.Sparse
	directed bool
}

func graphLayers(graph *m3g.Multigraph) []graphLayer {
	layers := slices.Concat(
		lists.Map(graph.Points, func(l m3g.PointLayer) graphLayer { return graphLayer{name: l.Name, items: l.Bags.RowSums()} }),
		lists.Map(graph.Edges, func(l m3g.EdgeLayer) graphLayer {
			return graphLayer{name: l.Name, edges: l.Weights, directed: !l.Reciprocal}
		}))
	usual := map[string]color.NRGBA{m3g.Photos: orange, m3g.POIs: green, m3g.Dist: blue, m3g.Mob: vermilion}
	spare := slices.Concat([]color.NRGBA{pink}, classColours[7:])
	for i, layer := range layers {
		colour, known := usual[layer.name]
		if !known {
			colour, spare = spare[0], append(spare[1:], spare[0])
		}
		layers[i].colour = colour
	}
	return layers
}

// strongest returns the regions at the ends of a region's heaviest edges. Ties go to the nearer.
func (l graphLayer) strongest(region, most int, centres []orb.Point) []int {
	columns, weights := l.edges.Row(region)
	if most = min(most, len(columns)); most == 0 {
		return nil
	}
	type edge struct {
		to     int
		weight float32
		km     float64
	}
	var heavy []edge // only these are measured, of the ten million that a country has
	lightest := slices.Sorted(slices.Values(weights))[len(weights)-most]
	for k, to := range columns {
		if weights[k] >= lightest {
			heavy = append(heavy, edge{int(to), weights[k], spatial.Km(centres[region], centres[to])})
		}
	}
	slices.SortFunc(heavy, func(a, b edge) int { return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.km, b.km)) })
	return lists.Map(heavy[:most], func(e edge) int { return e.to })
}

// weighted reports whether some edges are stronger than others.
func (l graphLayer) weighted() bool {
	return len(l.edges.Values) > 0 && slices.Min(l.edges.Values) < slices.Max(l.edges.Values)
}

func (l graphLayer) overview(centres []orb.Point, part units, rows []int, city string) *Figure {
	a := atlas{ground: part.ground()}
	if l.items != nil {
		amounts := take(l.items, rows, 0)
		usual := max(1, quantile(sorted(amounts), 0.95), slices.Max(amounts)/9)
		a.legend.keys = []key{{count(int(floats.Sum(amounts)), "item") + ", as dot area", l.colour, dot}}
		a.marks = func(s sheet) {
			s.backdrop(part.under)
			for i, n := range amounts {
				if n > 0 {
					s.dot(part.points[i], 1.2*dotRadius(s.box, len(rows))*math.Sqrt(n/usual), translucent(l.colour, 0.85), noPen)
				}
			}
		}
	} else {
		edges, total, which := l.someEdges(rows, centres)
		a.legend.keys = []key{{fmt.Sprintf("%s: %s", count(total, "edge"), which), l.colour, stroke}}
		a.marks = func(s sheet) {
			s.backdrop(part.under)
			pen := paint.Pen{Colour: l.colour, Width: 0.35}
			if l.directed {
				pen.Colour = translucent(l.colour, 0.4)
			}
			for _, edge := range edges {
				s.Line(pen, s.at(centres[edge[0]]), s.at(centres[edge[1]]))
			}
		}
	}
	box := paint.Box{Right: 250, Bottom: 220}.Fit(a.size())
	return &Figure{title: joined(l.name, city), width: max(box.Width(), 200), height: max(box.Height(), smallest), body: a.draw}
}

// someEdges picks as many as can be told apart, and says which they are.
func (l graphLayer) someEdges(regions []int, centres []orb.Point) (edges [][2]int, total int, which string) {
	const mostEdges = 700
	weighted, perRegion := l.weighted(), max(1, min(5, mostEdges/len(regions)))
	if !l.directed {
		perRegion = 5
	}
	rng := seeded()
	for _, from := range regions {
		columns, _ := l.edges.Row(from)
		total += len(columns)
		if weighted {
			edges = append(edges, lists.Map(l.strongest(from, perRegion, centres), func(to int) [2]int { return [2]int{from, to} })...)
		} else if len(columns) > 0 && rng.IntN(len(regions)) < mostEdges {
			edges = append(edges, [2]int{from, int(columns[rng.IntN(len(columns))])})
		}
	}
	switch {
	case len(edges) == total:
		return edges, total, "all drawn"
	case weighted:
		return edges, total, fmt.Sprintf("top %d of each region drawn", perRegion)
	}
	return edges, total, "a sample drawn"
}

func multigraphTable(graph *m3g.Multigraph) (*Table, error) {
	if graph == nil {
		return nil, errNoResult("multigraphs", "m3g.BuildMultigraph")
	}
	t := Table{Corner: "layer", Columns: []string{"class", "items or edges", "per region", "regions with any"}}
	for _, layer := range graph.Summary() {
		t.Rows = append(t.Rows, Row{Label: layer.Name, Cells: []Cell{
			{Text: layer.Class}, whole(layer.Records), Number(float64(layer.Records)/float64(len(graph.IDs)), 1), whole(layer.Regions),
		}})
	}
	s := settings{notes: slices.Concat(caveats(graph.Synthetic), graph.Notes)}
	return s.headed("The multigraph of %s: %s", graph.City, count(len(graph.IDs), "region")).table(t), nil
}
