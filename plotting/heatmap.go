package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/paint"
	"github.com/cityvec/cityvec/matrix"
)

const widestHeatmap = 500

// Heatmap colours a grid of values, given by row, and prints them where they fit. The names of
// rows and of columns may be nil.
func Heatmap(values [][]float64, rows, columns []string, options ...Option) (*Figure, error) {
	s := settings{}.with(options)
	c, err := s.heatmap(values, rows, columns)
	if err != nil {
		return nil, err
	}
	return s.figure(min(420, 130+42*float64(len(values[0]))), min(320, 70+20*float64(len(values))), c.draw)
}

func (s settings) heatmap(values [][]float64, rows, columns []string) (chart, error) {
	if len(values) == 0 || len(values[0]) == 0 {
		return chart{}, errors.New("there are no values to draw")
	}
	width := len(values[0])
	if max(len(values), width) > widestHeatmap {
		return chart{}, fmt.Errorf("a heatmap of %d × %d is too fine to see: take up to %d rows and columns", len(values), width, widestHeatmap)
	}
	if i := slices.IndexFunc(values, func(row []float64) bool { return len(row) != width }); i >= 0 {
		return chart{}, fmt.Errorf("row %d has %s, but row 1 has %d", i+1, count(len(values[i]), "value"), width)
	}
	if rows == nil {
		rows = make([]string, len(values))
	}
	if columns == nil {
		columns = make([]string, width)
	}
	if len(rows) != len(values) || len(columns) != width {
		return chart{}, fmt.Errorf("the names are for %d × %d values, but there are %d × %d", len(rows), len(columns), len(values), width)
	}
	all := slices.Concat(values...)
	r, err := s.newRamp(all, 0)
	if err != nil {
		return chart{}, err
	}
	colours := lists.Map(all, r.colour)
	c := chart{x: naming(columns), y: naming(rows).downwards(), legend: legend{heading: s.colourLabel, ramp: r}.explained(colours)}
	c.x.label, c.y.label = s.xLabel, s.yLabel
	c.marks = func(f frame) { f.cells(all, colours, width) }
	return c, nil
}

func (f frame) cells(values []float64, colours []color.NRGBA, width int) {
	digits := digitsFor(values...)
	texts := lists.Map(values, func(v float64) string { return Number(v, digits).String() })
	unit := f.between(0, 0, 1, 1)
	roomy := unit.Height() > 11 && unit.Width() > smallText.Widest(texts...)+3
	for i, colour := range colours {
		x, y := float64(i%width), float64(i/width)
		cell := f.between(x-0.5, y-0.5, x+0.5, y+0.5)
		if roomy {
			f.Rect(colour, haloPen, cell)
			f.Text(legibleOn(colour, smallText.Centred()), cell.Centre(), texts[i])
		} else { // running under the next cells hides the seams
			cell.Right, cell.Bottom = min(cell.Right+1, f.box.Right), min(cell.Bottom+1, f.box.Bottom)
			f.Rect(colour, noPen, cell)
		}
	}
}

// Cosines draws the cosine of each pair of rows, sorted into groups such as the ratings of reviews.
// The groups follow the rows, and are numbers or classes. Give several figures one [ColourRange].
func Cosines(vectors matrix.Dense, groups datasets.Column, options ...Option) (*Figure, error) {
	s := settings{colourLabel: "cosine", xLabel: groups.Name, yLabel: groups.Name, notes: caveats(false, groups)}.with(options)
	switch {
	case len(groups.Values) != vectors.Rows:
		return nil, fmt.Errorf("there are %s for %s", count(len(groups.Values), "group label"), count(vectors.Rows, "vector"))
	case len(sorted(groups.Values)) < vectors.Rows:
		return nil, fmt.Errorf("some of the vectors have no %s: leave them out", cmp.Or(groups.Name, "group"))
	}
	if err := checkMatrix(vectors); err != nil {
		return nil, err
	}
	order := sample(vectors.Rows, 200)
	if len(order) < vectors.Rows {
		s.notes = append(s.notes, fmt.Sprintf("A random %d of %s are drawn.", len(order), count(vectors.Rows, "vector")))
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(groups.Values[a], groups.Values[b]), a-b) })
	unit := linalg.UnitRows(vectors.Take(order))
	cosines := slices.Collect(slices.Chunk(widen(linalg.Product(linalg.ABt, unit, unit).Values), len(order)))
	names, starts := groupNames(takeColumn(groups, order))
	c, err := s.heatmap(cosines, names, names)
	if err != nil {
		return nil, err
	}
	return s.figure(250, 240, c.over(func(f frame) {
		for _, start := range starts {
			edge, pen := float64(start)-0.5, paint.Pen{Colour: white, Width: 0.8}
			f.Line(pen, f.at(edge, f.y.low), f.at(edge, f.y.high))
			f.Line(pen, f.at(f.x.low, edge), f.at(f.x.high, edge))
		}
	}).draw)
}

// groupNames puts a name in the middle of each run of equal values, and says where later runs start.
func groupNames(groups datasets.Column) (names []string, starts []int) {
	names = make([]string, len(groups.Values))
	start := 0
	for i, v := range groups.Values {
		if last := i == len(names)-1; last || groups.Values[i+1] != v {
			names[(start+i)/2] = valueText(groups, v)
			if start = i + 1; !last {
				starts = append(starts, start)
			}
		}
	}
	if len(starts) > 20 {
		return names, nil
	}
	return names, starts
}

// valueText writes one of a column's values: its class, or the number.
func valueText(column datasets.Column, v float64) string {
	if v >= 0 && v < float64(len(column.Classes)) {
		return column.Classes[int(v)]
	}
	return Number(v, digitsFor(v)).String()
}

func widen(values []float32) []float64 {
	return lists.Map(values, func(v float32) float64 { return float64(v) })
}
