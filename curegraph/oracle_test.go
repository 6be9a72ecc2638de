package curegraph

import (
	"fmt"
	"math"
	"testing"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
)

func TestMain(m *testing.M) {
	testkit.ShareModels()
	testkit.Main(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// at returns the point so many kilometres east and north of (0, 0).
func at(x, y float64) orb.Point {
	const perDegree = 6371.0088 * math.Pi / 180
	return orb.Point{x / perDegree, y / perDegree}
}

// oracleCircles builds the oracle's six circles from a city that has their counts as POIs.
func oracleCircles(t *testing.T) (c *Circles, want testkit.Fields) {
	testkit.Oracle(t, "spatial", func(t *testing.T, in, expected testkit.Fields) {
		city := &datasets.City{}
		for i, xy := range in.Rows("xy_km") {
			city.Residences = append(city.Residences, datasets.Residence{ID: fmt.Sprint(i), Point: at(xy[0], xy[1])})
		}
		// Two circles share a centre but not their counts, which no real city can do.
		c = must(BuildCircles(t.Context(), city))
		counts := in.Dense("counts")
		r := &run{weights: model{}}
		c.profiles = r.tfidf("idf", sparseRows(t.Context(), counts.Rows, counts.Cols, func(i int, add func(int, float32)) {
			for j, count := range counts.Row(i) {
				add(j, count)
			}
		}))
		c.top, want = c.findTop(t.Context(), int(in.Number("k"))), expected
	})
	return c, want
}

func call(b compute.Backend, graph func([]*Node) []*Node, inputs ...*tensors.Tensor) []matrix.Dense {
	forward := fit.NewModel(b, nil, nil, func(s *fit.Scope) []*Node { return graph(s.Inputs) })
	defer forward.Close()
	return must(forward.Apply(inputs...))
}

func TestAutocorrelationAndTopKMatchTheOracle(t *testing.T) {
	c, want := oracleCircles(t)
	testkit.Close(t, "TF-IDF", c.profiles.Dense().Values, want.Flat("tfidf"), 1e-6)
	for i, top := range want.Rows("top_k") {
		for k, got := range must(c.TopK(c.IDs[i])) {
			j := int(top[k])
			if got.ID != c.IDs[j] {
				t.Errorf("circle %d has %s in place %d, want %d", i, got.ID, k, j)
			}
			testkit.Close(t, "S and D", []float64{got.S, max(got.Km, leastKm)}, []float64{want.Rows("s")[i][j], want.Rows("distance_km")[i][j]}, 1e-6)
		}
	}
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		s := call(b, func(in []*Node) []*Node { return []*Node{autocorrelation(in[0], in[1])} }, fit.Tensor(c.profiles.Dense()), fit.Tensor(c.positions()))[0]
		for i := range s.Rows {
			s.Row(i)[i] = 0 // Eq. 19 skips it
		}
		testkit.Close(t, "S", s.Values, want.Flat("s"), testkit.Float32)
	})
}

// writtenOut returns the adjacency with self-loops and its normalised form, with circle-major nodes.
func writtenOut(b compute.Backend, batches *batcher, circles []int, nodes matrix.Dense) []matrix.Dense {
	inputs := append(batches.tensors(circles), fit.Tensor(padded(nodes, batches.rows*batches.present.Cols)))
	return call(b, func(in []*Node) []*Node {
		edges, x := edgesOf(in), in[graphInputs]
		identity := DiagonalWithValue(ScalarOne(x.Graph(), x.DType()), x.Shape().Dim(0))
		adjacency := edges.adjacency(x)
		return []*Node{adjacency.Propagate(identity), adjacency.normalised().Propagate(identity)}
	}, inputs...)
}

