package baselines

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/matrix"
)

const (
	mvgjrLimit, mvgjrMinutes = 4000, 90 // of the paper recipe
	mvgjrSample              = 256
	stepsPerEpoch            = 10
	randomFeatures           = 250
	queryWidth               = 48
)

// MVGJR is the multi-view joint graph representation of Zhang and others. Its views are the similarities
// of outgoing flows, of incoming flows, of POI categories, and of each further layer of words, such as
// check-ins. A GAT layer reads each view's 20 neighbours, attention shares information across views, and a
// gate fuses them. Regions have random features, and circles those of CureGraph's encoders.
//
// An epoch is 10 steps of Adam at 1e-3. By default there are 100, each step takes 256 random units and the
// pairs among them, and more than 20,000 units are refused. With [Paper] there are 500, each step takes
// all units, and more than 4,000 are refused.
func MVGJR(opts ...Option) embedding.Method {
	return method{name: "MVGJR", options: opts, train: (*run).mvgjr}
}

func (r *run) mvgjr(ctx context.Context) (vectors, error) {
	n := len(r.ids)
	epochs, size, tooLarge := 500, n, r.refuseAbove(mvgjrLimit, mvgjrMinutes)
	if !r.Paper {
		epochs, size, tooLarge = 100, min(n, mvgjrSample), r.refuseAbove(searchLimit, searchMinutes)
		r.book.Recipe = "default"
	}
	if err := cmp.Or(tooLarge, r.checkHeads()); err != nil {
		return vectors{}, err
	}
	g, err := r.points(ctx)
	if err != nil {
		return vectors{}, err
	}
	views, err := r.views(ctx, g)
	if err != nil {
		return vectors{}, err
	}
	features, err := r.nodeFeatures(ctx, g)
	if err != nil {
		return vectors{}, err
	}
	model := multiView(views)
	p := fit.Problem{
		Epochs: option.Or(r.Epochs, epochs), Steps: stepsPerEpoch, Rate: fit.Constant(option.Or(r.Rate, 1e-3)), Loss: model.loss,
		Weights: model.weights(r.random("views"), features.Cols, r.width), Fixed: map[string]*tensors.Tensor{"features": fit.Tensor(features)},
		Draw: func(rng *rand.Rand, _, _ int) fit.Batch { return model.batch(rng.Perm(n)[:size]) },
	}
	if size == n {
		all := model.batch(lists.Indices(n))
		p.Draw = func(*rand.Rand, int, int) fit.Batch { return all }
	}
	if !r.Paper {
		r.book.Note(ctx, "it took %d steps on %d %ss each; the paper recipe takes 5000 on all", p.Epochs*p.Steps, size, r.level)
	}
	result, err := r.book.Train(ctx, "views", r.key, p)
	if err != nil {
		return vectors{}, err
	}
	var batches [][]*tensors.Tensor
	for units := range slices.Chunk(lists.Indices(n), 4*mvgjrSample) {
		batches = append(batches, model.neighbours(units))
	}
	return r.apply(ctx, p, result, batches, func(s *fit.Scope) *Node {
		_, fused := model.forward(s)
		return fused
	})
}

func (r *run) nodeFeatures(ctx context.Context, g *m3g.Multigraph) (matrix.Dense, error) {
	described := slices.ContainsFunc(r.city.Residences, func(home datasets.Residence) bool { return home.Text != "" || home.Features != nil })
	if r.level == datasets.Region || len(g.Points) == 0 && !described {
		if r.level == datasets.Circle {
			r.book.Note(ctx, "the circles hold no text, photos or POIs, so their features are random")
		}
		return uniform(r.random("features"), len(r.ids), randomFeatures, 1), nil
	}
	encoded, err := r.encoded(ctx)
	if err != nil {
		return matrix.Dense{}, err
	}
	var parts []matrix.Dense
	for _, block := range encoded.Blocks {
		parts = append(parts, linalg.Balanced(encoded.Columns(block.From, block.To), 1))
	}
	return linalg.Balanced(components(matrix.Beside(parts...), circleWidth), randomFeatures/3.0), nil // as long as random ones
}

