package baselines

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/matrix"
)

const (
	skipGramRate = 0.025

	// A step adds up what pair-by-pair descent would do in turn. Where the rate times the summed errors of
	// a row's pairs passes √2, that can flip and grow the row at every step. So the product is held to this,
	// and the bound falls with the root of the rate, so that such rows settle.
	maxStride = 1
)

// skipGram is descent on −ln sigmoid(u_i·v_j) − Σ_n ln sigmoid(−u_i·v_n), which LINE and node2vec share.
//
// Pairs come in groups of one pattern, such as the nodes of a walk. A group's anchors share their
// negatives, weighted so that each pair's expected loss is unchanged. One batched product then scores
// everything, and a row is read once for all its pairs.
type skipGram struct {
	pattern   matrix.Dense // anchors × contexts: the weight of each pair
	shared    int          // negatives drawn per group
	negatives int          // negatives per pair
	noise     []float64    // each node's frequency; negatives follow its 0.75th power
	oneTable  bool         // v is u

	epochs, groups int // groups is per epoch
	rate           float64

	// draw fills in one of an epoch's groups.
	draw func(rng *rand.Rand, group int, anchors, contexts []int32)
}

// problem starts from word2vec's values. The first rows of its table are u, one for each node.
func (s skipGram) problem(rng *rand.Rand, width int) fit.Problem {
	nodes, anchors, others := len(s.noise), s.pattern.Rows, s.pattern.Cols+s.shared
	size := max(1, min(nodes/(4*anchors), 32, s.groups)) // groups per step: few enough that rows seldom repeat
	ones, all := s.weights()
	pairs := float64(size) * total(ones.Values)
	p := fit.Problem{
		Epochs: s.epochs, Steps: (s.groups + size - 1) / size, SGD: true, Together: max(1, 1<<24/(size*(anchors+others)*width)),
		Table: uniform(rng, nodes, width, 1/float64(width)),
		Fixed: map[string]*tensors.Tensor{"ones": fit.Tensor(ones), "all": fit.Tensor(all)},
	}
	offset := 0
	if !s.oneTable {
		offset, p.Table = nodes, stacked(p.Table, matrix.NewDense(nodes, width))
	}
	p.Rate = fit.Falling(s.rate*pairs, p.Epochs, p.Steps) // the loss is a mean, and the rate is per pair
	odds := make([]float32, nodes)
	for i, frequency := range s.noise {
		odds[i] = float32(math.Pow(frequency, 0.75))
	}
	noise := contrastive.NewWeighted(odds)
	p.Draw = func(rng *rand.Rand, epoch, step int) fit.Batch {
		u, v := make([]int32, size*anchors), make([]int32, size*others)
		for g := range size {
			drawn := v[g*others : (g+1)*others]
			s.draw(rng, step*size+g, u[g*anchors:(g+1)*anchors], drawn[:s.pattern.Cols])
			for k := s.pattern.Cols; k < others; k++ {
				drawn[k] = noise.Draw(rng)
			}
		}
		v, limit := shifted(v, offset), maxStride/math.Sqrt(s.rate*p.Rate(epoch, step)/pairs)
		return fit.Batch{Rows: [][]int32{u, v}, Inputs: []*tensors.Tensor{fit.Indices(u), fit.Indices(v), tensors.FromValue([][]float32{{float32(limit)}})}}
	}
	p.Loss = func(scope *fit.Scope) *Node {
		var factors []*Node // set before any gradient is built
		group := func(k int) *Node {
			damped := IdentityWithCustomGradient(scope.Rows[k], func(_, v *Node) *Node { return Mul(v, factors[k]) })
			return Reshape(damped, size, -1, width)
		}
		loss, errors := groupEntropy(group(0), group(1), scope.Fixed["ones"], scope.Fixed["all"])
		factors = damping(errors, scope.Inputs[:2], p.Table.Rows, scope.Inputs[2])
		return DivScalar(loss, pairs)
	}
	return p
}

// groupEntropy has the gradient of the summed loss of groups × rows × width vectors. Its value, which
// only the curve needs and whose logarithms are slow, is estimated from the first group. It also returns
// each pair's weighted error.
func groupEntropy(u, v, ones, all *Node) (loss, errors *Node) {
	logits := Einsum("gad,gcd->gac", u, v)
	ones, all = ExpandAxes(ones, 0), ExpandAxes(all, 0)
	value := MulScalar(entropy(Slice(logits, AxisRange(0, 1)), ones, all), logits.Shape().Dim(0))
	slope := entropySlope(logits, ones, all)
	return fit.WithSlope(value, logits, slope), Abs(slope)
}

// weights returns those of entropy for a group: anchors × (contexts, then negatives).
func (s skipGram) weights() (ones, all matrix.Dense) {
	none := matrix.NewDense(s.pattern.Rows, s.shared)
	zeros := none.Clone()
	for k := range zeros.Values {
		zeros.Values[k] = float32(total(s.pattern.Row(k/s.shared)) * float64(s.negatives) / float64(s.shared))
	}
	return matrix.Beside(s.pattern, none), matrix.Beside(s.pattern, zeros)
}

// damping returns a factor on the gradient of each read of u and of v, so that the errors of no row of
// the table count for more than limit.
func damping(errors *Node, reads []*Node, tableRows int, limit *Node) (factors []*Node) {
	sums := Zeros(errors.Graph(), shapes.Make(errors.DType(), tableRows, 1))
	for k, rows := range reads {
		sums = ScatterSum(sums, rows, Reshape(ReduceSum(errors, 2-k), -1, 1), false, false)
	}
	for _, rows := range reads {
		factors = append(factors, Div(limit, Max(Gather(sums, rows), limit)))
	}
	return factors
}

// rowDraws prepares draws from each row of a matrix, in proportion to its values.
type rowDraws struct {
	matrix.Sparse
	weighted []contrastive.Weighted
}

func newRowDraws(m matrix.Sparse) rowDraws {
	d := rowDraws{m, make([]contrastive.Weighted, m.Rows)}
	for i := range d.weighted {
		_, weights := m.Row(i)
		d.weighted[i] = contrastive.NewWeighted(weights)
	}
	return d
}

// from draws a column of a row that is not empty.
func (d rowDraws) from(rng *rand.Rand, row int32) int32 {
	return d.Columns[d.Starts[row]+int(d.weighted[row].Draw(rng))]
}

// rows prepares draws of rows, in proportion to their totals.
func (d rowDraws) rows() contrastive.Weighted {
	sums := make([]float32, d.Rows)
	for i, sum := range d.RowSums() {
		sums[i] = float32(sum)
	}
	return contrastive.NewWeighted(sums)
}
