// Package regress fits linear models to many overlapping training sets of one matrix.
//
// The matrix's Gram matrix is computed once, and a training set subtracts the rows that it lacks.
// Means, scales and components come from the training rows alone. Labels are indexed by the
// matrix's rows, and several that have the same training rows share one decomposition.
package regress

import (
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

// Data is a matrix, shifted to a mean of zero so that subtracting rows loses no precision.
// Models take rows in these shifted coordinates.
type Data struct {
	x       *mat.Dense
	width   int
	squares []float64 // by column
	gram    func() *mat.Dense
}

// NewData copies a matrix that has at least one row and one column.
func NewData(x matrix.Dense) *Data {
	values := make([]float64, len(x.Values))
	for i, v := range x.Values {
		values[i] = float64(v)
	}
	return newData(mat.NewDense(x.Rows, x.Cols, values))
}

func newData(x *mat.Dense) *Data {
	rows, width := x.Dims()
	d := &Data{x: x, width: width, squares: make([]float64, width)}
	d.gram = sync.OnceValue(func() *mat.Dense { return d.gramOf(lists.Indices(rows)) })
	mean := make([]float64, width)
	for i := range rows {
		floats.AddScaled(mean, 1/float64(rows), d.Row(i))
	}
	for i := range rows {
		floats.Sub(d.Row(i), mean)
		for j, v := range d.Row(i) {
			d.squares[j] += v * v
		}
	}
	return d
}

// Matrix returns all the shifted rows, sharing the data's memory.
func (d *Data) Matrix() *mat.Dense { return d.x }

// Row returns a shifted row, sharing the data's memory.
func (d *Data) Row(i int) []float64 { return d.x.RawRowView(i) }

// Rows returns a copy of at least one shifted row.
func (d *Data) Rows(rows []int) *mat.Dense {
	taken := mat.NewDense(len(rows), d.width, nil)
	for i, row := range rows {
		taken.SetRow(i, d.Row(row))
	}
	return taken
}

// gramOf returns XᵀX of some rows, a slab at a time so that little is copied.
func (d *Data) gramOf(rows []int) *mat.Dense {
	sum := mat.NewDense(d.width, d.width, nil)
	for slab := range slices.Chunk(rows, 2048) {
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
	for _, row := range rows {
		for j, v := range d.Row(row) {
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
	all, _ := t.x.Dims()
	for row, next := 0, 0; row < all; row++ {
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
	for _, row := range t.rows {
		for l, y := range labels {
			floats.AddScaled(cross.RawRowView(l), y[row]-means[l], t.Row(row))
		}
	}
	return means, cross
}
