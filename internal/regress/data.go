// Package regress fits linear models to many overlapping training sets of one matrix.
//
// The matrix's Gram matrix is computed once, and a training set subtracts the rows that it lacks.
// Means, scales and components come from the training rows alone. Labels are indexed by the
// matrix's rows, and several that have the same training rows share one decomposition.
package regress

import (
	"iter"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/matrix"
)

// negligible is the share of a sum of squares below which a variance is only rounding.
const negligible = 1e-12

const slabRows = 2048

// Data is a matrix, shifted to a mean of zero so that subtracting rows loses no precision.
// Models take rows in these shifted coordinates.
type Data struct {
	count, width int
	shifted      func(row int, into []float64)
	squares      []float64 // by column
	gram         func() *mat.Dense
}

// NewData takes a matrix that has at least one row and one column. Rows are widened as they are
// read, since a copy in float64 would be the largest thing in memory.
func NewData(x matrix.Dense) *Data { return newData(x.Values, x.Cols) }

func newData[T float32 | float64](values []T, width int) *Data {
	d, mean := &Data{count: len(values) / width, width: width, squares: make([]float64, width)}, make([]float64, width)
	d.gram = sync.OnceValue(func() *mat.Dense { return d.gramOf(lists.Indices(d.count)) })
	d.shifted = func(row int, into []float64) {
		for j, v := range values[row*width:][:width] {
			into[j] = float64(v) - mean[j]
		}
	}
	mean = d.Mean(lists.Indices(d.count))
	for _, row := range d.Each(lists.Indices(d.count)) {
		for j, v := range row {
			d.squares[j] += v * v
		}
	}
	return d
}

// Each yields some shifted rows, each with its place in the list and valid until the next.
func (d *Data) Each(rows []int) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		values := make([]float64, d.width)
		for i, row := range rows {
			if d.shifted(row, values); !yield(i, values) {
				return
			}
		}
	}
}

// Mean returns the mean of some shifted rows.
func (d *Data) Mean(rows []int) []float64 {
	mean := make([]float64, d.width)
	for _, row := range d.Each(rows) {
		floats.AddScaled(mean, 1/float64(len(rows)), row)
	}
	return mean
}

// Rows returns a copy of at least one shifted row.
func (d *Data) Rows(rows []int) *mat.Dense {
	taken := mat.NewDense(len(rows), d.width, nil)
	for i, row := range rows {
		d.shifted(row, taken.RawRowView(i))
	}
	return taken
}

// gramOf returns XᵀX of some rows, a slab at a time so that little is copied.
func (d *Data) gramOf(rows []int) *mat.Dense {
	sum := mat.NewDense(d.width, d.width, nil)
	for slab := range slices.Chunk(rows, slabRows) {
		sum.Add(sum, gram(d.Rows(slab)))
	}
	return sum
}

// Training is a set of rows to fit on.
type Training struct {
	*Data
	rows    []int
	mean    []float64
	inverse []float64 // by column: 1 / population deviation, or 0 if the column is constant
}

// Train selects distinct rows, in ascending order.
func (d *Data) Train(rows []int) Training {
	t, n := Training{d, rows, make([]float64, d.width), make([]float64, d.width)}, float64(len(rows))
	squares := make([]float64, d.width)
	for _, row := range d.Each(rows) {
		for j, v := range row {
			t.mean[j] += v
			squares[j] += v * v
		}
	}
	for j := range t.mean {
		t.mean[j] /= n
		if spread := squares[j] - n*t.mean[j]*t.mean[j]; spread > negligible*d.squares[j] {
			t.inverse[j] = math.Sqrt(n / spread)
		}
	}
	return t
}

// scatter returns XᵀX of the centred training rows, with each column multiplied by its scale.
func (t Training) scatter(scale []float64) *mat.Dense {
	var scatter *mat.Dense
	if others := t.others(); len(others) >= len(t.rows) {
		scatter = t.gramOf(t.rows)
	} else {
		scatter = t.gramOf(others)
		scatter.Sub(t.gram(), scatter)
	}
	for i := range t.width {
		row := scatter.RawRowView(i)
		floats.AddScaled(row, -float64(len(t.rows))*t.mean[i], t.mean)
		floats.Mul(row, scale)
		floats.Scale(scale[i], row)
	}
	return scatter
}

func (t Training) others() (others []int) {
	for row, next := 0, 0; row < t.count; row++ {
		if next < len(t.rows) && t.rows[next] == row {
			next++
		} else {
			others = append(others, row)
		}
	}
	return others
}

// covary returns the labels' training means, and Xᵀy of the centred labels as one row per label.
func (t Training) covary(labels [][]float64) (means []float64, cross *mat.Dense) {
	means, cross = make([]float64, len(labels)), mat.NewDense(len(labels), t.width, nil)
	for l, y := range labels {
		for _, row := range t.rows {
			means[l] += y[row]
		}
		means[l] /= float64(len(t.rows))
	}
	for i, row := range t.Each(t.rows) {
		for l, y := range labels {
			floats.AddScaled(cross.RawRowView(l), y[t.rows[i]]-means[l], row)
		}
	}
	return means, cross
}
