// Package kriging predicts a label from a unit's vector and from the labels around it.
//
// A ridge regression gives each unit a first guess. Simple kriging, at a short and a long range,
// then weights the nearest labelled units, and yields two corrections: how far their labels lie
// from this unit's guess, and how far their own guesses do. The difference of the two is the kriged
// residual. The corrections are mixed by least squares on the training units, each predicted with
// its own label left out of everything. Weights fade with distance, so far from any label the guess stands.
package kriging

import (
	"math"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/cityvec/cityvec/internal/folds"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/regress"
	"github.com/cityvec/cityvec/internal/spatial"
)

const (
	neighbours = 16
	reach      = 1.5 // the long range, in spacings of the labelled units
	caution    = 50  // see mix

	shortNugget, longNugget = 0.3, 1
)

// Sites are the positions of all units, labelled or not.
type Sites struct {
	points  []orb.Point
	xyz     []spatial.XYZ
	spacing []float64 // km to the fifth nearest unit: the measure of distance, since units are smaller downtown
}

// NewSites measures the units' spacing.
func NewSites(points []orb.Point) Sites {
	index, xyz, spacing := spatial.IndexPoints(points), make([]spatial.XYZ, len(points)), make([]float64, len(points))
	parallel.Chunks(len(points), 1024, func(from, to int) {
		for i := from; i < to; i++ {
			nearest := index.Nearest(points[i], 6, nil)
			xyz[i], spacing[i] = spatial.ToXYZ(points[i]), max(nearest[len(nearest)-1].Km, 0.01)
		}
	})
	return Sites{points, xyz, spacing}
}

// Remoteness returns each test unit's mean distance from the three nearest training units, in spacings.
func (s Sites) Remoteness(fold folds.Fold) []float64 {
	index, remoteness := spatial.IndexPoints(lists.Take(s.points, fold.Train)), make([]float64, len(fold.Test))
	for i, unit := range fold.Test {
		nearest := index.Nearest(s.points[unit], 3, nil)
		for _, near := range nearest {
			remoteness[i] += near.Km / s.spacing[unit] / float64(len(nearest))
		}
	}
	return remoteness
}

// Predict fits on a fold's training units, and returns predictions by label, then test unit.
func (s Sites) Predict(data *regress.Data, fold folds.Fold, labels [][]float64) [][]float64 {
	ridge := data.Train(fold.Train).Tune(labels)
	known := survey{s, data, labels, fold.Train, spatial.IndexPoints(lists.Take(s.points, fold.Train))}
	guesses, corrections := known.corrections(ridge.Judges, ridge.LeftOut)
	predicted, toMix := known.corrections(fold.Test, ridge.Predict)
	for l, y := range labels {
		missed := floats.SubTo(guesses[l], lists.Take(y, ridge.Judges), guesses[l])
		for c, weight := range mix(corrections[l], missed) {
			floats.AddScaled(predicted[l], weight, toMix[l][c])
		}
	}
	return predicted
}

// survey holds what is known in one fold.
type survey struct {
	Sites
	data   *regress.Data
	labels [][]float64
	train  []int
	index  *spatial.Points
}

// corrections returns the guesses by label and unit, and the corrections by label, kind and unit.
func (s survey) corrections(units []int, predict func(*mat.Dense) [][]float64) (guesses [][]float64, corrections [][][]float64) {
	guesses, corrections = predict(s.data.Rows(units)), make([][][]float64, len(s.labels))
	around, weights := make([][]int, len(units)), make([][2][]float64, len(units))
	for i, unit := range units {
		for _, near := range s.index.Nearest(s.points[unit], neighbours, func(j int) bool { return s.train[j] != unit }) {
			around[i] = append(around[i], s.train[near.Index])
		}
		weights[i] = s.weights(unit, around[i])
	}
	for r := range 2 {
		// The ridge is linear, so the weighted mean of guesses is its guess for the weighted mean of vectors.
		blended, toLabels := s.data.Rows(units), mat.NewDense(len(s.labels), len(units), nil)
		for i := range units {
			floats.Scale(1-floats.Sum(weights[i][r]), blended.RawRowView(i))
			for k, row := range s.data.Each(around[i]) {
				weight := weights[i][r][k]
				floats.AddScaled(blended.RawRowView(i), weight, row)
				for l, y := range s.labels {
					toLabels.RawRowView(l)[i] += weight * (y[around[i][k]] - guesses[l][i])
				}
			}
		}
		for l, toGuesses := range predict(blended) {
			floats.Sub(toGuesses, guesses[l])
			corrections[l] = append(corrections[l], toLabels.RawRowView(l), toGuesses)
		}
	}
	return guesses, corrections
}

// weights solves simple kriging under an exponential covariance, at a quarter of the reach and at all of it.
func (s survey) weights(unit int, around []int) [2][]float64 {
	n, km := len(around), reach*s.spacing[unit]*math.Sqrt(float64(len(s.points))/float64(len(s.train)))
	covariance := func(a, b int) (short, long float64) {
		long = math.Exp(-s.xyz[a].Km(s.xyz[b]) / km)
		return long * long * long * long, long
	}
	short, long, toShort, toLong := make([]float64, n*n), make([]float64, n*n), make([]float64, n), make([]float64, n)
	for i, other := range around {
		toShort[i], toLong[i] = covariance(unit, other)
		short[i*n+i], long[i*n+i] = 1+shortNugget, 1+longNugget
		for j := i + 1; j < n; j++ {
			short[i*n+j], long[i*n+j] = covariance(other, around[j])
		}
	}
	return [2][]float64{solve(short, toShort), solve(long, toLong)}
}

// mix returns the weights of the corrections that best explain what the guesses missed. They are
// shrunk as if caution further units had gained nothing, which steadies them in a small city.
func mix(corrections [][]float64, missed []float64) []float64 {
	n := len(corrections)
	normal, weights := make([]float64, n*n), make([]float64, n)
	for i, a := range corrections {
		for j, b := range corrections {
			normal[i*n+j] = floats.Dot(a, b)
		}
		normal[i*n+i] = normal[i*n+i]*(1+caution/float64(len(missed))) + math.SmallestNonzeroFloat32
		weights[i] = floats.Dot(a, missed)
	}
	return solve(normal, weights)
}

// solve overwrites b with the solution of a positive definite system, given its upper triangle.
func solve(a, b []float64) []float64 {
	if n, lapack := len(b), (gonum.Implementation{}); n > 0 && lapack.Dpotrf(blas.Upper, n, a, n) {
		lapack.Dpotrs(blas.Upper, n, 1, a, n, b, 1)
	} else {
		clear(b)
	}
	return b
}
