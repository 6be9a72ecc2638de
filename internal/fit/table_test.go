package fit_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/progress"
)

// ring trains triplets on a ring of nodes, in batches that fill no whole number of blocks.
func ring(nodes int) fit.Problem {
	var edges []matrix.Entry
	for i := range int32(nodes) {
		edges = append(edges, matrix.Entry{Row: i, Col: (i + 1) % int32(nodes), Value: 1})
	}
	return fit.Problem{
		Task: "ring", Epochs: 4, Steps: 30, Together: 16, Rate: fit.Stepped(0.02, 0.7, 2),
		Table:    fit.Normal(fit.Random(1, "start"), 2*nodes, 5, 0.3),
		Triplets: &fit.Triplets{Sampler: contrastive.EdgeSampler(matrix.NewSparse(nodes, nodes, edges)), Size: 150, Offset: nodes},
		Hinges:   func(rows []*Node) *Node { return contrastive.Hinges(rows[0], rows[1], rows[2], 0.5) },
	}
}

func run(t *testing.T, b compute.Backend, p fit.Problem) fit.Result {
	t.Helper()
	result, err := fit.Run(t.Context(), b, p)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSkippingMetMarginsChangesNothing(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		p := ring(60)
		got := run(t, b, p)
		p.Hinges, p.Loss = nil, func(s *fit.Scope) *Node { return contrastive.Triplet(s.Rows[0], s.Rows[1], s.Rows[2], 0.5) }
		want := run(t, b, p)
		if want.Losses[3] > want.Losses[0]/5 {
			t.Fatalf("the losses %v leave few triplets to skip", want.Losses)
		}
		testkit.Close(t, "table", got.Table.Values, want.Table.Values, 1e-3)
		testkit.Close(t, "losses", got.Losses, want.Losses, 1e-4)

		// A backend that is not known to be a CPU takes whole batches, as a GPU does.
		other, err := compute.NewWithConfig("go")
		if err != nil {
			t.Fatal(err)
		}
		testkit.Close(t, "table from whole batches", run(t, other, ring(60)).Table.Values, want.Table.Values, 1e-3)
	})
}

func TestPreparedTripletsResumeToTheSameResult(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		p := ring(60)
		p.Seed = 4
		want, start := run(t, b, p), p.Table.Values
		p.Seed, p.Table.Values = 0, nil
		defer p.Prepare(b)()
		p.Seed, p.Table.Values, p.Checkpoint = 4, start, "ring"
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		_, err := fit.Run(progress.WithHook(ctx, func(e progress.Event) {
			if e.Done == 2 {
				interrupt()
			}
		}), b, p)
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("an interrupted run returned %v", err)
		}
		testkit.Close(t, "table", run(t, b, p).Table.Values, want.Table.Values, 0)
	})
}

// Rows wait hundreds of steps between gradients here, and so across many calls.
func TestSeldomReadRowsMatchTheTextbook(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		p := pulls(64)
		p.Epochs, p.Steps, p.Table = 3, 700, fit.Normal(fit.Random(2, "start"), 1500, 3, 1)
		draw := p.Draw
		p.Draw = func(rng *rand.Rand, epoch, step int) fit.Batch {
			batch := draw(rng, epoch, step)
			batch.Rows[0] = []int32{rng.Int32N(1500), rng.Int32N(1500), rng.Int32N(1500)}
			return batch
		}
		batches := record(&p)
		got := run(t, b, p)
		testkit.Close(t, "table and bias", slices.Concat(got.Table.Values, got.Weights["bias"].Values), textbook(p, batches), 1e-4)
	})
}
