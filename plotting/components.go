package plotting

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/matrix"
)

func checkMatrix(m matrix.Dense) error {
	switch {
	case m.Rows <= 0 || m.Cols <= 0:
		return errors.New("there are no vectors: train or load some, and check the error")
	case len(m.Values) != m.Rows*m.Cols:
		return fmt.Errorf("a matrix of %d × %d holds %s", m.Rows, m.Cols, count(len(m.Values), "value"))
	case !m.Finite():
		return errors.New("the vectors hold NaN or infinity")
	}
	return nil
}

func checkVectors(vectors *embedding.Embedding) error {
	if vectors == nil {
		return checkMatrix(matrix.Dense{})
	}
	if len(vectors.IDs) != vectors.Rows {
		return fmt.Errorf("the embedding has %s for %s", count(len(vectors.IDs), "id"), count(vectors.Rows, "vector"))
	}
	return checkMatrix(vectors.Dense)
}

// component is each row's place along a principal axis, and the share of variance on that axis.
type component struct {
	scores []float64
	share  float64
}

// components returns k of them, with zeros for those beyond the matrix's rank.
func components(m matrix.Dense, k int) []component {
	m.Values = slices.Clone(m.Values)
	linalg.Centre(m)
	found, total := make([]component, k), linalg.SumSquares(m.Values)
	var projected matrix.Dense
	if total > 0 {
		projected = linalg.Project(m, k)
	}
	for j := range found {
		if j >= projected.Cols {
			found[j].scores = make([]float64, m.Rows)
			continue
		}
		column := projected.Columns(j, j+1).Values
		found[j] = component{widen(column), linalg.SumSquares(column) / total}
	}
	return found
}

func (c component) label(number int) string {
	return fmt.Sprintf("component %d (%.0f%% of variance)", number, 100*c.share)
}

// Components draws vectors on their first two principal components. The points are coloured by
// anything that [Map] takes, joined by id, or left plain when colours is nil.
func Components(city *datasets.City, vectors *embedding.Embedding, colours any, options ...Option) (*Figure, error) {
	if city == nil {
		return nil, errNoCity
	}
	if err := checkVectors(vectors); err != nil {
		return nil, err
	}
	pc := components(vectors.Dense, 2)
	s := settings{title: methodName(vectors), xLabel: pc[0].label(1), yLabel: pc[1].label(2), notes: caveats(city.Synthetic || vectors.Provenance.Synthetic)}.with(options)
	s.logX, s.logY = false, false
	if colours != nil {
		column, err := s.columnFor(city, colours, vectors.IDs)
		if err != nil {
			return nil, err
		}
		s.colourBy = &column
	}
	c, err := s.scatter(pc[0].scores, pc[1].scores)
	if err != nil {
		return nil, err
	}
	return s.figure(270, 220, c.draw)
}

// columnFor returns the first chosen column of what Map takes, in the order of the given ids.
func (s *settings) columnFor(city *datasets.City, what any, ids []string) (datasets.Column, error) {
	table, err := s.tableOf(city, what)
	if err != nil {
		return datasets.Column{}, err
	}
	columns, err := s.chosen(table)
	if err != nil {
		return datasets.Column{}, err
	}
	rows, found := rowsOf(ids, positions(table.IDs))
	if found == 0 {
		return datasets.Column{}, fmt.Errorf("%q has none of the vectors' ids, such as %q: pool the vectors to its level", columns[0].Name, ids[0])
	}
	return takeColumn(columns[0], rows), nil
}

// vectorColours runs from blue to orange along the first component, and from dark to light along
// the second. The third, which matters least, gets the green and pink that some readers confuse.
func vectorColours(m matrix.Dense) []color.NRGBA {
	pc := components(m, 3)
	for j, steps := range []float64{3, 3, 2} {
		ascending := sorted(pc[j].scores)
		low, high := quantile(ascending, 0.03), quantile(ascending, 0.97)
		for i, v := range pc[j].scores {
			pc[j].scores[i] = math.Round(steps*min(1, max(-1, (2*v-low-high)/(high-low+1e-12)))) / steps
		}
	}
	colours := make([]color.NRGBA, m.Rows)
	for i := range colours {
		across, down, tint := (1+pc[0].scores[i])/2, (1+pc[1].scores[i])/2, pc[2].scores[i]
		colours[i] = mix(mix(rgb(0x2b2d9c), rgb(0xe0401a), across), mix(rgb(0x10c0e8), rgb(0xffe838), across), down)
		if tint < 0 {
			colours[i] = mix(colours[i], rgb(0x00a050), -0.3*tint)
		} else {
			colours[i] = mix(colours[i], rgb(0xff80c8), 0.3*tint)
		}
	}
	return colours
}
