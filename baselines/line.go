package baselines

import (
	"context"
	"math/rand/v2"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/matrix"
)

// LINE is the method of Tang and others. It draws edges in proportion to their weights, and learns
// one half of each vector from first-order proximity and the other from second-order; each half has
// length 1. An epoch is one draw per edge, of which there are 100, while the rate falls from 0.025.
func LINE(opts ...Option) embedding.Method {
	return method{name: "LINE", options: opts, reads: []string{"Edges", "Negatives"}, train: func(r *run, ctx context.Context) (vectors, error) {
		return r.onGraphs(ctx, r.line)
	}}
}

func (r *run) line(ctx context.Context, g network) (vectors, error) {
	// Drawing a source by its degree, then targets by their weights, draws each edge by its weight.
	const sources, targetsEach = 16, 8
	edges, pairs := newRowDraws(g.edges), sources*targetsEach
	byDegree := edges.rows()
	model := skipGram{
		pattern: matrix.NewDense(sources, pairs), shared: sources, negatives: r.Negatives, noise: g.edges.RowSums(),
		epochs: option.Or(r.Epochs, 100), groups: (len(g.edges.Values)/2 + pairs - 1) / pairs, rate: option.Or(r.Rate, skipGramRate),
		draw: func(rng *rand.Rand, _ int, anchors, contexts []int32) {
			for a := range anchors {
				anchors[a] = byDegree.Draw(rng)
			}
			for c := range contexts {
				contexts[c] = edges.from(rng, anchors[c/targetsEach])
			}
		},
	}
	for c := range pairs {
		model.pattern.Row(c / targetsEach)[c] = 1
	}
	var trained, untrained []matrix.Dense
	for k, order := range []string{"first order on ", "second order on "} {
		model.oneTable = k == 0
		half, err := r.skipGram(ctx, order+g.name, model, (r.width+k)/2)
		if err != nil {
			return vectors{}, err
		}
		trained, untrained = append(trained, linalg.UnitRows(half.trained)), append(untrained, linalg.UnitRows(half.untrained))
	}
	return vectors{matrix.Beside(trained...), matrix.Beside(untrained...)}, nil
}

// skipGram trains a model and returns u.
func (r *run) skipGram(ctx context.Context, stage string, model skipGram, width int) (vectors, error) {
	p, nodes := model.problem(r.random(stage), width), len(model.noise)
	result, err := r.book.Train(ctx, stage, r.key, p)
	if err != nil {
		return vectors{}, err
	}
	return vectors{result.Table.Span(0, nodes).Clone(), p.Table.Span(0, nodes).Clone()}, nil
}
