package plotting

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
)

const (
	mostPanels        = 12
	vectorColoursNote = "Similar vectors have similar colours, made from three principal components."
)

// Map colours a city's regions, districts or living circles, whichever the ids name. What to show is:
//
//   - a string: the name of one of the city's targets or residence values;
//   - a datasets.Table, with a panel for each column, or for those named by [Only];
//   - a map[string]float64 from ids to values;
//   - an *embedding.Embedding, as colours made from its three leading principal components;
//   - *eval.Clusters, or *eval.Predictions with a panel for each target.
//
// Cities that were merged get a panel each, on one colour scale.
func Map(city *datasets.City, what any, options ...Option) (*Figure, error) {
	if city == nil {
		return nil, errNoCity
	}
	s := settings{notes: caveats(city.Synthetic)}.with(options)
	if vectors, ok := what.(*embedding.Embedding); ok {
		return s.mapVectors(city, vectors)
	}
	u, columns, err := s.joined(city, what)
	if err != nil {
		return nil, err
	}
	if len(columns) > mostPanels {
		return nil, fmt.Errorf("%d columns are too many for one figure: name up to %d with plotting.Only", len(columns), mostPanels)
	}
	var figures []*Figure
	for _, column := range columns {
		c, err := s.colouring(column)
		if err != nil {
			return nil, err
		}
		figures = append(figures, s.choropleths(column.Name, u, c)...)
	}
	return s.panels(figures)
}

// tableOf turns what a caller wants mapped into columns.
func (s *settings) tableOf(city *datasets.City, what any) (datasets.Table, error) {
	switch what := what.(type) {
	case string:
		s.only = []string{what}
		if _, err := pick(slices.Concat(city.Targets.Columns, city.ResidenceValues.Columns), columnName, s.only, "target"); err != nil {
			return datasets.Table{}, err
		}
		if slices.Contains(lists.Map(city.Targets.Columns, columnName), what) {
			s.assume(datasets.Region, len(city.Regions) > 0)
			return city.Targets, nil
		}
		s.assume(datasets.Circle, true)
		return city.ResidenceValues, nil
	case datasets.Table:
		return what, nil
	case *eval.Clusters:
		if what == nil {
			return datasets.Table{}, errNoResult("clusters", "eval.Cluster")
		}
		s.assume(what.Level, true)
		return what.Table(), nil
	case *eval.Predictions:
		picked, _, err := s.predicted(what)
		if err != nil {
			return datasets.Table{}, err
		}
		s.assume(what.Level, true)
		s.only, s.colourLabel = nil, cmp.Or(s.colourLabel, "predicted")
		return datasets.Table{IDs: what.IDs, Columns: lists.Map(picked, func(p eval.Prediction) datasets.Column {
			return datasets.Column{Name: p.Name, Values: p.Predicted, Classes: p.Classes, Simulated: p.Simulated}
		})}, nil
	case map[string]float64:
		ids := slices.Sorted(maps.Keys(what))
		return datasets.Table{IDs: ids, Columns: []datasets.Column{{Values: lists.Map(ids, func(id string) float64 { return what[id] })}}}, nil
	}
	return datasets.Table{}, fmt.Errorf("cannot map a %T: give a target's name, a datasets.Table, a map[string]float64, "+
		"an embedding, clusters or predictions", what)
}

// assume sets the level that a result knows itself to have, unless the caller named one.
func (s *settings) assume(level datasets.Level, known bool) {
	if s.level == "" && known {
		s.level = level
	}
}

func (s settings) chosen(table datasets.Table) ([]datasets.Column, error) {
	columns, err := pick(table.Columns, columnName, s.only, "column")
	for _, column := range columns {
		if len(column.Values) != len(table.IDs) {
			return nil, fmt.Errorf("column %q has %s for %s", column.Name, count(len(column.Values), "value"), count(len(table.IDs), "id"))
		}
	}
	return columns, err
}

// joined returns the units that what a caller wants mapped names, and its chosen columns in their order.
func (s *settings) joined(city *datasets.City, what any) (units, []datasets.Column, error) {
	table, err := s.tableOf(city, what)
	if err != nil {
		return units{}, nil, err
	}
	columns, err := s.chosen(table)
	if err != nil {
		return units{}, nil, err
	}
	u, rows, err := s.unitsNamed(city, table.IDs)
	s.notes = append(s.notes, caveats(city.Synthetic, columns...)...)
	return u, lists.Map(columns, func(c datasets.Column) datasets.Column { return takeColumn(c, rows) }), err
}

func (s settings) mapVectors(city *datasets.City, vectors *embedding.Embedding) (*Figure, error) {
	u, rows, err := s.unitsOfVectors(city, vectors)
	if err != nil {
		return nil, err
	}
	s.notes = append(s.notes, vectorColoursNote)
	return s.panels(s.choropleths(methodName(vectors)+" vectors", u, colouring{colours: take(vectorColours(vectors.Dense), rows, noValue)}))
}

func (s *settings) unitsOfVectors(city *datasets.City, vectors *embedding.Embedding) (units, []int, error) {
	if err := checkVectors(vectors); err != nil {
		return units{}, nil, err
	}
	// Vectors from another tool's file have only a guessed level, so fall back on their ids.
	trial := *s
	trial.assume(vectors.Level, true)
	if u, rows, err := trial.unitsNamed(city, vectors.IDs); err == nil {
		*s = trial
		return u, rows, nil
	}
	return s.unitsNamed(city, vectors.IDs)
}

func methodName(vectors *embedding.Embedding) string {
	if vectors.Provenance.Method == "" {
		return string(vectors.Level)
	}
	return vectors.Provenance.Method
}

// choropleths returns a map for each city among the units.
func (s settings) choropleths(title string, u units, c colouring) []*Figure {
	var figures []*Figure
	for _, city := range u.cities() {
		part, rows := u.within(city)
		if !part.located() {
			continue
		}
		colours := take(c.colours, rows, noValue)
		a := atlas{part.ground(), c.legend.explained(colours), func(m sheet) { m.units(part, colours) }}
		valued := part.centres(keep(lists.Indices(len(colours)), func(i int) bool { return colours[i] != noValue }))
		if s.zoom && len(valued) > 0 {
			a.ground = a.closeUp(valued)
		}
		f := &Figure{title: joined(title, city), body: a.draw}
		f.width, f.height = a.natural()
		if beyond := keep(valued, func(p orb.Point) bool { return !a.bound.Contains(a.km(p)) }); beyond != nil {
			f.notes = []string{fmt.Sprintf("Beyond the map's edge: %s with data.", count(len(beyond), string(u.level)))}
		}
		figures = append(figures, f)
	}
	return figures
}

// Zoom frames a map on the units that have values, less the farthest hundredth on each side.
func Zoom() Option { return func(s *settings) { s.zoom = true } }

// units draws residences with no value first, so that they never cover the others.
func (s sheet) units(u units, colours []color.NRGBA) {
	if u.points == nil {
		s.fill(u.areas, colours)
		return
	}
	s.backdrop(u.under)
	radius := max(0.9*dotRadius(s.box, len(u.points)), 0.7)
	for _, missing := range []bool{true, false} {
		for i, colour := range colours {
			if (colour == noValue) == missing {
				s.dot(u.points[i], radius, colour, noPen)
			}
		}
	}
}
