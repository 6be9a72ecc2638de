package m3g

import (
	"context"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/matrix"
)

const (
	headWidth   = 16
	headEpochs  = 16
	headBatch   = 256
	headRate    = 0.01
	headDropout = 0.2
	temperature = 0.3
)

// learnSimilarity trains two linear heads by InfoNCE, from their inputs' principal components.
// It returns the spaces that they give before and after.
//
// The edge head must pick a region's partner along an edge from the batch. The view head must pick
// the region itself, given some of its views, from the batch's other views. Both keep what several
// sources agree on, and drop what only one region or one source shows.
func (t *training) learnSimilarity(ctx context.Context, own []view, local, partners matrix.Sparse) (before, after []matrix.Dense, err error) {
	if len(partners.Values) == 0 {
		partners = local
	}
	var parts []matrix.Dense
	var sources []int
	for source, v := range own {
		parts = append(parts, linalg.Balanced(v.Dense, v.weight))
		for range v.Cols {
			sources = append(sources, source)
		}
	}
	x := linalg.Balanced(matrix.Beside(parts...), 1)
	smooth := local.Times(x)
	for i, v := range x.Values {
		smooth.Values[i] += v
	}
	inputs := map[string]matrix.Dense{"edges": x, "views": linalg.Balanced(smooth, 1)}
	problem := fit.Problem{
		Epochs: t.epochs(headEpochs), Steps: (x.Rows + headBatch - 1) / headBatch, Rate: fit.Constant(headRate), Together: 16,
		Weights: map[string]matrix.Dense{}, Fixed: map[string]*tensors.Tensor{},
		Draw: drawPairs(partners, sources), Loss: headLoss,
	}
	for name, input := range inputs {
		problem.Fixed[name] = fit.Tensor(input)
		if problem.Weights[name], _ = linalg.Axes(input, headWidth); problem.Weights[name].Rows == 0 {
			return nil, nil, nil // all regions look alike
		}
	}
	trained, err := t.run(ctx, "similarity", problem)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range []string{"edges", "views"} {
		before = append(before, linalg.Balanced(linalg.Product(linalg.ABt, inputs[name], problem.Weights[name]), 1))
		after = append(after, linalg.Balanced(linalg.Product(linalg.ABt, inputs[name], trained.Weights[name]), 1))
	}
	return before, after, nil
}

// drawPairs draws regions, a partner for each, and which of its columns each shows on the first side.
func drawPairs(partners matrix.Sparse, sources []int) func(*rand.Rand, int, int) fit.Batch {
	odds := make([]contrastive.Weighted, partners.Rows)
	for i := range odds {
		_, weights := partners.Row(i)
		odds[i] = contrastive.NewWeighted(weights)
	}
	size := min(headBatch, partners.Rows) &^ 1 // even, for the reason given at linalg.multiplyEven
	return func(rng *rand.Rand, _, _ int) fit.Batch {
		regions, others, shown := make([]int32, size), make([]int32, size), matrix.NewDense(size, len(sources))
		for k := range size {
			// One region from each stretch of rows, so that none is its own negative.
			first, next := k*partners.Rows/size, (k+1)*partners.Rows/size
			i := first + rng.IntN(next-first)
			regions[k], others[k] = int32(i), int32(i)
			if columns, _ := partners.Row(i); len(columns) > 0 {
				others[k] = columns[odds[i].Draw(rng)]
			}
			coins, row := rng.Uint64(), shown.Row(k)
			for j, source := range sources {
				row[j] = float32(coins >> (source % 64) & 1)
			}
		}
		return fit.Batch{Inputs: []*tensors.Tensor{fit.Indices(regions), fit.Indices(others), fit.Tensor(shown)}}
	}
}

func headLoss(s *fit.Scope) *Node {
	regions, partners, shown := s.Inputs[0], s.Inputs[1], s.Inputs[2]
	alongEdge := func(rows *Node) *Node {
		return contrastive.Products(s.Dropout(Gather(s.Fixed["edges"], rows), headDropout), s.Weights["edges"])
	}
	all := Gather(s.Fixed["views"], regions)
	some := Mul(all, shown)
	return Add(
		contrastive.InfoNCE(alongEdge(regions), alongEdge(partners), temperature),
		contrastive.InfoNCE(contrastive.Products(some, s.Weights["views"]), contrastive.Products(Sub(all, some), s.Weights["views"]), temperature),
	)
}
