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
	for k := range gatLayers {
		if k > 0 {
			x = Add(MaxScalar(x, 0), MinusOne(Exp(MinScalar(x, 0)))) // ELU
		}
		x = attentionIn(weights, fmt.Sprint("layer ", k+1)).overBlocks(dropout(x), StopGradient(Sign(edges.Factors)), edges)
	}
	return x
}

// blocks is what overBlocks needs of curegraph.Edges.
type blocks interface {
	Targets(x *Node) *Node
	Sources(x *Node) *Node
	Collect(x *Node) *Node
}

// overBlocks is one layer on a graph that is cut into dense blocks, where linked is 1 on each edge.
//
// With t_i and s_j the two halves of a score, exp(LeakyReLU(t_i + s_j)) is exp(t_i)·exp(s_j) on the edges
// where the sum is positive, and exp(0.2 t_i)·exp(0.2 s_j) on the others. So each edge needs only its
// sign, which has no gradient. All else is done per node, or by matrix products.
func (a attention) overBlocks(x, linked *Node, edges blocks) *Node {
	nodes, count := x.Shape().Dim(0), linked.Shape().Dim(0)
	t := ClipScalar(MatMul(x, a.scorer(a.target)), -maxScore, maxScore)
	s := ClipScalar(MatMul(x, a.scorer(a.source)), -maxScore, maxScore)
	headsFirst := func(x *Node) *Node { return Transpose(x, 1, 2) }
	rising := func(rows, columns, linked *Node) *Node {
		sums := Add(ExpandAxes(headsFirst(rows), 3), ExpandAxes(headsFirst(columns), 2))
		return StopGradient(Mul(MaxScalar(Sign(sums), 0), ExpandAxes(linked, 1)))
	}

	values := Reshape(fit.Times(x, a.w), nodes, heads, -1)
	width := values.Shape().Dim(2)
	values = Concatenate([]*Node{values, OnesLike(StopGradient(ExpandAxes(s, 2)))}, 2) // the ones add up to the softmax's divisor
	steep, gentle := Mul(values, ExpandAxes(Exp(s), 2)), Mul(values, ExpandAxes(Exp(MulScalar(s, leak)), 2))
	sources := func(x *Node) *Node { return edges.Sources(Reshape(x, nodes, -1)) }
	collect := func(x *Node) *Node {
		return Reshape(edges.Collect(Reshape(x, count, linked.Shape().Dim(1), -1)), nodes, heads, -1)
	}
	back := Transpose(linked, 1, 2)
	both := headsFirst(Reshape(sources(Concatenate([]*Node{steep, gentle}, 2)), count, -1, heads, 2*(width+1)))
	both = masked("bhts,bhsc->bhtc", rising(edges.Targets(t), edges.Sources(s), linked), rising(edges.Sources(s), edges.Targets(t), back), both)
	overRising := Split(collect(headsFirst(both)), 2, 2)
	overFalling := Sub(collect(masked("bts,bsc->btc", linked, back, sources(gentle))), overRising[1]) // all edges, less the rising ones
	sums := Add(Mul(overRising[0], ExpandAxes(Exp(MulScalar(t, 1-leak)), 2)), overFalling)
	divisor := MaxScalar(Slice(sums, AxisRange(), AxisRange(), AxisElem(width)), math.Exp(-maxScore)) // a missing node has none
	return Reshape(Div(Slice(sums, AxisRange(), AxisRange(), AxisRange(0, width)), divisor), nodes, -1)
}

// masked is the batched product mask × x. Given the mask's transpose, the gradient need not make it.
func masked(product string, mask, transposed, x *Node) *Node {
	by := func(mask *Node) func(*Node) *Node {
		return func(x *Node) *Node { return Einsum(product, mask, x) }
	}
	return fit.WithBackward(x, by(mask), by(transposed))
}

// overNeighbours is one layer for nodes that each list their neighbours' features, nodes × k × inputs,
// with their own first. Padding, nodes × k, is very negative where a list has ended.
func (a attention) overNeighbours(x, padding *Node) *Node {
	own := Squeeze(Slice(x, AxisRange(), AxisElem(0)), 1)
	scores := Add(Transpose(Einsum("nkf,fh->nkh", x, a.scorer(a.source)), 1, 2), ExpandAxes(MatMul(own, a.scorer(a.target)), 2))
	shares := Softmax(Add(Max(scores, MulScalar(scores, leak)), ExpandAxes(padding, 1)), -1)
	// Averaging first leaves one row per head for W, in place of one per neighbour.
	means := Einsum("nhk,nkf->nhf", shares, x)
	return Reshape(Transpose(Einsum("nhf,fhd->hnd", means, a.byHead()), 0, 1), x.Shape().Dim(0), -1)
}
