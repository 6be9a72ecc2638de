package baselines

import (
	"context"
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/matrix"
)

const gaeLimit, gaeMinutes = 6000, 2

// GAE is Kipf and Welling's graph autoencoder. Two graph convolutions, Z = P·ReLU(P·W₀)·W₁, learn to
// reproduce the unweighted graph as sigmoid(Z·Zᵀ). The hidden layer is twice the width, and an epoch
// is one step of Adam at 0.01 over all pairs, of which there are 200. It refuses more than 6,000 units.
//
// On a dense graph, the first steps can switch off every hidden unit for good. So the input is the identity
// less its part along P's leading eigenvector, which leaves each unit active on some nodes. [Paper] takes the
// plain identity.
func GAE(opts ...Option) embedding.Method {
	return method{name: "GAE", options: opts, reads: []string{"Edges"}, train: func(r *run, ctx context.Context) (vectors, error) {
		if err := r.refuseAbove(gaeLimit, gaeMinutes); err != nil {
			return vectors{}, err
		}
		if !r.Paper {
			r.book.Recipe = "default"
		}
		return r.onGraphs(ctx, r.gae)
	}}
}

func (r *run) gae(ctx context.Context, g network) (vectors, error) {
	rng, hidden := r.random(g.name), 2*r.width
	ones, all := balance(g.edges)
	encode := func(s *fit.Scope) *Node {
		p, first := s.Fixed["propagation"], s.Weights["first"] // P is dense, since the loss is quadratic anyway
		if !r.Paper {
			v := Const(s.Graph, leadingVector(g.edges))
			first = Sub(first, Einsum("i,h->ih", v, Einsum("i,ih->h", v, first)))
		}
		return MatMul(p, MatMul(MaxScalar(MatMul(p, first), 0), s.Weights["second"]))
	}
	p := fit.Problem{
		Epochs: option.Or(r.Epochs, 200), Steps: 1, Rate: fit.Constant(option.Or(r.Rate, 0.01)),
		Weights: map[string]matrix.Dense{"first": glorot(rng, g.edges.Rows, hidden), "second": glorot(rng, hidden, r.width)},
		Fixed:   map[string]*tensors.Tensor{"propagation": fit.Tensor(propagation(g.edges)), "ones": fit.Tensor(ones), "all": fit.Tensor(all)},
		Loss:    func(s *fit.Scope) *Node { return reconstruction(encode(s), s.Fixed["ones"], s.Fixed["all"]) },
	}
	result, err := r.book.Train(ctx, g.name, r.key, p)
	if err != nil {
		return vectors{}, err
	}
	z, err := r.apply(ctx, p, result, [][]*tensors.Tensor{nil}, encode)
	if err == nil && r.Paper && linalg.SumSquares(z.trained.Values) < 1e-3*linalg.SumSquares(z.untrained.Values) {
		r.book.Note(ctx, "the hidden layer died, so the vectors are all near zero; the default recipe prevents this")
	}
	return z, err
}

// leadingVector is P's leading eigenvector: the roots of the degrees in A + I, at unit length.
func leadingVector(edges matrix.Sparse) []float32 {
	v := make([]float32, edges.Rows)
	for i := range v {
		v[i] = float32(math.Sqrt(float64(edges.Starts[i+1]-edges.Starts[i]+1) / float64(len(edges.Values)+edges.Rows)))
	}
	return v
}

// looped returns A + I for the unweighted graph.
func looped(edges matrix.Sparse) matrix.Dense {
	a := edges.Map(func(int, int, float32) float32 { return 1 }).Dense()
	for i := range a.Rows {
		a.Row(i)[i] = 1
	}
	return a
}

// propagation is Deg^−½ (A + I) Deg^−½.
func propagation(edges matrix.Sparse) matrix.Dense {
	p, scales := looped(edges), make([]float32, edges.Rows)
	for i := range scales {
		scales[i] = float32(1 / math.Sqrt(total(p.Row(i))))
	}
	for i, scale := range scales {
		for j := range scales {
			p.Row(i)[j] *= scale * scales[j]
		}
	}
	return p
}

// balance returns entropy's weights, which give the ones of A + I half of the loss and its zeros the other.
func balance(edges matrix.Sparse) (ones, all matrix.Dense) {
	ones, all = looped(edges), matrix.NewDense(edges.Rows, edges.Rows)
	linked := total(ones.Values)
	perOne, perZero := float32(0.5/linked), float32(0.5/max(1, float64(len(ones.Values))-linked))
	for k, one := range ones.Values {
		ones.Values[k], all.Values[k] = one*perOne, one*perOne+(1-one)*perZero
	}
	return ones, all
}

// reconstruction is GAE's loss. Its weights are symmetric, so one product gives the gradient.
func reconstruction(z, ones, all *Node) *Node {
	logits := contrastive.Products(z, z)
	return fit.WithSlope(entropy(logits, ones, all), z, MulScalar(MatMul(entropySlope(logits, ones, all), z), 2))
}
