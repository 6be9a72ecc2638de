package curegraph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/matrix"
)

// Network is a graph network that [UsingNetwork] can put in SMGCN's place.
type Network interface {
	// Weights returns the starting weights for nodes of the given width.
	Weights(rng *rand.Rand, width int) map[string]matrix.Dense

	// Forward maps nodes × width to the same shape. Dropout does nothing outside training.
	Forward(weights map[string]*Node, nodes *Node, edges Edges, dropout func(*Node) *Node) *Node
}

// Edges is a sparse graph cut into dense blocks, so that passing messages is a batched matrix
// product. Each block joins some target nodes to some source nodes, and a target may be in several.
type Edges struct {
	// Factors is blocks × targets × sources: 1 between the nodes of a circle and from a node to
	// itself, 1/ln(km+1) between the same modality's nodes of linked circles, and otherwise 0.
	// A missing node has no edges at all, and its output is ignored.
	Factors *Node

	tiles, sources *Node // each block's run of targets, and its source nodes
	nodes          int
}

// Targets maps nodes × c to blocks × targets × c.
func (e Edges) Targets(x *Node) *Node {
	return Gather(Reshape(x, -1, e.Factors.Shape().Dim(1), x.Shape().Dim(1)), e.tiles)
}

// Sources maps nodes × c to blocks × sources × c.
func (e Edges) Sources(x *Node) *Node { return Gather(x, e.sources) }

// Collect maps blocks × targets × c to nodes × c, adding up each node's rows.
func (e Edges) Collect(x *Node) *Node {
	targets, c := x.Shape().Dim(1), x.Shape().Dim(2)
	zeros := Zeros(x.Graph(), shapes.Make(x.DType(), e.nodes/targets, targets, c))
	return Reshape(ScatterSum(zeros, e.tiles, x, false, false), e.nodes, c)
}

// Propagate gives each node the sum of its sources' rows of x, by weights shaped like Factors.
func (e Edges) Propagate(weights, x *Node) *Node {
	return e.Collect(Einsum("bts,bsc->btc", weights, e.Sources(x)))
}

// propagateFixed is Propagate for symmetric weights that pass no gradient. The gradient of x is then
// one more propagation, which saves automatic differentiation's large transposes.
func (e Edges) propagateFixed(weights, x *Node) *Node {
	propagate := func(x *Node) *Node { return e.Propagate(StopGradient(weights), x) }
	return fit.WithBackward(x, propagate, propagate)
}

// pairs multiplies what each edge's two ends have in x.
func (e Edges) pairs(x *Node) *Node { return Einsum("btc,bsc->bts", e.Targets(x), e.Sources(x)) }

// adjacency is A + I, where A has the weights of Eq. 15 and 16.
func (e Edges) adjacency(nodes *Node) *Node {
	size := e.Factors.Shape().Dim(1)
	ids := Iota(nodes.Graph(), shapes.Make(e.tiles.DType(), 1, size, 1), 1)
	targets := Add(ExpandAxes(MulScalar(e.tiles, size), -1), ids)
	loops := Equal(targets, Reshape(e.sources, -1, 1, e.sources.Shape().Dim(1)))
	return Where(loops, e.Factors, Mul(e.Factors, angular(e.pairs(contrastive.Unit(nodes)))))
}

// normalised is Deg^−½ Ã Deg^−½.
func (e Edges) normalised(adjacency *Node) *Node {
	scales := Rsqrt(MaxScalar(e.Collect(ReduceAndKeep(adjacency, ReduceSum, -1)), 1))
	return Mul(Mul(adjacency, e.Targets(scales)), Reshape(e.Sources(scales), -1, 1, adjacency.Shape().Dim(2)))
}

const maxCosine = 1 - 1e-6

// arccosTerms is formula 4.4.46 of Abramowitz and Stegun: on [0, 1], arccos x is √(1−x) times this
// polynomial to within 2e-8. GoMLX has no arccos, and its Atan2 has neither vector code nor a gradient.
var arccosTerms = [...]float64{1.5707963050, -0.2145988016, 0.0889789874, -0.0501743046, 0.0308918810, -0.0170881256, 0.0066700901, -0.0012624911}

// angular is 1 − arccos(cosine)/π.
func angular(cosines *Node) *Node {
	x := MinScalar(Abs(cosines), maxCosine)
	sum := Scalar(x.Graph(), x.DType(), arccosTerms[len(arccosTerms)-1]/math.Pi)
	for _, term := range slices.Backward(arccosTerms[:len(arccosTerms)-1]) {
		sum = AddScalar(Mul(x, sum), term/math.Pi)
	}
	turn := Mul(sum, Sqrt(OneMinus(x)))
	return Where(LessThan(cosines, ScalarZero(x.Graph(), x.DType())), turn, OneMinus(turn))
}

// smgcn is the paper's stack of GCNII layers.
type smgcn struct {
	Layers                 int
	Alpha, Eta             float64
	Sigmoid, EdgeGradients bool
}

func (n smgcn) Weights(rng *rand.Rand, width int) map[string]matrix.Dense {
	weights := model{}
	for k := 1; k <= n.Layers; k++ {
		weights[fmt.Sprint("layer ", k)] = fit.Linear(rng, width, width)
	}
	return weights
}

func (n smgcn) Forward(weights map[string]*Node, nodes *Node, edges Edges, dropout func(*Node) *Node) *Node {
	p := edges.normalised(edges.adjacency(nodes))
	h := nodes
	for k := 1; k <= n.Layers; k++ {
		h = n.layer(k, edges, p, dropout(h), nodes, weights[fmt.Sprint("layer ", k)])
	}
	return h
}

// layer is Eq. 17. GoMLX computes what the layers have in common only once.
func (n smgcn) layer(k int, edges Edges, p, h, start, w *Node) *Node {
	propagate := edges.propagateFixed
	if n.EdgeGradients {
		propagate = edges.Propagate
	}
	mixed := Add(propagate(MulScalar(p, 1-n.Alpha), h), MulScalar(start, n.Alpha))
	beta := math.Log(n.Eta/float64(k) + 1)
	identity := DiagonalWithValue(Scalar(w.Graph(), w.DType(), 1-beta), w.Shape().Dim(0))
	h = fit.Times(mixed, Add(identity, MulScalar(w, beta)))
	if n.Sigmoid {
		return Logistic(h)
	}
	return relu(h)
}
