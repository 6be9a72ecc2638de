package plotting

import (
	"fmt"
	"image/color"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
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
	figures, err := s.columnMaps(u, columns)
	if err != nil {
		return nil, err
	}
	return s.panels(figures)
}

func (s settings) columnMaps(u units, columns []datasets.Column) (figures []*Figure, err error) {
	for _, column := range columns {
		c, err := s.colouring(column)
		if err != nil {
			return nil, err
		}
		figures = append(figures, s.choropleths(column.Name, u, c)...)
	}
	return figures, nil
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
