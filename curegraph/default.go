package curegraph

import (
	"context"
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/matrix"
)

// The default recipe's training.
const (
	defaultEpochs, defaultSteps, defaultBatch = 20, 10, 256
	defaultRate, defaultDropout               = 3e-3, 0.3
	defaultTemperature                        = 0.5
	hiddenWidth, codeWidth                    = 128, 4
	codeWeight                                = 0.5 // beside 1 for the features that a block keeps
)

// node is one modality of every circle.
type node struct {
	name     string
	width    int          // of its block
	features matrix.Dense // the principal components of its views
}

// defaultRecipe keeps what the features know, which Eq. 19 discards, and adds to each modality a
// short code that is trained to agree with the other modalities of linked circles.
func (r *run) defaultRecipe(ctx context.Context) (*embedding.Embedding, error) {
	nodes, err := r.defaultNodes(ctx)
	if err != nil {
		return nil, err
	}
	rng, start, fixed := fit.Random(r.Seed, "code weights"), model{}, map[string]*tensors.Tensor{}
	for _, n := range nodes {
		start.addLayer(rng, n.name+" 1", n.features.Cols, hiddenWidth)
		start.addLayer(rng, n.name+" 2", hiddenWidth, codeWidth)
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
	widths := []int{r.Width, r.Width / 2, 2*r.Width - r.Width/2}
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
			features := r.reduced("all "+seen.name, matrix.Beside(seen.parts...), max(1, widths[m]-codeWidth))
			nodes, names = append(nodes, node{seen.name, widths[m], r.balanced("all "+seen.name, features, 1)}), append(names, seen.name)
		}
	}
	return nodes, r.checkModalities(ctx, names)
}

// walk returns the odds of a step from each circle to itself or to a linked one, in proportion to closeness.
func (c *Circles) walk() matrix.Sparse {
	entries := c.links().Entries()
	for i := range c.IDs {
		entries = append(entries, matrix.Entry{Row: int32(i), Col: int32(i), Value: 1})
	}
	return matrix.NewSparse(len(c.IDs), len(c.IDs), entries).Shares()
}

func code(s *fit.Scope, name string, features *Node) *Node {
	return layer(s, name+" 2", relu(layer(s, name+" 1", MulScalar(features, 4))))
}

// codeProblem asks each modality of a circle to pick, from a batch, each other modality of a circle
// one step away on the graph. A lone modality picks its own.
func (r *run) codeProblem(nodes []node, start model, fixed map[string]*tensors.Tensor) fit.Problem {
	walk := r.circles.walk()
	draw := func(rng *rand.Rand, _, _ int) fit.Batch {
		anchors := sample(rng, walk.Rows, defaultBatch)
		contexts := make([]int, len(anchors))
		for k, anchor := range anchors {
			linked, odds := walk.Row(anchor)
			contexts[k] = int(linked[contrastive.NewWeighted(odds).Draw(rng)])
		}
		return fit.Batch{Inputs: []*tensors.Tensor{indices(append(anchors, contexts...), 2*len(anchors))}}
	}
	loss := func(s *fit.Scope) *Node {
		var codes [][]*Node
		for _, n := range nodes {
			codes = append(codes, Split(code(s, n.name, s.Dropout(Gather(s.Fixed[n.name], s.Inputs[0]), defaultDropout)), 0, 2))
		}
		var losses []*Node
		for a := range nodes {
			for b := range nodes {
				if a != b || len(nodes) == 1 {
					losses = append(losses, contrastive.InfoNCE(codes[a][0], codes[b][1], defaultTemperature))
				}
			}
		}
		return ReduceAllMean(Stack(losses, 0))
	}
	return fit.Problem{
		Epochs: option.Or(r.Epochs, defaultEpochs), Steps: defaultSteps, Together: defaultSteps,
		Weights: start, Fixed: fixed, Draw: draw, Loss: loss, Rate: fit.Constant(defaultRate),
	}
}

// withCodes sets each modality's code beside its features.
func (r *run) withCodes(ctx context.Context, state string, nodes []node, weights model, fixed map[string]*tensors.Tensor) (*embedding.Embedding, error) {
	b, err := r.backend.Start(ctx)
	if err != nil {
		return nil, err
	}
	forward := fit.NewModel(b, weights, fixed, func(s *fit.Scope) (codes []*Node) {
		for _, n := range nodes {
			codes = append(codes, contrastive.Unit(code(s, n.name, s.Fixed[n.name])))
		}
		return codes
	})
	defer forward.Close()
	codes, err := forward.Apply()
	if err != nil {
		return nil, err
	}
	var names []string
	var blocks []matrix.Dense
	for m, n := range nodes {
		both := matrix.Beside(n.features, r.balanced(state+" code of "+n.name, codes[m], codeWeight))
		block := rotated(both, n.width)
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
	return linalg.Product(linalg.ABt, x, linalg.Rotation(max(width, x.Cols)).Take(lists.Indices(width)).Columns(0, x.Cols))
}
