package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Moran returns Moran's I, with each unit's neighbours sharing a weight of 1, and its two-sided p
// from the moments of I under random permutation of the values (Cliff and Ord).
func Moran(values []float64, neighbours [][]int) (i, p float64) {
	if len(values) < 4 || Constant(values) {
		return math.NaN(), math.NaN()
	}
	n, mean := float64(len(values)), stat.Mean(values, nil)
	var cross, squares, fourths, s1, s2 float64
	incoming := make([]float64, len(values))
	for a, near := range neighbours {
		z, weight := values[a]-mean, 1/float64(len(near))
		squares += z * z
		fourths += z * z * z * z
		for _, b := range near {
			cross += weight * z * (values[b] - mean)
			incoming[b] += weight
			s1 += weight * weight
			if slices.Contains(neighbours[b], a) {
				s1 += weight / float64(len(neighbours[b]))
			}
		}
	}
	for _, in := range incoming {
		s2 += (1 + in) * (1 + in)
	}
	i, expected, kurtosis := cross/squares, -1/(n-1), n*fourths/(squares*squares)
	second := n*((n*n-3*n+3)*s1-n*s2+3*n*n) - kurtosis*((n*n-n)*s1-2*n*s2+6*n*n)
	variance := second/((n-1)*(n-2)*(n-3)*n*n) - expected*expected
	return i, math.Erfc(math.Abs(i-expected) / math.Sqrt(2*variance))
}
