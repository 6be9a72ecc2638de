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
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/regress"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/internal/stats"
)

var (
	Reach      = []float64{0.7, 3}
	Nugget     = []float64{0.3, 1}
	Neighbours = 16
	Caution    = 10.0
)

// Sites are the positions of all units, labelled or not.
type Sites struct {
	points  []orb.Point
	spacing []float64 // km to the fifth nearest unit: the measure of distance, since units are smaller downtown
}

// NewSites measures the units' spacing.
func NewSites(points []orb.Point) Sites {
	index, spacing := spatial.IndexPoints(points), make([]float64, len(points))
	parallel.Chunks(len(points), 1024, func(from, to int) {
		for i := from; i < to; i++ {
			nearest := index.Nearest(points[i], 6, nil)
			spacing[i] = max(nearest[len(nearest)-1].Km, 0.01)
		}
	})
	return Sites{points, spacing}
}

// Remoteness returns each test unit's mean distance from the three nearest training units, in spacings.
func (s Sites) Remoteness(fold folds.Fold) []float64 {
	index, remoteness := spatial.IndexPoints(stats.Take(s.points, fold.Train)), make([]float64, len(fold.Test))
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
	known := survey{s, data, labels, fold.Train, spatial.IndexPoints(stats.Take(s.points, fold.Train))}
	guesses, corrections := known.corrections(ridge.Judges, ridge.LeftOut)
	predicted, toMix := known.corrections(fold.Test, ridge.Predict)
	for l, y := range labels {
		missed := floats.SubTo(guesses[l], stats.Take(y, ridge.Judges), guesses[l])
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
	around := make([][]int, len(units))
	for i, unit := range units {
		for _, near := range s.index.Nearest(s.points[unit], Neighbours, func(j int) bool { return s.train[j] != unit }) {
			around[i] = append(around[i], s.train[near.Index])
		}
	}
	for r, reach := range Reach {
		// The ridge is linear, so the weighted mean of guesses is its guess for the weighted mean of vectors.
		blended, toLabels := s.data.Rows(units), mat.NewDense(len(s.labels), len(units), nil)
		for i, unit := range units {
			weights := s.weights(unit, around[i], reach, Nugget[r])
			floats.Scale(1-floats.Sum(weights), blended.RawRowView(i))
			for k, other := range around[i] {
				floats.AddScaled(blended.RawRowView(i), weights[k], s.data.Row(other))
				for l, y := range s.labels {
					toLabels.RawRowView(l)[i] += weights[k] * (y[other] - guesses[l][i])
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

// weights solves simple kriging under an exponential covariance.
func (s Sites) weights(unit int, around []int, reach, nugget float64) []float64 {
	at, km := make([]spatial.XYZ, len(around)), reach*s.spacing[unit]
	covariance, weights := make([]float64, len(around)*len(around)), make([]float64, len(around))
	here := spatial.ToXYZ(s.points[unit])
	for i, other := range around {
		at[i] = spatial.ToXYZ(s.points[other])
		weights[i] = math.Exp(-here.Km(at[i]) / km)
		for j := range i {
			covariance[j*len(around)+i] = math.Exp(-at[i].Km(at[j]) / km)
		}
		covariance[i*len(around)+i] = 1 + nugget
	}
	return solve(covariance, weights)
}

// mix returns the weights of the corrections that best explain what the guesses missed. They are
// shrunk as much as a few further units would that gained nothing from any correction.
func mix(corrections [][]float64, missed []float64) []float64 {
	n := len(corrections)
	normal, weights := make([]float64, n*n), make([]float64, n)
	for i, a := range corrections {
		for j, b := range corrections {
			normal[i*n+j] = floats.Dot(a, b)
		}
		normal[i*n+i] = normal[i*n+i]*(1+Caution/float64(len(missed))) + math.SmallestNonzeroFloat32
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
