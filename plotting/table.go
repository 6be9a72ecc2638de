package plotting

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/cityvec/cityvec/internal/lists"
)

// Table is a table of results. It is plain data: edit its fields, or build one from scratch.
type Table struct {
	Title      string
	Corner     string   // the heading over the rows' labels
	Columns    []string // the headings over the cells
	Rows       []Row
	Notes      []string // caveats, such as that the data is synthetic
	Provenance []string // how the numbers were made: inputs, options, seed, version and backend
}

// Row is a line of a table. Neighbouring rows with the same Group are set apart under that heading.
type Row struct {
	Group, Label string
	Cells        []Cell
}

// Cell holds Text, or a number. The zero Cell is blank.
type Cell struct {
	Text string
	Bold bool

	numeric       bool
	value, spread float64
	low, high     float64 // an interval, when low < high
	digits        int
}

// Number is a cell that shows a value to so many decimals. CSV files keep all of them. NaN shows as a dash.
func Number(value float64, decimals int) Cell {
	return Cell{numeric: true, value: value, digits: max(0, decimals)}
}

func whole(n int) Cell { return Number(float64(n), 0) }

// PlusMinus returns the number with its standard deviation.
func (c Cell) PlusMinus(deviation float64) Cell {
	c.spread = deviation
	return c
}

// Between returns the number with a confidence interval.
func (c Cell) Between(low, high float64) Cell {
	c.low, c.high = low, high
	return c
}

// Value returns the number in a cell, or NaN.
func (c Cell) Value() float64 {
	if !c.numeric {
		return math.NaN()
	}
	return c.value
}

// String returns the cell as it is shown.
func (c Cell) String() string {
	main, aside := c.parts()
	if aside == "" {
		return main
	}
	return main + " " + aside
}

// parts returns the cell's value, and its uncertainty if it has one.
func (c Cell) parts() (main, aside string) {
	switch {
	case !c.numeric:
		return c.Text, ""
	case !finite(c.value):
		return "–", ""
	case c.low < c.high:
		aside = "[" + decimal(c.low, c.digits) + ", " + decimal(c.high, c.digits) + "]"
	case c.spread > 0:
		aside = "± " + decimal(c.spread, c.digits)
	}
	return decimal(c.value, c.digits), aside
}

func exact(v float64) string {
	if !finite(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// Save writes the table as .csv, .md, .tex (for the booktabs package), .html or .txt.
func (t *Table) Save(path string) error {
	if t == nil {
		return errors.New("there is no table to save: check the error of the call that made it")
	}
	return save(path, "a table", formats{
		".csv": textual(t.CSV), ".md": textual(t.Markdown), ".tex": textual(t.LaTeX), ".txt": textual(t.String),
		".html": textual(func() string { return htmlPage(t.Title, t.HTML()) }),
	})
}

func (s settings) table(t Table) *Table {
	t.Title, t.Notes = s.title, distinct(slices.Concat(t.Notes, s.notes))
	return &t
}

// squared returns a copy in which the heading and every row have the same number of cells.
func (t *Table) squared() *Table {
	square := *cmp.Or(t, &Table{})
	width := len(square.Columns)
	for _, row := range square.Rows {
		width = max(width, len(row.Cells))
	}
	square.Columns = slices.Concat(square.Columns, make([]string, width-len(square.Columns)))
	square.Rows = lists.Map(square.Rows, func(row Row) Row {
		row.Cells = slices.Concat(row.Cells, make([]Cell, width-len(row.Cells)))
		return row
	})
	return &square
}

func (t *Table) header() []string { return append([]string{t.Corner}, t.Columns...) }

func (t *Table) smallPrint() []string { return distinct(slices.Concat(t.Notes, t.Provenance)) }

// opens reports whether row i starts a group.
func (t *Table) opens(i int) bool {
	if i == 0 {
		return t.Rows[0].Group != ""
	}
	return t.Rows[i].Group != t.Rows[i-1].Group
}

// numeric reports, for the labels and then each column, whether it is set flush right.
func (t *Table) numeric() []bool {
	right := make([]bool, 1+len(t.Columns))
	for _, row := range t.Rows {
		for c, cell := range row.Cells {
			right[1+c] = right[1+c] || cell.numeric
		}
	}
	return right
}
