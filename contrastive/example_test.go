package contrastive_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/matrix"
)

// show evaluates a graph, as training would, and prints its value.
func show(build func(g *Graph) *Node) {
	device, err := compute.NewWithConfig("go")
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", MustNewExec(device, build).MustCall1().Value())
}

func ExampleNorm() {
	show(func(g *Graph) *Node { return contrastive.Norm(Const(g, [][]float32{{3, 4}, {0, 0}})) })
	// Output: [5.00 0.00]
}

func ExampleDistance() {
	show(func(g *Graph) *Node {
		return contrastive.Distance(Const(g, [][]float32{{4, 5}}), Const(g, [][]float32{{1, 1}}))
	})
	// Output: [5.00]
}

func ExampleUnit() {
	show(func(g *Graph) *Node { return contrastive.Unit(Const(g, [][]float32{{3, 4}})) })
	// Output: [[0.60 0.80]]
}

func ExampleProducts() {
	show(func(g *Graph) *Node {
		return contrastive.Products(Const(g, [][]float32{{3, 4}}), Const(g, [][]float32{{2, 0}, {0, 2}}))
	})
	// Output: [[6.00 8.00]]
}

func ExampleCosines() {
	show(func(g *Graph) *Node {
		return contrastive.Cosines(Const(g, [][]float32{{3, 4}}), Const(g, [][]float32{{2, 0}, {0, 2}}))
	})
	// Output: [[0.60 0.80]]
}

func ExampleLogSumExp() {
	show(func(g *Graph) *Node { return contrastive.LogSumExp(Const(g, [][]float32{{1000, 1000}})) })
	// Output: [1000.69]
}

// The negative is 2 farther than the positive, which is 3 short of the margin.
func ExampleTriplet() {
	show(func(g *Graph) *Node {
		anchor, positive, negative := Const(g, [][]float32{{0, 0}}), Const(g, [][]float32{{1, 0}}), Const(g, [][]float32{{0, 3}})
		return contrastive.Triplet(anchor, positive, negative, 5)
	})
	// Output: 3.00
}

// Each row has a cosine of 1 with its partner and 0 with the other row, so the loss is ln(1 + 1/e).
func ExampleInfoNCE() {
	show(func(g *Graph) *Node {
		views := Const(g, [][]float32{{1, 0}, {0, 1}})
		return contrastive.InfoNCE(views, views, 1)
	})
	// Output: 0.31
}

// Each row has one like it and two unlike it, so the loss is ln(1 + 2/e).
func ExampleSupCon() {
	show(func(g *Graph) *Node {
		reviews, stars := Const(g, [][]float32{{1, 0}, {2, 0}, {0, 1}, {0, 3}}), Const(g, []int32{5, 5, 1, 1})
		return contrastive.SupCon(reviews, stars, 1)
	})
	// Output: 0.55
}

func ExampleEdgeSampler() {
	edges := matrix.NewSparse(3, 3, []matrix.Entry{{Row: 0, Col: 2, Value: 1}})
	fmt.Println(contrastive.EdgeSampler(edges).Draw(0, 2))
	// Output: {[0 0] [2 2] [1 1]} <nil>
}

// The first region holds every word, so it has no negative and is never an anchor.
func ExampleBagSampler() {
	bags := matrix.NewSparse(2, 2, []matrix.Entry{{Row: 0, Col: 0, Value: 1}, {Row: 0, Col: 1, Value: 2}, {Row: 1, Col: 1, Value: 4}})
	sampler := contrastive.BagSampler(bags, nil)
	fmt.Println(sampler.Anchors(), sampler.Idle(), sampler.Err())
	// Output: [1] [] <nil>
}

// A training loop of your own can draw its triplets on the device.
func ExampleSampler_Sample() {
	sampler := contrastive.EdgeSampler(matrix.NewSparse(3, 3, []matrix.Entry{{Row: 0, Col: 2, Value: 1}}))
	show(func(g *Graph) *Node {
		vectors := Const(g, [][]float32{{0}, {1}, {5}})
		a, c, n := sampler.Sample(ConstTensor(g, sampler.Table()), Const(g, uint64(7)), 2)
		return contrastive.Hinges(Gather(vectors, a), Gather(vectors, c), Gather(vectors, n), 2)
	})
	// Output: [6.00 6.00]
}

func ExampleNewWeighted() {
	weighted, rng := contrastive.NewWeighted([]float32{1, 0, 4}), rand.New(rand.NewPCG(1, 2))
	var shares [3]float64
	for range 10_000 {
		shares[weighted.Draw(rng)] += 1e-4
	}
	fmt.Printf("%.1f\n", shares)
	// Output: [0.2 0.0 0.8]
}
