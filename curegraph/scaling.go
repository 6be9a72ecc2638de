package curegraph

import (
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/matrix"
)

// axisSample is how many rows principal axes are fitted on. More change the leading ones little.
const axisSample = 2048

// evenly returns up to so many of the numbers below n, evenly spaced.
func evenly(n, most int) []int {
	rows := lists.Indices(min(n, most))
	for k := range rows {
		rows[k] = k * n / len(rows)
	}
	return rows
}

// leadingAxes returns x.Cols × k principal axes, with columns of zeros beyond x's rank. It centres x.
func leadingAxes(x matrix.Dense, k int) matrix.Dense {
	linalg.Centre(x)
	return widened(linalg.Orthonormal(linalg.Product(linalg.AtB, x, linalg.Project(x, k))), k)
}

func widened(x matrix.Dense, cols int) matrix.Dense {
	return matrix.Beside(x, matrix.NewDense(x.Rows, cols-x.Cols))
}

// reduced returns x along its k leading principal axes, or as it is if it is no wider.
func (r *run) reduced(name string, x matrix.Dense, k int) matrix.Dense {
	if x.Cols <= k {
		return x
	}
	return linalg.Product(linalg.AB, x, r.keep("axes of "+name, func() matrix.Dense { return leadingAxes(x.Take(evenly(x.Rows, axisSample)), k) }))
}

// tamed shortens the longest rows of balanced x, in place. A few unusual circles would otherwise
// have components to themselves, along which a probe errs widely.
func tamed(x matrix.Dense) matrix.Dense {
	const longestSquared = 3
	for row := range slices.Chunk(x.Values, x.Cols) {
		linalg.Scale(row, 1/math.Sqrt(1+linalg.SumSquares(row)/longestSquared))
	}
	return x
}

// balanced centres x in place, and scales it as a whole so that its rows' mean square length is weight².
func (r *run) balanced(name string, x matrix.Dense, weight float64) matrix.Dense {
	return r.rescaled(name, x, func(variances []float64) {
		total := 0.0
		for _, variance := range variances {
			total += variance
		}
		for j := range variances {
			variances[j] = total / (weight * weight)
		}
	})
}

// standardised gives each column of x a mean of 0 and a variance of 1, in place.
func (r *run) standardised(name string, x matrix.Dense) matrix.Dense {
	return r.rescaled(name, x, func([]float64) {})
}

// rescaled centres x's columns, and divides each by the root of its variance as pool leaves it.
func (r *run) rescaled(name string, x matrix.Dense, pool func(variances []float64)) matrix.Dense {
	fitted := r.keep("scale of "+name, func() matrix.Dense {
		means, variances := moments(x)
		pool(variances)
		fitted := matrix.NewDense(2, x.Cols)
		for j, variance := range variances {
			if fitted.Row(0)[j] = float32(means[j]); variance > 0 {
				fitted.Row(1)[j] = float32(1 / math.Sqrt(variance))
			}
		}
		return fitted
	})
	means, scales := fitted.Row(0), fitted.Row(1)
	for row := range slices.Chunk(x.Values, x.Cols) {
		for j := range row {
			row[j] = (row[j] - means[j]) * scales[j]
		}
	}
	return x
}

// moments returns each column's mean and variance. A variance that is only rounding counts as 0.
func moments(x matrix.Dense) (means, variances []float64) {
	means, variances = make([]float64, x.Cols), make([]float64, x.Cols)
	for row := range slices.Chunk(x.Values, x.Cols) {
		for j, v := range row {
			means[j] += float64(v)
			variances[j] += float64(v) * float64(v)
		}
	}
	for j := range means {
		means[j] /= float64(max(1, x.Rows))
		if variances[j] = variances[j]/float64(max(1, x.Rows)) - means[j]*means[j]; variances[j] < 1e-11*means[j]*means[j] {
			variances[j] = 0
		}
	}
	return means, variances
}

// logged replaces each count in x by ln(1 + count).
func logged(x matrix.Dense) matrix.Dense {
	for k, count := range x.Values {
		if count != 0 {
			x.Values[k] = float32(math.Log(1 + float64(count)))
		}
	}
	return x
}
