package curegraph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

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

// adjacency is A + I, where A has the weights of Eq. 15 and 16.
func (e Edges) adjacency(nodes *Node) Edges {
	units, present := contrastive.Unit(nodes), e.Within.Factors
	e = e.Weighted(func(b Blocks) *Node {
		return Mul(b.Factors, angular(Einsum("btc,bsc->bts", b.Targets(units), b.Sources(units))))
	})
	loops := DiagonalWithValue(ScalarOne(nodes.Graph(), nodes.DType()), present.Shape().Dim(1))
	e.Within.Factors = Max(e.Within.Factors, Mul(present, ExpandAxes(loops, 0)))
	return e
}

// normalised is Deg^−½ Ã Deg^−½.
func (e Edges) normalised() Edges {
	scales := Rsqrt(MaxScalar(e.Degrees(), 1))
	return e.Weighted(func(b Blocks) *Node {
		return Mul(Mul(b.Factors, b.Targets(scales)), Reshape(b.Sources(scales), -1, 1, b.Factors.Shape().Dim(2)))
	})
}

// propagateFixed is Propagate for symmetric factors that pass no gradient. The gradient of x is then
// one more propagation, which saves automatic differentiation's large transposes.
func (e Edges) propagateFixed(x *Node) *Node { return fit.WithBackward(x, e.Propagate, e.Propagate) }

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
	propagate, start := n.propagation(edges.adjacency(nodes).normalised()), MulScalar(nodes, n.Alpha)
	for k := 1; k <= n.Layers; k++ {
		nodes = n.layer(k, Add(propagate(dropout(nodes)), start), weights[fmt.Sprint("layer ", k)])
	}
	return nodes
}

// propagation multiplies by (1 − α)P.
func (n smgcn) propagation(p Edges) func(*Node) *Node {
	p = p.Weighted(func(b Blocks) *Node { return MulScalar(b.Factors, 1-n.Alpha) })
	if n.EdgeGradients {
		return p.Propagate
	}
	return p.Weighted(func(b Blocks) *Node { return StopGradient(b.Factors) }).propagateFixed
}

// layer is the rest of Eq. 17, given (1 − α)PH + αH⁰.
func (n smgcn) layer(k int, mixed, w *Node) *Node {
	beta := math.Log(n.Eta/float64(k) + 1)
	identity := DiagonalWithValue(Scalar(w.Graph(), w.DType(), 1-beta), w.Shape().Dim(0))
	h := fit.Times(mixed, Add(identity, MulScalar(w, beta)))
	if n.Sigmoid {
		return Logistic(h)
	}
	return relu(h)
}
