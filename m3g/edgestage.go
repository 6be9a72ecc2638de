package m3g

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/matrix"
)

// edgeStage is stage 3 (Eq. 4): triplet(z_a, z_c, z_n), with equally many from each edge layer.
// Contexts and negatives have a table of their own, which lets direction matter.
func (t *training) edgeStage(ctx context.Context, state *stages) error {
	if len(t.graph.Edges) == 0 {
		return nil
	}
	var samplers []*contrastive.Sampler
	anchors := 0
	for _, layer := range t.graph.Edges {
		sampler := contrastive.EdgeSampler(t.graph.contexts(layer, t.Sampling))
		if len(sampler.Anchors()) == 0 {
			t.note(ctx, "layer %s was left out: no region has both a context and a negative in it", layer.Name)
			continue
		}
		samplers, anchors = append(samplers, sampler), anchors+len(sampler.Anchors())
		state.markTrained(sampler.Anchors())
	}
	if !slices.Contains(state.Trained, true) {
		return fmt.Errorf("%s gives no triplets: no region has both a context and a negative", t.graph.City)
	}
	if len(samplers) == 0 {
		return nil
	}
	schedule := t.EdgeStage.or(edgeSchedule)
	schedule.Epochs = t.epochs(schedule.Epochs)
	problem := schedule.problem(t.Triplets * anchors)
	n := state.Z.Rows
	if t.OneTable {
		triplets(&problem, schedule, samplers, state.Z, matrix.Dense{})
	} else {
		triplets(&problem, schedule, samplers, state.Z, state.Z)
	}
	if t.loss != nil {
		problem.Loss = func(s *fit.Scope) *graph.Node { return t.loss(s.Rows[0], s.Rows[1], s.Rows[2]) }
	}
	result, err := t.run(ctx, "edges", problem)
	if err != nil {
		return err
	}
	if state.Z = result.Table; !t.OneTable {
		state.Z = matrix.Beside(result.Table.Span(0, n), result.Table.Span(n, 2*n))
	}
	return nil
}

// triplets makes the problem train anchors and contexts as one table, on triplets taken from the
// samplers in turn. Without contexts, the anchors play both parts.
func triplets(problem *fit.Problem, schedule Schedule, samplers []*contrastive.Sampler, anchors, contexts matrix.Dense) {
	offset, size := int32(min(contexts.Rows, 1)*anchors.Rows), schedule.Batch
	problem.Table = matrix.Dense{Rows: anchors.Rows + contexts.Rows, Cols: anchors.Cols, Values: slices.Concat(anchors.Values, contexts.Values)}
	problem.Draw = func(rng *rand.Rand, _, step int) fit.Batch {
		rows := make([]int32, 3*size)
		for k := range size {
			a, c, n := samplers[(step*size+k)%len(samplers)].Draw(rng)
			rows[k], rows[size+k], rows[2*size+k] = a, offset+c, offset+n
		}
		return fit.Batch{Rows: [][]int32{rows[:size], rows[size : 2*size], rows[2*size:]}}
	}
	problem.Loss = func(s *fit.Scope) *graph.Node {
		return contrastive.Triplet(s.Rows[0], s.Rows[1], s.Rows[2], schedule.Margin)
	}
}
