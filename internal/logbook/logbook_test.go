package logbook_test

import (
	"context"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/logbook"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/progress"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestABorrowedPartReportsAsTheBorrower(t *testing.T) {
	var events []string
	ctx := progress.WithHook(t.Context(), func(e progress.Event) { events = append(events, e.Task+e.Note) })
	on := backend.Choice{Name: backend.Go}
	outer, inner := logbook.New("Outer", on, embedding.Provenance{Method: "outer"}), logbook.New("Inner", on, embedding.Provenance{Method: "inner"})
	part := func(ctx context.Context) (*embedding.Embedding, error) {
		inner.Note(ctx, "%d left out", 2)
		inner.Note(ctx, "2 left out")
		result, err := inner.Train(ctx, "stage", "", fit.Problem{
			Epochs: 1, Steps: 1, Rate: fit.Constant(0.1), Weights: map[string]matrix.Dense{"w": matrix.NewDense(1, 2)},
			Loss: func(s *fit.Scope) *graph.Node { return graph.ReduceAllSum(s.Weights["w"]) },
		})
		start := &embedding.Embedding{IDs: []string{"a"}, Dense: matrix.NewDense(1, 2)}
		return &embedding.Embedding{IDs: start.IDs, Level: datasets.Region, Dense: result.Weights["w"], Variants: map[string]*embedding.Embedding{embedding.Untrained: start}}, err
	}
	e, err := outer.Sign(ctx, func(ctx context.Context) (*embedding.Embedding, error) {
		return outer.Borrow(ctx, func(ctx context.Context) (*embedding.Embedding, error) { return inner.Sign(ctx, part) })
	})
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"2 left out", "Outer stage", "Outer stage"}; !slices.Equal(events, want) {
		t.Errorf("reported %q, want %q", events, want)
	}
	if p := e.Provenance; p.Method != "outer" || p.Backend != backend.Go || !slices.Equal(p.Notes, []string{"2 left out"}) || len(e.Losses) != 1 {
		t.Errorf("got %+v and the curves %v", p, e.Losses)
	}
	if e.Variants[embedding.Untrained].Provenance.Backend != backend.Go {
		t.Error("the variant has no provenance")
	}
}
