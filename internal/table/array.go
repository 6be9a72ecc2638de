package table

import (
	"fmt"
	"math"
	"os"
	"strconv"

	"github.com/cityvec/cityvec/internal/npy"
)

func (r *Reader) openArray(options Options) error {
	content, err := os.ReadFile(r.path)
	if err != nil {
		return err
	}
	array, err := npy.Parse(content)
	if err != nil {
		return err
	}
	if array.Cols > maxColumns {
		return errTooWide
	}
	if r.Columns = options.Names; len(r.Columns) == 0 {
		r.Columns = Numbered(array.Cols)
	}
	if len(r.Columns) != array.Cols {
		return fmt.Errorf("it has %d columns, but %d names are declared for them", array.Cols, len(r.Columns))
	}
	var line joined
	r.source, r.array = &inMemory{rows: array.Rows, cells: func(i int) []string {
		for _, v := range array.Values[i*array.Cols:][:array.Cols] {
			line.text = appendFloat(line.text, v, 64)
			line.endCell()
		}
		return line.cells()
	}}, &array
	return nil
}

// IsArray reports whether the file is a bare array of numbers, whose rows have no ids.
func (r *Reader) IsArray() bool { return r.array != nil }

// ArrayRows returns the number of rows of an array.
func (r *Reader) ArrayRows() int { return r.array.Rows }

// Numbered returns the names f0, f1, ... of n features.
func Numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = "f" + strconv.Itoa(i)
	}
	return names
}

// joined builds the cells of a row in one string, to allocate once a row and not once a cell.
type joined struct {
	text  []byte
	ends  []int
	parts []string
}

func (j *joined) endCell() { j.ends = append(j.ends, len(j.text)) }

func (j *joined) cells() []string {
	text, start := string(j.text), 0
	j.parts = j.parts[:0]
	for _, end := range j.ends {
		j.parts, start = append(j.parts, text[start:end]), end
	}
	j.text, j.ends = j.text[:0], j.ends[:0]
	return j.parts
}

// appendFloat writes no exponent, so that an id stored as a float keeps its digits.
func appendFloat(text []byte, v float64, bits int) []byte {
	if math.IsNaN(v) {
		return text
	}
	return strconv.AppendFloat(text, v, 'f', -1, bits)
}