func TestEdgeWeightsMatchTheOracle(t *testing.T) {
	c, _ := oracleCircles(t)
	const n, m = 6, 3
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		testkit.Oracle(t, "graph", func(t *testing.T, in, want testkit.Fields) {
			features, there := in.Dense("features"), in.Flat("present")
			width := features.Cols / n
			features.Rows, features.Cols = m*n, width
			ours := func(node int) int { return node%n*m + node/n }
			nodes, present := matrix.NewDense(m*n, width), matrix.NewDense(n, m)
			for node := range m * n {
				copy(nodes.Row(ours(node)), features.Row(node))
				if present.Values[ours(node)] = float32(there[node]); there[node] == 0 {
					clear(features.Row(node))
				}
			}
			out := writtenOut(b, newBatcher(c, present, 1, 1, 0), lists.Indices(n), nodes)
			var adjacency, normalised []float32
			for i := range m * n {
				out[0].Row(ours(i))[ours(i)] -= float32(there[i])
				out[1].Row(ours(i))[ours(i)] += float32(1 - there[i]) // a missing node's loop carries only zeros
				for j := range m * n {
					adjacency, normalised = append(adjacency, out[0].Row(ours(i))[ours(j)]), append(normalised, out[1].Row(ours(i))[ours(j)])
				}
			}
			testkit.Close(t, "adjacency", adjacency, want.Flat("adjacency"), testkit.Float32)
			testkit.Close(t, "normalised", normalised, want.Flat("normalised"), testkit.Float32)
			for first := 0; first < m*n; first += n {
				rows := lists.Indices(first + n)[first:]
				testkit.Close(t, "Eq. 16", must(c.Graph(features.Take(rows))).Dense().Values, want.Dense("adjacency").Take(rows).Columns(first, first+n).Values, 1e-5)
			}
		})
	})
}

func TestLayersMatchTheOracle(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		testkit.Oracle(t, "gcnii", func(t *testing.T, in, want testkit.Fields) {
			network := smgcn{Alpha: in.Number("alpha"), Eta: in.Number("eta"), Sigmoid: in["activation"] == "sigmoid"}
			h, weights, first := "h0", "weights", 1
			if in["w"] != nil {
				h, weights, first = "h", "w", int(in.Number("layer"))
			}
			got := call(b, func(x []*Node) []*Node {
				g, n, width := x[0].Graph(), x[0].Shape().Dim(0), x[1].Shape().Dim(1)
				p := Reshape(x[0], 1, n, n)
				all := Reshape(Const(g, []int32{0, 1, 2, 3, 4}), 1, n, 1)
				propagate := network.propagation(Edges{Blocks{Factors: MulScalar(p, 0.25)}, Blocks{MulScalar(p, 0.75), all, all}})
				stack, h := Reshape(x[3], -1, width, width), x[2]
				for k := range stack.Shape().Dim(0) {
					h = network.layer(first+k, Add(propagate(h), MulScalar(x[1], network.Alpha)), Squeeze(Slice(stack, AxisElem(k)), 0))
				}
				return []*Node{h}
			}, fit.Tensor(in.Dense("p")), fit.Tensor(in.Dense("h0")), fit.Tensor(in.Dense(h)), fit.Tensor(in.Dense(weights)))
			testkit.Close(t, "out", got[0].Values, want.Flat("out"), testkit.Float32)
		})
	})
}

func TestObjectiveMatchesTheOracleWhateverThePadding(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		testkit.OracleLoss(t, b, "eq19", []string{"e", "e_t", "e_v", "e_p"}, func(in testkit.Fields, x []*Node) *Node {
			g, n := x[0].Graph(), x[0].Shape().Dim(0)
			pad := func(x *Node) *Node { return Concatenate([]*Node{x, Slice(x, AxisRange(0, 2))}, 0) }
			constant := func(m matrix.Dense) *Node { return ConstTensor(g, fit.Tensor(padded(m, n+2))) }
			counted := matrix.NewDense(n, 1)
			for i := range n {
				counted.Values[i] = 1
			}
			nodes, present := pad(Stack(x[1:], 1)), constant(matrix.Beside(counted, counted, counted))
			first := reconstruction(pad(x[0]), constant(widened(in.Dense("s"), n+2)), constant(counted))
			return Add(first, MulScalar(alignment(nodes, present, constant(counted)), in.Number("weight")))
		})
	})
}
