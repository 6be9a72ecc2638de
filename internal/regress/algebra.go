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

// product takes whole matrices, not slices of larger ones.
func product(form linalg.Form, a, b *mat.Dense, rows int) *mat.Dense {
	left, right := a.RawMatrix(), b.RawMatrix()
	values := linalg.Multiply(form, left.Data, left.Rows, right.Data, right.Rows)
	return mat.NewDense(rows, len(values)/rows, values)
}

// leading returns the k largest eigenvalues of a symmetric matrix, which it overwrites, and their
// eigenvectors as rows.
func leading(a *mat.Dense, k int) ([]float64, *mat.Dense) {
	n := a.RawMatrix().Rows
	values, vectors := linalg.Eigen(a.RawMatrix().Data, n, k)
	return values, mat.NewDense(k, n, vectors)
}
