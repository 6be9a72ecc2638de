package linalg

import (
	"math"
	"math/rand/v2"

	"github.com/cityvec/cityvec/matrix"
)

// Centre subtracts each column's mean in place, and returns the means.
func Centre(x matrix.Dense) []float32 {
	sums := make([]float64, x.Cols)
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			sums[j] += float64(v)
		}
	}
	means := make([]float32, x.Cols)
	for j, sum := range sums {
		means[j] = float32(sum / float64(x.Rows))
	}
	for i := range x.Rows {
		row := x.Row(i)
		for j, mean := range means {
			row[j] -= mean
		}
	}
	return means
}

// UnitRows scales each row to length 1 in place. Rows of zeros stay so.
func UnitRows(x matrix.Dense) matrix.Dense {
	for i := range x.Rows {
		unit(x.Row(i))
	}
	return x
}

// UnitSparseRows is UnitRows for a sparse matrix.
func UnitSparseRows(x matrix.Sparse) matrix.Sparse {
	for i := range x.Rows {
		_, values := x.Row(i)
		unit(values)
	}
	return x
}

func unit(row []float32) {
	if squares := SumSquares(row); squares > 0 {
		Scale(row, 1/math.Sqrt(squares))
	}
}

// SumSquares returns Σ v².
func SumSquares(values []float32) (sum float64) {
	for _, v := range values {
		sum += float64(v) * float64(v)
	}
	return sum
}

// Scale multiplies values in place.
func Scale(values []float32, factor float64) {
	for i := range values {
		values[i] *= float32(factor)
	}
}

// Axes returns the k directions along which x's rows have the largest sums of squares, as rows, and
// those sums. It does not centre x. Fewer come back if x has lower rank, as far as float32 can tell.
func Axes(x matrix.Dense, k int) (axes matrix.Dense, squares []float64) {
	if len(x.Values) == 0 {
		return matrix.Dense{Cols: x.Cols}, nil
	}
	if x.Rows < x.Cols { // the rows' Gram matrix is the smaller one, and has the same eigenvalues
		mixes, squares := leading(Product(ABt, x, x), k)
		return UnitRows(Product(AB, mixes, x)), squares
	}
	return leading(Product(AtB, x, x), k)
}

func leading(gram matrix.Dense, k int) (axes matrix.Dense, squares []float64) {
	squares, vectors := Eigen(widened(gram.Values), gram.Cols, min(k, gram.Cols))
	for len(squares) > 0 && squares[len(squares)-1] <= 1e-6*squares[0] {
		squares = squares[:len(squares)-1]
	}
	axes = matrix.NewDense(len(squares), gram.Cols)
	for i := range axes.Values {
		axes.Values[i] = float32(vectors[i])
	}
	return axes, squares
}

// Project returns x's coordinates along its leading k Axes. It does not centre x.
func Project(x matrix.Dense, k int) matrix.Dense {
	if min(x.Rows, x.Cols) > max(4*k, 256) {
		x = Product(AB, x, rowSpace(x.Cols, k, func(q matrix.Dense) matrix.Dense { return Product(AtB, x, Product(AB, x, q)) }))
	}
	axes, _ := Axes(x, k)
	return Product(ABt, x, axes)
}

// ProjectBeside is Project for matrices set side by side, which it joins a few rows at a time.
func ProjectBeside(parts []matrix.Dense, k int) matrix.Dense {
	rows, cols := parts[0].Rows, 0
	for _, part := range parts {
		cols += part.Cols
	}
	if rows <= blockRows || cols == 0 {
		return Project(matrix.Beside(parts...), k)
	}
	block := func(from int) matrix.Dense {
		spans := make([]matrix.Dense, len(parts))
		for i, part := range parts {
			spans[i] = part.Span(from, min(rows, from+blockRows))
		}
		return matrix.Beside(spans...)
	}
	gram := matrix.NewDense(cols, cols)
	for from := 0; from < rows; from += blockRows {
		x := block(from)
		accumulate(gram.Values, Product(AtB, x, x).Values)
	}
	axes, _ := leading(gram, k)
	projected := matrix.NewDense(rows, axes.Rows)
	for from := 0; from < rows; from += blockRows {
		copy(projected.Values[from*axes.Rows:], Product(ABt, block(from), axes).Values)
	}
	return projected
}

// SparseAxes returns a Cols × k matrix whose orthonormal columns are close to the leading right
// singular vectors of x, so that x.Times of it keeps most of what x's rows have in common. Time
// is linear in x's entries. Fewer columns come back if x has lower rank.
func SparseAxes(x matrix.Sparse, k int) matrix.Dense {
	transposed := x.Transposed()
	basis := rowSpace(x.Cols, k, func(q matrix.Dense) matrix.Dense { return transposed.Times(x.Times(q)) })
	axes, _ := Axes(x.Times(basis), k)
	return Product(ABt, basis, axes)
}

// rowSpace finds an orthonormal basis around the k leading eigenvectors of the cols × cols matrix
// that gram applies, by randomised subspace iteration (Halko, Martinsson and Tropp, 2011).
func rowSpace(cols, k int, gram func(matrix.Dense) matrix.Dense) matrix.Dense {
	basis := gaussian(cols, min(cols, (k+k/2+15)/16*16))
	for range 4 {
		basis = Orthonormal(gram(basis))
	}
	return basis
}

func gaussian(rows, cols int) matrix.Dense {
	m, rng := matrix.NewDense(rows, cols), rand.New(rand.NewPCG(1, 2))
	for i := range m.Values {
		m.Values[i] = float32(rng.NormFloat64())
	}
	return m
}

// Rotation returns a fixed, random-looking n × n rotation.
func Rotation(n int) matrix.Dense { return Orthonormal(gaussian(n, n)) }
