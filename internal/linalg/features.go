package linalg

import (
	"math"
	"math/rand/v2"

	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/matrix"
)

// Balanced returns a centred copy of x whose rows have the given mean squared length. Balanced
// matrices set side by side then add their linear kernels in those proportions.
func Balanced(x matrix.Dense, weight float64) matrix.Dense {
	x = x.Clone()
	before := SumSquares(x.Values)
	Centre(x)
	if after := SumSquares(x.Values); after > 1e-10*before {
		Scale(x.Values, math.Sqrt(weight*float64(x.Rows)/after))
	} else {
		clear(x.Values) // constant but for rounding
	}
	return x
}

// Standardised returns a copy of x whose columns have mean 0 and variance 1, or are zero if constant.
func Standardised(x matrix.Dense) matrix.Dense {
	columns := []matrix.Dense{{Rows: x.Rows}}
	for j := range x.Cols {
		columns = append(columns, Balanced(x.Columns(j, j+1), 1))
	}
	return matrix.Beside(columns...)
}

// SquaredDistance returns Σ (a − b)².
func SquaredDistance(a, b []float32) float64 {
	var sum float32
	for j, v := range a {
		sum += (v - b[j]) * (v - b[j])
	}
	return float64(sum)
}

// GaussianFeatures returns up to k columns whose dot products approximate exp(−sharpness·‖xᵢ − xⱼ‖²).
// It is Nyström's method on a fixed number of rows, so its cost is linear in x.
func GaussianFeatures(x matrix.Dense, sharpness float64, k int) matrix.Dense {
	chosen := rand.New(rand.NewPCG(1, 2)).Perm(x.Rows)[:min(x.Rows, 3*k)]
	landmarks, m := x.Take(chosen), len(chosen)
	kernel, lengths := Product(ABt, x, landmarks), make([]float64, m)
	for j := range m {
		lengths[j] = SumSquares(landmarks.Row(j))
	}
	parallel.Chunks(x.Rows, 128, func(from, to int) {
		for i := from; i < to; i++ {
			row, length := kernel.Row(i), SumSquares(x.Row(i))
			for j, product := range row {
				row[j] = float32(math.Exp(-min(30, sharpness*(length+lengths[j]-2*float64(product)))))
			}
		}
	})
	values, vectors := Eigen(widened(kernel.Take(chosen).Values), m, m)
	axes := matrix.NewDense(len(values), m)
	for i, value := range values {
		for j := 0; j < m && value > 1e-4*values[0]; j++ {
			axes.Row(i)[j] = float32(vectors[i*m+j] / math.Sqrt(value))
		}
	}
	features := Product(ABt, kernel, axes)
	Centre(features)
	return Project(features, k)
}

// Level rotates centred x into width ≥ x.Cols columns of equal variance. Distances are unchanged,
// and a probe that standardises columns then keeps x's spectrum instead of flattening it.
func Level(x matrix.Dense, width int) matrix.Dense {
	rotation := Orthonormal(gaussian(width, x.Cols))
	if rotation.Cols < x.Cols { // a square random matrix is now and then nearly singular
		rotation = Orthonormal(gaussian(width, 2*width)).Columns(0, x.Cols)
	}
	gram := Product(AtB, x, x)
	images := Product(AB, rotation, gram) // row j of rotation makes column j; its variance is their dot product
	covariance := func(i, j int) (sum float64) {
		for k, v := range rotation.Row(i) {
			sum += float64(v) * float64(images.Row(j)[k])
		}
		return sum
	}
	variances, mean := make([]float64, width), 0.0
	for j := range variances {
		variances[j] = covariance(j, j)
		mean += variances[j] / float64(width)
	}
	// Each plane rotation brings the weakest column to the mean, at the expense of the strongest.
	for range width - 1 {
		low, high := 0, 0
		for j, v := range variances {
			if v < variances[low] {
				low = j
			} else if v > variances[high] {
				high = j
			}
		}
		below, above, shared := variances[low]-mean, variances[high]-mean, covariance(low, high)
		if min(-below, above) <= 1e-6*mean {
			break
		}
		tan := below / (shared + math.Copysign(math.Sqrt(shared*shared-below*above), shared))
		cos := 1 / math.Sqrt(1+tan*tan)
		for _, m := range []matrix.Dense{rotation, images} {
			a, b := m.Row(low), m.Row(high)
			for k := range a {
				a[k], b[k] = float32(cos*(float64(a[k])-tan*float64(b[k]))), float32(cos*(tan*float64(a[k])+float64(b[k])))
			}
		}
		variances[low], variances[high] = mean, variances[high]+below
	}
	return Product(ABt, x, rotation)
}

func widened(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}
