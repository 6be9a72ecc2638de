package baselines

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
)

func sparse(m matrix.Dense) matrix.Sparse {
	var entries []matrix.Entry
	for k, v := range m.Values {
		entries = append(entries, matrix.Entry{Row: int32(k / m.Cols), Col: int32(k % m.Cols), Value: v})
	}
	return matrix.NewSparse(m.Rows, m.Cols, entries)
}

func constant(g *Graph, m matrix.Dense) *Node { return ConstTensor(g, fit.Tensor(m)) }

func TestGAELossMatchesTheOracle(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		testkit.OracleLoss(t, b, "gae", []string{"z"}, func(in testkit.Fields, x []*Node) *Node {
			ones, all := balance(sparse(in.Dense("adjacency")))
			return reconstruction(x[0], constant(x[0].Graph(), ones), constant(x[0].Graph(), all))
		})
	})
}

// agree checks that two functions have the same values, and the same gradients of a sum of them.
func agree(t *testing.T, b compute.Backend, got, want func(x []*Node) *Node, inputs ...matrix.Dense) {
	t.Helper()
	var results [2][]float32
	for k, f := range []func([]*Node) *Node{got, want} {
		var args []any
		for _, m := range inputs {
			args = append(args, fit.Tensor(m))
		}
		for _, out := range MustNewExec(b, func(x []*Node) []*Node {
			y := Reshape(f(x), -1)
			return append(autodiff.Gradient(ReduceAllSum(Mul(y, Cos(Iota(y.Graph(), y.Shape(), 0)))), x...), y)
		}).MustCall(args...) {
			results[k] = append(results[k], tensors.MustCopyFlatData[float32](out)...)
		}
	}
	testkit.Close(t, "gradients and values", results[0], results[1], testkit.Float32)
}

// oneBlock is a whole graph as one block.
// textbookAttention is one layer, a head at a time, where linked is 1 on each edge.
func textbookAttention(x *Node, a attention, linked *Node) *Node {
	var outputs []*Node
	for h, wx := range Split(MatMul(x, a.w), 1, heads) {
		half := func(u *Node) *Node { return ReduceSum(Mul(wx, Slice(u, AxisElem(h))), 1) }
		scores := Add(ExpandAxes(half(a.target), 1), ExpandAxes(half(a.source), 0))
		odds := Mul(Exp(Max(scores, MulScalar(scores, 0.2))), linked)
		outputs = append(outputs, MatMul(Div(odds, MaxScalar(ReduceAndKeep(odds, ReduceSum, 1), 1e-9)), wx))
	}
	return Concatenate(outputs, 1)
}

// textbookGAT works on the whole matrix of edges.
type textbookGAT struct{ gat }

func (textbookGAT) Forward(weights map[string]*Node, x *Node, edges curegraph.Edges, dropout func(*Node) *Node) *Node {
	linked := StopGradient(Sign(edges.Propagate(DiagonalWithValue(ScalarOne(x.Graph(), x.DType()), x.Shape().Dim(0)))))
	x = textbookAttention(dropout(x), attentionIn(weights, "layer 1"), linked)
	x = Where(GreaterThan(x, ZerosLike(x)), x, MinusOne(Exp(x)))
	return textbookAttention(dropout(x), attentionIn(weights, "layer 2"), linked)
}

func TestGATOverBlocksTrainsAsTheTextbooks(t *testing.T) {
	var results []*embedding.Embedding
	for k, network := range []curegraph.Network{gat{}, textbookGAT{}} {
		vectors, err := curegraph.TrainCureGraph(t.Context(), datasets.Demo(1, 50), curegraph.Paper(), curegraph.Without(curegraph.Text),
			curegraph.Width(2*heads), curegraph.Epochs(5), curegraph.Rate(0.005), curegraph.UsingNetwork(fmt.Sprint(k), network))
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, vectors)
	}
	testkit.Close(t, "untrained", results[0].Variants[embedding.Untrained].Values, results[1].Variants[embedding.Untrained].Values, 1e-4)
	testkit.Close(t, "trained", results[0].Values, results[1].Values, 1e-3)
}

func TestAttentionOverNeighboursIsTheTextbookLayer(t *testing.T) {
	const nodes, inputs, width = 7, 5, 2 * heads
	rng, linked := rand.New(rand.NewPCG(1, 2)), matrix.NewDense(nodes, nodes)
	ring := view{neighbours: make([][]int, nodes)}
	for i := range nodes {
		linked.Row(i)[i] = 1
		for j := 1; j <= i%4; j++ {
			linked.Row(i)[(i+j)%nodes], ring.neighbours[i] = 1, append(ring.neighbours[i], (i+j)%nodes)
		}
	}
	values := []matrix.Dense{fit.Normal(rng, nodes, inputs, 1), fit.Normal(rng, inputs, width, 0.7), fit.Normal(rng, heads, 2, 1), fit.Normal(rng, heads, 2, 1)}
	textbook := func(x []*Node) *Node {
		return textbookAttention(x[0], attention{x[1], x[2], x[3]}, constant(x[0].Graph(), linked))
	}
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		agree(t, b, func(x []*Node) *Node {
			g, lists := x[0].Graph(), multiView{ring}.neighbours(lists.Indices(nodes))
			return attention{x[1], x[2], x[3]}.overNeighbours(Gather(x[0], ConstTensor(g, lists[0])), ConstTensor(g, lists[1]))
		}, textbook, values...)
	})
}