type multiView []view

func (m multiView) weights(rng *rand.Rand, features, width int) map[string]matrix.Dense {
	weights := map[string]matrix.Dense{
		"query": glorot(rng, width, queryWidth), "key": glorot(rng, width, queryWidth),
		"gate": glorot(rng, width, width), "gate bias": matrix.NewDense(1, width),
	}
	for _, v := range m {
		addAttention(weights, rng, "view "+v.name, features, width)
	}
	return weights
}

// neighbours returns forward's inputs: for each view, the rows and the padding that overNeighbours takes.
func (m multiView) neighbours(units []int) (inputs []*tensors.Tensor) {
	const listed = 1 + viewNeighbours
	for _, v := range m {
		rows, padding := make([]int32, len(units)*listed), matrix.NewDense(len(units), listed)
		for k, unit := range units {
			rows[k*listed] = int32(unit)
			for at := 1 + copy(rows[k*listed+1:], shifted(v.neighbours[unit], 0)); at < listed; at++ {
				padding.Row(k)[at] = -1e9
			}
		}
		inputs = append(inputs, tensors.FromFlatDataAndDimensions(rows, len(units), listed, 1), fit.Tensor(padding))
	}
	return inputs
}

func (m multiView) batch(units []int) fit.Batch {
	inputs := m.neighbours(units)
	for _, v := range m {
		if v.pairs != nil {
			inputs = append(inputs, fit.Tensor(v.pairs(units)))
		}
	}
	return fit.Batch{Inputs: inputs}
}

// forward returns E', as units × views × width, and E.
func (m multiView) forward(s *fit.Scope) (shared, fused *Node) {
	var each []*Node
	for k, v := range m {
		each = append(each, attentionIn(s.Weights, "view "+v.name).overNeighbours(Gather(s.Fixed["features"], s.Inputs[2*k]), s.Inputs[2*k+1]))
	}
	e := Stack(each, 1)
	through := func(x *Node, weight string) *Node { return Einsum("nvd,de->nve", x, s.Weights[weight]) }
	scores := DivScalar(Einsum("nvq,nwq->nvw", through(e, "query"), through(e, "key")), math.Sqrt(queryWidth))
	shared = Add(MulScalar(Einsum("nvw,nwd->nvd", Softmax(scores, -1), e), 0.8), MulScalar(e, 0.2))
	gates := Logistic(Add(through(shared, "gate"), ExpandAxes(s.Weights["gate bias"], 0)))
	return shared, ReduceSum(Mul(gates, shared), 1)
}

func (m multiView) loss(s *fit.Scope) *Node {
	shared, fused := m.forward(s)
	task := func(view int) *Node {
		return MulScalar(Add(Squeeze(Slice(shared, AxisRange(), AxisElem(view)), 1), fused), 0.5)
	}
	loss, pairs := ScalarZero(s.Graph, fused.DType()), s.Inputs[2*len(m):]
	for k, v := range m {
		switch v.name {
		case incoming:
			continue
		case outgoing:
			loss = Add(loss, flowLoss(task(k), task(k+1), pairs[0]))
		default:
			loss = Add(loss, ReduceAllMean(Square(Sub(contrastive.Products(task(k), task(k)), pairs[0]))))
		}
		pairs = pairs[1:]
	}
	return loss
}

// flowLoss is −Σ w_ij ln softmax_j(from_i·to_j), plus the same with the softmax over i.
func flowLoss(from, to, w *Node) *Node {
	logits := contrastive.Products(from, to)
	side := func(logits, w *Node) *Node { return ReduceAllSum(Mul(contrastive.LogSumExp(logits), w)) }
	divisors := Add(side(logits, ReduceSum(w, 1)), side(Transpose(logits, 0, 1), ReduceSum(w, 0)))
	return Sub(divisors, MulScalar(ReduceAllSum(Mul(w, logits)), 2))
}
