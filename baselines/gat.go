package baselines

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/matrix"
)

const (
	heads     = 8
	leak      = 0.2 // LeakyReLU's slope below zero
	gatLayers = 2

	// maxScore bounds each end's part of an attention score, which keeps its exponentials within float32.
	maxScore = 20
)

// Unreduced names [GAT]'s variant that holds e*, with all modalities side by side.
const Unreduced = "e*"

// GAT is the graph attention network of Veličković and others, in the place of CureGraph's SMGCN: two
// layers of 8 heads on its unweighted edges, with its encoders, MLP, objective and 60 epochs. It always
// embeds circles. The result is the leading principal components of e*, and has the variants
// [Unreduced] and [curegraph.Fused].
func GAT(opts ...Option) embedding.Method {
	return method{name: "GAT", options: opts, circlesOnly: true, train: (*run).gat}
}

func (r *run) gat(ctx context.Context) (vectors, error) {
	if err := r.checkHeads(); err != nil {
		return vectors{}, err
	}
	options := append(r.circleOptions, curegraph.Width(r.width), curegraph.UsingNetwork("baselines.GAT", gat{}))
	if r.Epochs != nil {
		options = append(options, curegraph.Epochs(*r.Epochs))
	}
	if r.Rate != nil {
		options = append(options, curegraph.Rate(*r.Rate))
	}
	e, err := r.book.Borrow(ctx, func(ctx context.Context) (*embedding.Embedding, error) {
		return curegraph.TrainCureGraph(ctx, r.city, options...)
	})
	if err != nil {
		return vectors{}, err
	}
	r.variants[Unreduced], r.variants[curegraph.Fused] = e.Dense, e.Variants[curegraph.Fused].Dense
	return r.reduced(vectors{e.Dense, e.Variants[embedding.Untrained].Dense}), nil
}

func (r *run) checkHeads() error {
	if r.width%heads != 0 {
		return fmt.Errorf("its %d heads share the width, so that must be a multiple of %d, not %d", heads, heads, r.width)
	}
	return nil
}

// attention holds the weights of one layer: W, and the halves of u, with a row for each head.
type attention struct{ w, target, source *Node }

func addAttention(weights map[string]matrix.Dense, rng *rand.Rand, name string, inputs, width int) {
	weights[name] = glorot(rng, inputs, width)
	weights[name+" target"], weights[name+" source"] = glorot(rng, heads, width/heads), glorot(rng, heads, width/heads)
}

func attentionIn(weights map[string]*Node, name string) attention {
	return attention{weights[name], weights[name+" target"], weights[name+" source"]}
}

// byHead is W as inputs × heads × outputs.
func (a attention) byHead() *Node { return Reshape(a.w, a.w.Shape().Dim(0), heads, -1) }

// scorer returns the inputs × heads matrix that takes x to one half of u·[W x_i, W x_j].
func (a attention) scorer(half *Node) *Node {
	return ReduceSum(Mul(a.byHead(), ExpandAxes(half, 0)), -1)
}

type gat struct{}

func (gat) Weights(rng *rand.Rand, width int) map[string]matrix.Dense {
	weights := map[string]matrix.Dense{}
	for k := range gatLayers {
		addAttention(weights, rng, fmt.Sprint("layer ", k+1), width, width)
	}
	return weights
}

func (gat) Forward(weights map[string]*Node, x *Node, edges curegraph.Edges, dropout func(*Node) *Node) *Node {
	edges = edges.Weighted(func(b curegraph.Blocks) *Node { return StopGradient(MulScalar(MinusOne(Sign(b.Factors)), 1e9)) })
	for k := range gatLayers {
		if k > 0 {
			x = Add(MaxScalar(x, 0), MinusOne(Exp(MinScalar(x, 0)))) // ELU
		}
		x = attentionIn(weights, fmt.Sprint("layer ", k+1)).overBlocks(dropout(x), edges)
	}
	return x
}

// overBlocks is one layer on a graph whose factors are 0 on each edge, and very negative elsewhere.
func (a attention) overBlocks(x *Node, edges curegraph.Edges) *Node {
	half := func(u *Node) *Node { return ClipScalar(fit.Times(x, a.scorer(u)), -maxScore, maxScore) }
	target, source, values := half(a.target), half(a.source), fit.Times(x, a.w)
	var sums, divisors [2]*Node
	for k, b := range []curegraph.Blocks{edges.Within, edges.Between} {
		sums[k], divisors[k] = attend(b.Targets(target), b.Sources(source), b.Sources(values), b.Factors)
	}
	// A target's sources lie in several blocks, so the softmax divides only now. A missing node has none.
	divisor := MaxScalar(edges.Collect(divisors[0], divisors[1]), math.Exp(-maxScore))
	sum := Reshape(edges.Collect(sums[0], sums[1]), x.Shape().Dim(0), heads, -1)
	return Reshape(Mul(sum, ExpandAxes(Reciprocal(divisor), 2)), x.Shape().Dim(0), -1)
}

// attend returns the softmax's sums and divisors for each block's targets.
func attend(target, source, values, padding *Node) (sums, divisors *Node) {
	headsFirst := func(x *Node) *Node { return Transpose(x, 1, 2) }
	dims := padding.Shape().Dimensions
	scores := Add(ExpandAxes(headsFirst(target), 3), ExpandAxes(headsFirst(source), 2))
	weights := Exp(leaky(Add(scores, ExpandAxes(padding, 1))))
	sums = weighted(weights, Reshape(values, dims[0], dims[2], heads, -1))
	return Reshape(headsFirst(sums), dims[0], dims[1], -1), headsFirst(ReduceSum(weights, -1))
}

// leaky is LeakyReLU, as a product with its slope, which the gradient then shares.
func leaky(x *Node) *Node { return Mul(x, StopGradient(ClipScalar(MulScalar(x, 1e20), leak, 1))) }

// weighted multiplies blocks × heads × targets × sources by blocks × sources × heads × c. Its
// gradient leaves the weights, which are by far the largest, untransposed.
func weighted(weights, values *Node) *Node {
	dims := values.Shape().Dimensions
	return fit.WithBackward(values, func(values *Node) *Node { return Einsum("bhts,bhsc->bhtc", weights, Transpose(values, 1, 2)) }, func(slope *Node) *Node {
		turned := Einsum("bhct,bhts->bhcs", Transpose(slope, 2, 3), weights)
		return Reshape(Transpose(Reshape(turned, dims[0], -1, dims[1]), 1, 2), dims...)
	})
}

// overNeighbours is one layer for nodes that each list their neighbours' features, nodes × k × inputs,
// with their own first. Padding, nodes × k, is very negative where a list has ended.
func (a attention) overNeighbours(x, padding *Node) *Node {
	own := Squeeze(Slice(x, AxisRange(), AxisElem(0)), 1)
	scores := Add(Transpose(Einsum("nkf,fh->nkh", x, a.scorer(a.source)), 1, 2), ExpandAxes(MatMul(own, a.scorer(a.target)), 2))
	shares := Softmax(Add(leaky(scores), ExpandAxes(padding, 1)), -1)
	// Averaging first leaves one row per head for W, in place of one per neighbour.
	means := Einsum("nhk,nkf->nhf", shares, x)
	return Reshape(Transpose(Einsum("nhf,fhd->hnd", means, a.byHead()), 0, 1), x.Shape().Dim(0), -1)
}