func TestAGroupsLossIsTheSumOverItsPairs(t *testing.T) {
	rng, model := rand.New(rand.NewPCG(1, 2)), skipGram{pattern: window(4, 1), shared: 2, negatives: 5}
	ones, all := model.weights()
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		agree(t, b, func(x []*Node) *Node {
			loss, _ := groupEntropy(ExpandAxes(x[0], 0), ExpandAxes(x[1], 0), constant(x[0].Graph(), ones), constant(x[0].Graph(), all))
			return loss
		}, func(x []*Node) *Node {
			dot := func(i, j int) *Node { return ReduceAllSum(Mul(Slice(x[0], AxisElem(i)), Slice(x[1], AxisElem(j)))) }
			sum := ScalarZero(x[0].Graph(), x[0].DType())
			for _, pair := range [][2]int{{0, 1}, {1, 0}, {1, 2}, {2, 1}, {2, 3}, {3, 2}} {
				negatives := Add(Log(Logistic(Neg(dot(pair[0], 4)))), Log(Logistic(Neg(dot(pair[0], 5)))))
				sum = Sub(sum, Add(Log(Logistic(dot(pair[0], pair[1]))), MulScalar(negatives, 5.0/2)))
			}
			return sum
		}, fit.Normal(rng, 4, 3, 1), fit.Normal(rng, 6, 3, 1))
	})
}

func TestFlowLossIsTheLikelihoodOfBothEnds(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	w := flowShares(sparse(matrix.Dense{Rows: 3, Cols: 3, Values: []float32{0, 1, 9, 3, 0, 9, 9, 9, 0}}))([]int{1, 0})
	testkit.Close(t, "shares", w.Values, []float32{0, 0.75, 0.25, 0}, testkit.Float32)
	testkit.Close(t, "shares of no flows", flowShares(matrix.NewSparse(2, 2, nil))([]int{0, 1}).Values, make([]float32, 4), 0)
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		agree(t, b, func(x []*Node) *Node { return flowLoss(x[0], x[1], constant(x[0].Graph(), w)) }, func(x []*Node) *Node {
			logits := Einsum("id,jd->ij", x[0], x[1])
			return Neg(ReduceAllSum(Mul(constant(x[0].Graph(), w), Add(LogSoftmax(logits, 0), LogSoftmax(logits, 1)))))
		}, fit.Normal(rng, 2, 3, 1), fit.Normal(rng, 2, 3, 1))
	})
}

func TestWalksFollowWeightsAndBias(t *testing.T) {
	// Having come from 0 to 1, a walk can return, go to 2, which is 0's neighbour, or go out to 3.
	edges := sparse(matrix.Dense{Rows: 4, Cols: 4, Values: []float32{0, 1, 1, 0, 1, 0, 2, 3, 1, 2, 0, 0, 0, 3, 0, 0}})
	w, rng, shares := walker{newRowDraws(edges), 0.25, 1.5}, rand.New(rand.NewPCG(1, 2)), make([]float64, 4)
	for range 40_000 {
		shares[w.next(rng, 0, 1)] += 1.0 / 40_000
	}
	testkit.Close(t, "shares", shares, []float64{4.0 / 8, 0, 2.0 / 8, 2.0 / 8}, 0.01)
}

func TestMostSimilarAgreesWithSorting(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		n, k := rapid.IntRange(1, 80).Draw(r, "rows"), rapid.IntRange(1, 6).Draw(r, "k")
		rows := fit.Normal(rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "seed"), 0)), n, 4, 1)
		dot := func(i, j int) (sum float64) {
			for c := range 4 {
				sum += float64(rows.Row(i)[c] * rows.Row(j)[c])
			}
			return sum
		}
		for i, found := range mostSimilar(t.Context(), sparse(rows), lists.Indices(n), k) {
			cosine := func(j int) float64 { return dot(i, j) / math.Sqrt(dot(i, i)*dot(j, j)) }
			got, want := make([]float64, k), make([]float64, k)
			for j := range n {
				if j != i {
					want = append(want, -cosine(j))
				}
			}
			for at, j := range found {
				got[at] = -cosine(j)
			}
			slices.Sort(want)
			testkit.Close(t, "cosines", got, want[:k], 1e-5)
		}
	})
}
