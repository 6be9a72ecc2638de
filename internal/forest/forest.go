// Package forest is a random forest for regression: fully grown trees on bootstrap samples, with
// every feature tried at every split. Features are sorted once, so no node sorts anything.
package forest

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/cityvec/cityvec/internal/parallel"
)

// Features are training rows laid out for growing. Forests for several targets can share them.
type Features struct {
	values [][]float32 // by feature, then row
	order  [][]int32   // by feature: the rows, by ascending value
}

// Sort prepares training rows.
func Sort(x *mat.Dense) Features {
	rows, width := x.Dims()
	f := Features{make([][]float32, width), make([][]int32, width)}
	for j := range width {
		values, order := make([]float32, rows), make([]int32, rows)
		for i := range rows {
			values[i], order[i] = float32(x.At(i, j)), int32(i)
		}
		slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(values[a], values[b]) })
		f.values[j], f.order[j] = values, order
	}
	return f
}

// Forest is a list of trees, each a list of nodes with its root first.
type Forest [][]node

// node is a leaf that predicts value when left is 0. Otherwise a row goes on to node left if its
// feature is at most value, and to node left+1 if not.
type node struct {
	feature, left int32
	value         float64
}

// Grow fits a forest to one label per row. Each tree has its own random stream, so the number of
// cores does not matter. The forest is incomplete if ctx has ended.
func (f Features) Grow(ctx context.Context, y []float64, trees int, seed uint64) Forest {
	forest := make(Forest, trees)
	parallel.Chunks(trees, 10, func(from, to int) {
		grower := newGrower(f, y)
		for t := from; t < to && ctx.Err() == nil; t++ {
			forest[t] = grower.tree(rand.New(rand.NewPCG(seed, uint64(t))))
		}
	})
	return slices.DeleteFunc(forest, func(tree []node) bool { return tree == nil })
}

// Predict returns the trees' mean prediction for each row.
func (f Forest) Predict(x *mat.Dense) []float64 {
	rows, _ := x.Dims()
	predicted := make([]float64, rows)
	for _, tree := range f {
		for i := range predicted {
			row, at := x.RawRowView(i), tree[0]
			for at.left != 0 {
				at = tree[at.left+count(float64(float32(row[at.feature])) > at.value)]
			}
			predicted[i] += at.value / float64(len(f))
		}
	}
	return predicted
}

// count compiles to no branch, which matters where the outcome is a coin toss.
func count(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}
