package contrastive_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/matrix"
)

// A method of one's own: neighbours by distance, with a soft margin in place of the triplet's hinge.
func ExampleTrain() {
	softMargin := func(anchor, context, negative *Node) *Node {
		return ReduceAllMean(Softplus(Sub(contrastive.Distance(anchor, context), contrastive.Distance(anchor, negative))))
	}
	method := embedding.MethodFunc("soft margin", "1", func(ctx context.Context, city *datasets.City, seed uint64) (*embedding.Embedding, error) {
		graph, err := m3g.BuildMultigraph(city)
		if err != nil {
			return nil, err
		}
		nearest, err := graph.Contexts(m3g.Dist)
		if err != nil {
			return nil, err
		}
		tables, err := contrastive.Train(ctx, contrastive.EdgeSampler(nearest), softMargin, contrastive.Seed(seed), contrastive.Width(16))
		if err != nil {
			return nil, err
		}
		fmt.Println("the loss halved:", tables.Losses[9] < tables.Losses[0]/2)
		return embedding.New(datasets.Region, graph.IDs, tables.Anchors)
	})
	fmt.Println(method.Embed(context.Background(), datasets.Demo(1, 60), 1))
	// Output:
	// the loss halved: true
	// soft margin: 60 regions × 16, demo (synthetic data)
	//   version 1 of the method <nil>
}

// One table makes each node of a graph both an anchor and a context.
func ExampleOneTable() {
	path := matrix.NewSparse(4, 4, []matrix.Entry{{Row: 0, Col: 1, Value: 1}, {Row: 1, Col: 2, Value: 1}, {Row: 2, Col: 3, Value: 1}})
	tables, err := contrastive.Train(context.Background(), contrastive.EdgeSampler(path), hinge,
		contrastive.OneTable(), contrastive.Epochs(3), contrastive.Batch(32), contrastive.Rate(0.05))
	fmt.Println(slices.Equal(tables.Anchors.Values, tables.Contexts.Values), len(tables.Losses), err)
	// Output: true 3 <nil>
}

func hinge(anchor, context, negative *Node) *Node {
	return contrastive.Triplet(anchor, context, negative, 1)
}

// threeBags has row i hold only column i+1, of 5.
var threeBags = matrix.NewSparse(3, 5, []matrix.Entry{{Row: 0, Col: 1, Value: 1}, {Row: 1, Col: 2, Value: 1}, {Row: 2, Col: 3, Value: 1}})

func TestTrainPutsEachAnchorNearestToItsContext(t *testing.T) {
	for _, weights := range [][]float64{nil, {1, 2, 3, 4, 5}} {
		tables, err := contrastive.Train(t.Context(), contrastive.BagSampler(threeBags, weights), hinge, contrastive.Width(4), contrastive.Batch(16))
		if err != nil || tables.Anchors.Rows != 3 || tables.Contexts.Rows != 5 {
			t.Fatalf("%d anchors and %d contexts: %v", tables.Anchors.Rows, tables.Contexts.Rows, err)
		}
		for i := range 3 {
			squares := make([]float32, 5)
			for k, v := range tables.Contexts.Values {
				squares[k/4] += (v - tables.Anchors.Row(i)[k%4]) * (v - tables.Anchors.Row(i)[k%4])
			}
			if slices.Min(squares) != squares[i+1] {
				t.Errorf("anchor %d has the squared distances %v", i, squares)
			}
		}
	}
}

func TestTrainNamesWhatIsWrong(t *testing.T) {
	train := func(bags matrix.Sparse, loss func(a, c, n *Node) *Node, opts ...contrastive.Option) error {
		_, err := contrastive.Train(t.Context(), contrastive.BagSampler(bags, nil), loss, opts...)
		return err
	}
	sample := func(sampler *contrastive.Sampler) error {
		_, err := contrastive.Train(t.Context(), sampler, hinge)
		return err
	}
	for cause, err := range map[string]error{
		"must be square":     sample(contrastive.EdgeSampler(threeBags)),
		"have 6 weights":     sample(contrastive.BagSampler(threeBags, []float64{1, 1, 1, 1, 1, 1})),
		"have 5 weights":     sample(contrastive.BagSampler(threeBags, []float64{1, 1, 1, 1, -1})),
		"the weight -2":      train(matrix.NewSparse(1, 2, []matrix.Entry{{Value: -2}}), hinge),
		"no triplets":        train(matrix.NewSparse(3, 3, nil), hinge),
		"no loss":            train(threeBags, nil),
		"width is 0":         train(threeBags, hinge, contrastive.Width(0)),
		"rate":               train(threeBags, hinge, contrastive.Rate(-1)),
		"leave out OneTable": train(threeBags, hinge, contrastive.OneTable()),
		"one number":         train(threeBags, func(a, _, _ *Node) *Node { return a }),
	} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error about %s", err, cause)
		}
	}
}
