package regress

import (
	"gonum.org/v1/gonum/mat"

	"github.com/cityvec/cityvec/internal/linalg"
)

// gram returns xᵀx.
func gram(x *mat.Dense) *mat.Dense { return product(linalg.AtB, x, x, x.RawMatrix().Cols) }

// times returns ab.
func times(a, b *mat.Dense) *mat.Dense { return product(linalg.AB, a, b, a.RawMatrix().Rows) }

// dots returns abᵀ: the dot product of each row of a with each row of b.
func dots(a, b *mat.Dense) *mat.Dense { return product(linalg.ABt, a, b, a.RawMatrix().Rows) }

// product takes whole matrices, not slices of larger ones. It pads an odd number of rows, because a
// core that is handed one last row by itself sums it in another order, which changes the last bit.
func product(form linalg.Form, a, b *mat.Dense, rows int) *mat.Dense {
	extra := rows % 2 * min(1, rows-1)
	if form == linalg.AtB {
		a = a.Grow(0, extra).(*mat.Dense)
	} else {
		a = a.Grow(extra, 0).(*mat.Dense)
	}
	left, right := a.RawMatrix(), b.RawMatrix()
	values := linalg.Multiply(form, left.Data, left.Rows, right.Data, right.Rows)
	columns := len(values) / (rows + extra)
	return mat.NewDense(rows, columns, values[:rows*columns])
}

// leading returns the k largest eigenvalues of a symmetric matrix, which it overwrites, and their
// eigenvectors as rows.
func leading(a *mat.Dense, k int) ([]float64, *mat.Dense) {
	n := a.RawMatrix().Rows
	values, vectors := linalg.Eigen(a.RawMatrix().Data, n, k)
	return values, mat.NewDense(k, n, vectors)
}
