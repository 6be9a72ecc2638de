package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Margin returns half the width of a 95% confidence interval for a mean over seeds. It adds two
// variances: that from the choice of units, given by the figure's values with each group of units
// left out in turn (the jackknife), and that between the seeds' values. The degrees of freedom are
// Welch and Satterthwaite's.
func Margin(leftOut, seeds []float64) float64 {
	leftOut = slices.DeleteFunc(slices.Clone(leftOut), math.IsNaN)
	if len(leftOut) < 2 {
		return math.NaN()
	}
	groups := float64(len(leftOut))
	variance := stat.PopVariance(leftOut, nil) * (groups - 1)
	doubt := variance * variance / (groups - 1)
	if runs := float64(len(seeds)); runs > 1 {
		between := stat.Variance(seeds, nil) / runs
		variance += between
		doubt += between * between / (runs - 1)
	}
	if !(doubt > 0) {
		return math.Sqrt(variance)
	}
	return distuv.StudentsT{Sigma: 1, Nu: variance * variance / doubt}.Quantile(0.975) * math.Sqrt(variance)
}

// Conformal returns the bound that a new error stays within with the given probability, if it is
// exchangeable with the given ones. With too few of them to say, it returns the largest.
func Conformal(errors []float64, confidence float64) float64 {
	if len(errors) == 0 {
		return math.NaN()
	}
	rank := int(math.Ceil(confidence * float64(len(errors)+1)))
	return slices.Sorted(slices.Values(errors))[min(rank, len(errors))-1]
}
