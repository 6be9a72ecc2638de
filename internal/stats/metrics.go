// Package stats holds the measures that evaluation reports. Paired slices have equal lengths, and a
// measure that its input does not define is NaN.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Constant reports whether the values are all the same, or there are none.
func Constant(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return v != values[0] })
}

// R2 is 1 − Σ(y−ŷ)²/Σ(y−ȳ)².
func R2(truth, predicted []float64) float64 {
	if Constant(truth) {
		return math.NaN()
	}
	return stat.RSquaredFrom(predicted, truth, nil)
}

// MAE is the mean absolute error.
func MAE(truth, predicted []float64) float64 {
	return floats.Distance(truth, predicted, 1) / float64(len(truth))
}

// RMSE is the root of the mean squared error.
func RMSE(truth, predicted []float64) float64 {
	sum := 0.0
	for i, y := range truth {
		sum += (y - predicted[i]) * (y - predicted[i])
	}
	return math.Sqrt(sum / float64(len(truth)))
}

// Accuracy is the share of classes, given as indices, that are predicted correctly.
func Accuracy(truth, predicted []float64) float64 {
	right := 0.0
	for i, class := range truth {
		if class == predicted[i] {
			right++
		}
	}
	return right / float64(len(truth))
}

// MacroF1 is the mean F1 of the classes that occur in either list.
func MacroF1(truth, predicted []float64) float64 {
	if len(truth) == 0 {
		return math.NaN()
	}
	tallies := make([]struct{ right, mentions float64 }, int(max(floats.Max(truth), floats.Max(predicted)))+1)
	for i, class := range truth {
		tallies[int(class)].mentions++
		tallies[int(predicted[i])].mentions++
		if class == predicted[i] {
			tallies[int(class)].right++
		}
	}
	var scores []float64
	for _, tally := range tallies {
		if tally.mentions > 0 {
			scores = append(scores, 2*tally.right/tally.mentions)
		}
	}
	return stat.Mean(scores, nil)
}

// Pearson returns the correlation and its two-sided p, by Student's t with n−2 degrees of freedom.
func Pearson(x, y []float64) (r, p float64) {
	if len(x) < 3 || Constant(x) || Constant(y) {
		return math.NaN(), math.NaN()
	}
	r = max(-1, min(1, stat.Correlation(x, y, nil)))
	freedom := float64(len(x) - 2)
	t := math.Abs(r) * math.Sqrt(freedom/(1-r*r))
	return r, 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.Survival(t)
}

// MeanSD returns the mean and sample deviation of the values that are not NaN.
func MeanSD(values []float64) (mean, sd float64) {
	known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(known) < 2 {
		return floats.Sum(known) / float64(len(known)), math.NaN()
	}
	return stat.MeanStdDev(known, nil)
}

// Spread returns at most limit of the values, evenly spaced.
func Spread[T any](values []T, limit int) []T {
	if len(values) <= limit {
		return values
	}
	taken := make([]T, limit)
	for i := range taken {
		taken[i] = values[i*len(values)/limit]
	}
	return taken
}
