package baselines

import (
	"context"
	"math/rand/v2"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/matrix"
)

// Node2Vec is the method of Grover and Leskovec: LINE's second-order loss on the pairs that lie within
// a window on biased random walks, the nearer counting more. An epoch is one walk from each node,
// of which there are 10, while the rate falls from 0.025. [Walks] and [Bias] shape the walks.
func Node2Vec(opts ...Option) embedding.Method {
	return method{name: "node2vec", options: opts, reads: []string{"Edges", "Negatives", "Walks", "Bias"}, train: func(r *run, ctx context.Context) (vectors, error) {
		return r.onGraphs(ctx, r.node2vec)
	}}
}

func (r *run) node2vec(ctx context.Context, g network) (vectors, error) {
	starts, w := filledRows(g.edges), walker{newRowDraws(g.edges), r.P, r.Q}
	r.random("starts on "+g.name).Shuffle(len(starts), func(i, j int) { starts[i], starts[j] = starts[j], starts[i] })
	walk := func(rng *rand.Rand, group int, anchors, contexts []int32) {
		w.walk(rng, int32(starts[group%len(starts)]), anchors)
		copy(contexts, anchors)
	}
	// Negatives follow how often walks visit a node, which in a graph of many parts is not its degree.
	visits, rng, nodes := make([]float64, g.edges.Rows), r.random("visits on "+g.name), make([]int32, r.WalkLength)
	for group := 0; group < len(starts) && ctx.Err() == nil; group++ {
		walk(rng, group, nodes, nil)
		for _, node := range nodes {
			visits[node]++
		}
	}
	if err := ctx.Err(); err != nil {
		return vectors{}, err
	}
	return r.skipGram(ctx, "walks on "+g.name, skipGram{
		pattern: window(r.WalkLength, r.Window), shared: 80, negatives: r.Negatives, noise: visits,
		epochs: option.Or(r.Epochs, 10), groups: len(starts), rate: option.Or(r.Rate, skipGramRate), draw: walk,
	}, r.width)
}

// window pairs the positions of a sequence that are at most reach apart. A pair's weight is the chance that
// word2vec, which the authors' node2vec calls and which shrinks each window at random, would take it.
func window(length, reach int) matrix.Dense {
	pattern := matrix.NewDense(length, length)
	for i := range length {
		for j := max(0, i-reach); j < min(length, i+reach+1); j++ {
			if j != i {
				pattern.Row(i)[j] = float32(reach+1-max(i-j, j-i)) / float32(reach)
			}
		}
	}
	return pattern
}

type walker struct {
	edges rowDraws
	p, q  float64
}

func (w walker) walk(rng *rand.Rand, start int32, nodes []int32) {
	nodes[0], nodes[1] = start, w.edges.from(rng, start)
	for k := 2; k < len(nodes); k++ {
		nodes[k] = w.next(rng, nodes[k-2], nodes[k-1])
	}
}

// next draws by weight and rejects by bias, which needs no table for each pair of edges.
func (w walker) next(rng *rand.Rand, previous, current int32) int32 {
	for {
		node, bias := w.edges.from(rng, current), 1.0
		switch {
		case w.p == 1 && w.q == 1:
			return node
		case node == previous:
			bias = 1 / w.p
		case w.edges.At(int(previous), int(node)) == 0:
			bias = 1 / w.q
		}
		if rng.Float64()*max(1, 1/w.p, 1/w.q) < bias {
			return node
		}
	}
}
