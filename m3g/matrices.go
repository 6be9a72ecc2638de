package m3g

import (
	"math"

	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/matrix"
)

func components(x matrix.Sparse, k int) matrix.Dense { return x.Times(linalg.SparseAxes(x, k)) }

func first(x matrix.Dense, columns int) matrix.Dense { return x.Columns(0, min(x.Cols, columns)) }

func root(_, _ int, value float32) float32 { return float32(math.Sqrt(float64(value))) }

func cubeRoot(_, _ int, value float32) float32 { return float32(math.Cbrt(float64(value))) }

func column(values []float64, f func(float64) float64) matrix.Dense {
	m := matrix.NewDense(len(values), 1)
	for i, value := range values {
		m.Values[i] = float32(f(value))
	}
	return m
}

// leading returns x's first k principal components.
func leading(x matrix.Dense, k int) matrix.Dense { return linalg.Project(linalg.Balanced(x, 1), k) }

// products multiplies every column of a by every column of b.
func products(a, b matrix.Dense) matrix.Dense {
	m := matrix.Dense{Rows: a.Rows, Cols: a.Cols * b.Cols}
	for i := range a.Rows {
		for _, x := range a.Row(i) {
			for _, y := range b.Row(i) {
				m.Values = append(m.Values, x*y)
			}
		}
	}
	return m
}

// squashed keeps the order of standardised values, and takes the leverage from outliers.
func squashed(x matrix.Dense) matrix.Dense {
	x = x.Clone()
	for i, v := range x.Values {
		x.Values[i] = float32(math.Tanh(1.5 * float64(v)))
	}
	return x
}

// sum adds one or more matrices of the same shape.
func sum(terms ...matrix.Sparse) matrix.Sparse {
	if len(terms) == 1 {
		return terms[0]
	}
	var entries []matrix.Entry
	for _, term := range terms {
		entries = append(entries, term.Entries()...)
	}
	return matrix.NewSparse(terms[0].Rows, terms[0].Cols, entries)
}
