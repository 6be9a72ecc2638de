package stats

import (
	"cmp"
	"math"
	"slices"
)

// Kendall returns τ-b in O(n log n), by Knight's method: once the pairs are sorted by x, each swap
// that a merge sort of y makes is one discordant pair.
func Kendall(x, y []float64) float64 {
	n := len(x)
	pairs := make([][2]float64, n)
	for i := range pairs {
		pairs[i] = [2]float64{x[i], y[i]}
	}
	slices.SortFunc(pairs, func(a, b [2]float64) int {
		if a[0] != b[0] {
			return cmp.Compare(a[0], b[0])
		}
		return cmp.Compare(a[1], b[1])
	})
	ys := make([]float64, n)
	for i := range pairs {
		ys[i] = pairs[i][1]
	}
	discordant := float64(sortCountingSwaps(ys, make([]float64, n)))
	tiedX := tiedPairs(n, func(i int) bool { return pairs[i][0] == pairs[i-1][0] })
	tiedY := tiedPairs(n, func(i int) bool { return ys[i] == ys[i-1] })
	tiedBoth := tiedPairs(n, func(i int) bool { return pairs[i] == pairs[i-1] })
	all := float64(n) * float64(n-1) / 2
	return (all - tiedX - tiedY + tiedBoth - 2*discordant) / math.Sqrt((all-tiedX)*(all-tiedY))
}

// tiedPairs counts the pairs within runs of equal items of a sorted list.
func tiedPairs(n int, repeats func(i int) bool) float64 {
	pairs, run := 0, 0
	for i := 1; i < n; i++ {
		if run++; !repeats(i) {
			run = 0
		}
		pairs += run
	}
	return float64(pairs)
}

func sortCountingSwaps(values, scratch []float64) int {
	if len(values) < 2 {
		return 0
	}
	middle := len(values) / 2
	swaps := sortCountingSwaps(values[:middle], scratch) + sortCountingSwaps(values[middle:], scratch)
	left, right := scratch[:copy(scratch, values[:middle])], values[middle:]
	for i := 0; len(left) > 0; i++ {
		if len(right) > 0 && right[0] < left[0] {
			values[i], right = right[0], right[1:]
			swaps += len(left)
		} else {
			values[i], left = left[0], left[1:]
		}
	}
	return swaps
}
