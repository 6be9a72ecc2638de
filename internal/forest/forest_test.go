package forest

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/testkit"
)

// Each node's split must be as good as any that trying every threshold finds, and each leaf must
// hold the mean of rows that no split could tell apart or improve on.
func TestTreesAreGreedyAndFullyGrown(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		random, n := rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "seed"), 0)), rapid.IntRange(1, 40).Draw(r, "rows")
		x, y := mat.NewDense(n, 3, nil), make([]float64, n)
		x.Apply(func(_, j int, _ float64) float64 { return float64(random.IntN(1 + 3*j)) }, x)
		for i := range y {
			y[i] = x.At(i, 1) + float64(random.IntN(4))
		}
		g := newGrower(Sort(x), y)
		tree := g.tree(random)
		split := func(rows []int, feature int, at float64) (sides [2][]int) {
			for _, row := range rows {
				side := count(x.At(row, feature) > at)
				sides[side] = append(sides[side], row)
			}
			return sides
		}
		moments := func(rows []int) (mean, squares float64) {
			var labels []float64
			for _, row := range rows {
				labels = append(labels, y[row])
			}
			mean, variance := stat.PopMeanVariance(labels, nil)
			return mean, variance * float64(len(rows))
		}
		loss := func(sides [2][]int) float64 {
			if len(sides[0]) == 0 || len(sides[1]) == 0 {
				return math.Inf(1)
			}
			_, left := moments(sides[0])
			_, right := moments(sides[1])
			return left + right
		}
		var check func(at node, rows []int)
		check = func(at node, rows []int) {
			best := math.Inf(1)
			for candidate := range 3 * 7 {
				best = min(best, loss(split(rows, candidate/7, float64(candidate%7))))
			}
			if at.left == 0 {
				if mean, squares := moments(rows); math.Abs(mean-at.value) > 1e-9 || squares > 0 && !math.IsInf(best, 1) {
					r.Fatalf("the leaf %v is wrong for rows %v", at, rows)
				}
				return
			}
			sides := split(rows, int(at.feature), at.value)
			if loss(sides) > best+1e-9 {
				r.Fatalf("the split leaves %v, and the best %v", loss(sides), best)
			}
			check(tree[at.left], sides[0])
			check(tree[at.left+1], sides[1])
		}
		var drawn []int
		for row, d := range g.draws {
			for range int(d.weight) {
				drawn = append(drawn, row)
			}
		}
		check(tree[0], drawn)
	})
}
