package m3g

import (
	"context"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/matrix"
)

// preparedStage is a stage of triplets that compiles while those before it train.
type preparedStage struct {
	run     func(*stages) error
	release func()
}

var skipped = preparedStage{func(*stages) error { return nil }, func() {}}

// trainer trains anchors and contexts, and returns them as one table.
type trainer func(anchors, contexts matrix.Dense) (matrix.Dense, error)

func (t *training) prepare(ctx context.Context, name string, problem fit.Problem, run func(*stages, trainer) error) (preparedStage, error) {
	device, err := t.backend.Start(ctx)
	if err != nil {
		return skipped, err
	}
	release := problem.Prepare(device)
	train := func(anchors, contexts matrix.Dense) (matrix.Dense, error) {
		problem.Table.Values = slices.Concat(anchors.Values, contexts.Values)
		result, err := t.run(ctx, name, problem)
		return result.Table, err
	}
	return preparedStage{func(state *stages) error { return run(state, train) }, release}, nil
}

// triplets is a problem of so many triplets an epoch, on a table of the regions and then of so many
// contexts. Without contexts, the regions play both parts.
func (t *training) triplets(schedule Schedule, count int, sampler *contrastive.Sampler, contextRows int) fit.Problem {
	problem, regions := schedule.problem(count), len(t.graph.IDs)
	problem.Table = matrix.Dense{Rows: regions + contextRows, Cols: t.zWidth()}
	problem.Triplets = &fit.Triplets{Sampler: sampler, Size: schedule.Batch}
	if contextRows > 0 {
		problem.Triplets.Offset = regions
	}
	problem.Hinges = func(rows []*graph.Node) *graph.Node {
		return contrastive.Hinges(rows[0], rows[1], rows[2], schedule.Margin)
	}
	return problem
}

// problem is the part that all stages share: a schedule, and an epoch of so many triplets.
func (s Schedule) problem(triplets int) fit.Problem {
	return fit.Problem{
		Epochs: s.Epochs, Steps: max(1, triplets/s.Batch), Rate: fit.Stepped(s.Rate, 0.7, s.DecayEvery),
		Together: 1 << 17 / s.Batch,
	}
}
