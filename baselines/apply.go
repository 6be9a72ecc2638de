package baselines

import (
	"cmp"
	"context"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/matrix"
)

// apply runs a model on each batch of inputs, with its trained weights and with its first ones.
func (r *run) apply(ctx context.Context, p fit.Problem, result fit.Result, batches [][]*tensors.Tensor, forward func(*fit.Scope) *Node) (vectors, error) {
	b, err := r.backend.Start(ctx)
	if err != nil {
		return vectors{}, err
	}
	var outputs [2][]matrix.Dense
	for k, weights := range []map[string]matrix.Dense{result.Weights, p.Weights} {
		model := fit.NewModel(b, weights, p.Fixed, func(s *fit.Scope) []*Node { return []*Node{forward(s)} })
		defer model.Close()
		for _, inputs := range batches {
			out, err := model.Apply(inputs...)
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return vectors{}, err
			}
			outputs[k] = append(outputs[k], out[0])
		}
	}
	return vectors{stacked(outputs[0]...), stacked(outputs[1]...)}, nil
}
