package m3g

import (
	"context"

	"github.com/cityvec/cityvec/embedding"
)

// ContinueFrom runs the paper recipe on all of a multigraph's layers, beginning at the given vectors.
func ContinueFrom(ctx context.Context, start *embedding.Embedding, graph *Multigraph, opts ...Option) (*embedding.Embedding, error) {
	t, err := newTraining(ctx, graph, append([]Option{Paper()}, opts...))
	if err != nil {
		return nil, err
	}
	t.Start, t.HasStart = start, start != nil
	return t.train(ctx)
}
