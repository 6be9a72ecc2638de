package m3g

import (
	"context"
	"fmt"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/matrix"
)

// edgeStage is stage 3 (Eq. 4): triplet(z_a, z_c, z_n), with equally many from each edge layer.
// Contexts and negatives have a table of their own, which lets direction matter.
func (t *training) edgeStage(ctx context.Context) (preparedStage, error) {
	var layers []matrix.Sparse
	for _, layer := range t.graph.Edges {
		layers = append(layers, t.graph.contexts(layer, t.Sampling))
	}
	sampler := contrastive.EdgeSampler(layers...)
	if err := sampler.Err(); err != nil {
		return skipped, fmt.Errorf("the edges of %s cannot be sampled: %w", t.graph.City, err)
	}
	for _, k := range sampler.Idle() {
		t.note(ctx, "layer %s was left out: no region has both a context and a negative in it", t.graph.Edges[k].Name)
	}
	if len(sampler.Anchors()) == 0 {
		return skipped, nil
	}
	schedule, n := t.EdgeStage.or(edgeSchedule), len(t.graph.IDs)
	schedule.Epochs = t.epochs(schedule.Epochs)
	contextRows := n
	if t.OneTable {
		contextRows = 0
	}
	problem := t.triplets(schedule, t.Triplets*len(sampler.Anchors()), sampler, contextRows)
	if t.loss != nil {
		problem.Hinges, problem.Loss = nil, func(s *fit.Scope) *graph.Node { return t.loss(s.Rows[0], s.Rows[1], s.Rows[2]) }
	}
	return t.prepare(ctx, "edges", problem, func(state *stages, train trainer) error {
		table, err := train(state.Z, state.Z.Span(0, contextRows))
		if err != nil {
			return err
		}
		state.markTrained(sampler.Anchors())
		if state.Z = table; !t.OneTable {
			state.Z = matrix.Beside(table.Span(0, n), table.Span(n, 2*n))
		}
		return nil
	})
}
