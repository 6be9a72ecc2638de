package linalg

import (
	"cmp"
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/vec"
)

// Eigen returns the k largest eigenvalues of the symmetric n × n matrix a, in descending order, and
// their unit eigenvectors as the rows of a k × n matrix. Each vector's largest entry in magnitude
// is positive. It overwrites a.
//
// The method is Householder reduction, then the implicit QL iteration, both arranged to run along rows.
func Eigen(a []float64, n, k int) (values, vectors []float64) {
	diagonal, beside := tridiagonalise(a, n)
	rotated := diagonalise(diagonal, beside)
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(diagonal[j], diagonal[i]) })
	for _, i := range order[:k] {
		v := rotated[i][:n]
		for row := n - 2; row >= 0; row-- {
			mirror, part := a[row*n+row+1:(row+1)*n], v[row+1:]
			vec.AddScaled(part, -vec.Dot(mirror, part), mirror)
		}
		if slices.Max(v) < -slices.Min(v) {
			vec.AddScaled(v, -2, v)
		}
		values, vectors = append(values, diagonal[i]), append(vectors, v...)
	}
	return values, vectors
}

// tridiagonalise works on the upper triangle, and leaves right of each diagonal entry the vector u
// of that row's reflection I − uuᵀ.
func tridiagonalise(a []float64, n int) (diagonal, beside []float64) {
	diagonal, beside = make([]float64, n), make([]float64, n)
	work := make([]float64, n)
	for i := range n {
		diagonal[i] = a[i*n+i]
		u := a[i*n+i+1 : (i+1)*n]
		length := math.Sqrt(vec.Dot(u, u))
		if length < 1e-140 {
			clear(u)
			continue
		}
		beside[i] = -math.Copysign(length, u[0])
		scale := 1 / math.Sqrt(length*(length+math.Abs(u[0])))
		u[0] -= beside[i]
		for j := range u {
			u[j] *= scale
		}
		row := func(j int) []float64 { return a[(i+1+j)*(n+1) : (i+2+j)*n] }
		p := work[:len(u)]
		clear(p)
		for j := range u {
			p[j] += vec.Dot(row(j), u[j:])
			vec.AddScaled(p[j+1:], u[j], row(j)[1:])
		}
		vec.AddScaled(p, -vec.Dot(p, u)/2, u)
		for j := range u {
			vec.AddScaled(row(j), -u[j], p[j:])
			vec.AddScaled(row(j), -p[j], u[j:])
		}
	}
	return diagonal, beside
}

// diagonalise turns d into the eigenvalues of the tridiagonal matrix, and returns its eigenvectors as rows.
func diagonalise(d, e []float64) [][]float64 {
	const line = 8 // rotations are quicker on whole cache lines
	n, width := len(d), (len(d)+line-1)/line*line
	z, negligible := slices.Collect(slices.Chunk(make([]float64, n*width), max(1, width))), 0.0
	zeros := make([]int, n) // how many values at the start of each row are still 0
	for i := range n {
		z[i][i], zeros[i] = 1, i/line*line
		negligible = max(negligible, 0x1p-52*(math.Abs(d[i])+math.Abs(e[i])))
	}
	for first := range n {
		for range 60 { // two sweeps are usual; the bound only ends the loop on NaN
			last := first
			for last < n-1 && math.Abs(e[last]) > negligible {
				last++
			}
			if last == first {
				break
			}
			g := (d[first+1] - d[first]) / (2 * e[first])
			g = d[last] - d[first] + e[first]/(g+math.Copysign(math.Hypot(g, 1), g))
			sin, cos, shift := 1.0, 1.0, 0.0
			for i := last - 1; i >= first; i-- {
				f, b := sin*e[i], cos*e[i]
				r := math.Sqrt(f*f + g*g)
				e[i+1], sin, cos = r, f/r, g/r
				g = d[i+1] - shift
				r = (d[i]-g)*sin + 2*cos*b
				shift = sin * r
				d[i+1], g = g+shift, cos*r-b
				from := min(zeros[i], zeros[i+1])
				zeros[i], zeros[i+1] = from, from
				vec.Rotate(z[i][from:], z[i+1][from:], cos, sin)
			}
			d[first] -= shift
			e[first], e[last] = g, 0
		}
	}
	return z
}
