package curegraph

import (
	"context"
	"math"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/matrix"
)

// likenessWeight is the weight of what a block has learned, beside 1 for the features that it keeps.
const likenessWeight = 0.4

// node is one modality of every circle.
type node struct {
	name     string
	width    int          // of its block
	features matrix.Dense // the principal components of its views
}

// defaultRecipe keeps what the features know, which Eq. 19 discards, and adds which circles
// are alike by a short code, trained to agree with the other modalities of linked circles.
func (r *run) defaultRecipe(ctx context.Context) (*embedding.Embedding, error) {
	nodes, err := r.defaultNodes(ctx)
	if err != nil {
		return nil, err
	}
	start, fixed := startingCodeWeights(fit.Random(r.Seed, "code weights"), nodes), map[string]*tensors.Tensor{}
	for _, n := range nodes {
		fixed[n.name] = fit.Tensor(n.features)
	}
	trained, err := r.learn(ctx, "graph", r.key("curegraph-graph"), func() (fit.Problem, error) { return r.codeProblem(nodes, start, fixed), nil })
	if err != nil {
		return nil, err
	}
	vectors, err := r.withCodes(ctx, "trained", nodes, trained, fixed)
	if err == nil && !r.applying {
		vectors.Variants[embedding.Untrained], err = r.withCodes(ctx, "untrained", nodes, start, fixed)
	}
	return vectors, err
}

func (r *run) defaultNodes(ctx context.Context) (nodes []node, err error) {
	// A probe standardises columns, so a block's width is its weight.
	widths := []int{r.Width - r.Width/4, r.Width / 4, 2 * r.Width}
	var names []string
	for m, see := range []func(context.Context) (*views, error){r.textViews, r.photoViews, r.poiViews} {
		seen, err := see(ctx)
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return nil, err
		}
		if len(seen.parts) > 0 {
			features := r.reduced("all "+seen.name, matrix.Beside(seen.parts...), widths[m])
			features = r.balanced("tamed "+seen.name, tamed(r.balanced("all "+seen.name, features, 1)), 1)
			nodes, names = append(nodes, node{seen.name, widths[m], features}), append(names, seen.name)
		}
	}
	return nodes, r.checkModalities(ctx, names)
}

// withCodes condenses each modality's features and the likeness of its codes into its block.
func (r *run) withCodes(ctx context.Context, state string, nodes []node, weights model, fixed map[string]*tensors.Tensor) (*embedding.Embedding, error) {
	codes, err := r.codes(ctx, nodes, weights, fixed)
	if err != nil {
		return nil, err
	}
	var names []string
	var blocks []matrix.Dense
	for m, n := range nodes {
		name := state + " " + n.name
		learned := r.balanced("likeness of "+name, r.likeness(ctx, "code of "+name, codes[m]), likenessWeight)
		block := rotated(r.reduced(name, matrix.Beside(n.features, learned), n.width), n.width)
		linalg.Scale(block.Values, math.Sqrt(float64(n.width)/float64(3*r.Width)))
		names, blocks = append(names, n.name), append(blocks, block)
	}
	vectors := r.joined(names, blocks)
	vectors.Variants[Fused] = r.embedding(rotated(r.reduced(state+" e", vectors.Dense, r.Width), r.Width))
	return vectors, nil
}

// rotated spreads x evenly over width columns, so that a probe's standardising does not blow up its
// faint components. Distances are kept, as long as x is no wider.
func rotated(x matrix.Dense, width int) matrix.Dense {
	return linalg.Product(linalg.ABt, x, linalg.Rotation(max(width, x.Cols)).Span(0, width).Columns(0, x.Cols))
}
