package contrastive

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/matrix"
)

// Tables are the vectors that Train learns.
type Tables struct {
	Anchors  matrix.Dense // one for each row of the sampler's matrix
	Contexts matrix.Dense // one for each column
	Losses   []float64    // the mean of each epoch
}

// Option changes one setting of Train.
type Option func(*training)

type training struct {
	seed                 uint64
	width, epochs, batch int
	rate                 float64
	oneTable             bool
}

// Seed fixes all that is random. The default is 0.
func Seed(seed uint64) Option { return func(t *training) { t.seed = seed } }

// Width sets the number of values per vector: 64.
func Width(n int) Option { return func(t *training) { t.width = n } }

// Epochs sets the length of training: 10. An epoch draws 100 triplets per anchor.
func Epochs(n int) Option { return func(t *training) { t.epochs = n } }

// Batch sets the number of triplets in a step: 512.
func Batch(n int) Option { return func(t *training) { t.batch = n } }

// Rate sets Adam's learning rate: 0.01.
func Rate(rate float64) Option { return func(t *training) { t.rate = rate } }

// OneTable gives anchors and contexts the same vectors. The sampler's matrix must be square.
func OneTable() Option { return func(t *training) { t.oneTable = true } }

// Train learns a table of vectors from a sampler's triplets. The loss maps three batch × width
// matrices to one number. A row that is never drawn keeps its random start.
//
// The result is not stored. Call Train inside an embedding.MethodFunc, which stores it under a
// version and lets eval compare it with other methods.
func Train(ctx context.Context, sampler *Sampler, loss func(anchor, context, negative *Node) *Node, opts ...Option) (Tables, error) {
	t := training{width: 64, epochs: 10, batch: 512, rate: 0.01}
	option.Apply(&t, opts)
	if err := t.check(sampler); err != nil {
		return Tables{}, err
	}
	if loss == nil {
		return Tables{}, errors.New("there is no loss to train with")
	}
	b, err := backend.Choose(backend.Steps).Start(ctx)
	if err != nil {
		return Tables{}, err
	}
	offset := sampler.rows // where the contexts begin
	if t.oneTable {
		offset = 0
	}
	p := t.problem(sampler, offset)
	p.Loss = func(s *fit.Scope) *Node { return loss(s.Rows[0], s.Rows[1], s.Rows[2]) }
	result, err := fit.Run(ctx, b, p)
	if err != nil {
		return Tables{}, err
	}
	return Tables{result.Table.Span(0, sampler.rows), result.Table.Span(offset, result.Table.Rows), result.Losses}, nil
}

func (t training) check(sampler *Sampler) error {
	if err := sampler.check(); err != nil {
		return err
	}
	if t.oneTable && sampler.columns != sampler.rows {
		return fmt.Errorf("one table cannot serve %d rows and %d columns; leave out OneTable", sampler.rows, sampler.columns)
	}
	return cmp.Or(
		option.Within("the width", t.width, 1, 2048),
		option.Within("the batch", t.batch, 1, 1<<16),
		option.Within("the number of epochs", t.epochs, 0, 100_000),
		option.Within("the rate", t.rate, 1e-12, 1e6),
	)
}

func (t training) problem(sampler *Sampler, offset int) fit.Problem {
	const perAnchor, startDeviation = 100, 0.1
	return fit.Problem{
		Task: "contrastive training", Seed: t.seed, Rate: fit.Constant(t.rate),
		Epochs: t.epochs, Steps: max(1, perAnchor*len(sampler.anchors)/t.batch), Together: 1 << 23 / (t.batch * t.width),
		Table:    fit.Normal(fit.Random(t.seed, "table"), offset+sampler.columns, t.width, startDeviation),
		Triplets: &fit.Triplets{Sampler: sampler, Size: t.batch, Offset: offset},
	}
}
