// Package logbook keeps the record of one run of a method: its provenance, its notes and the
// curves of its stages.
package logbook

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cityvec/cityvec"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/progress"
)

// Book is the record of a run. The zero value takes notes.
type Book struct {
	embedding.Provenance
	Losses []embedding.Curve

	title   string
	backend backend.Choice
}

// New begins a record. The title is the method's name in progress reports.
func New(title string, on backend.Choice, p embedding.Provenance) Book {
	p.Version, p.Backend = cityvec.Version, on.Name
	return Book{Provenance: p, title: title, backend: on}
}

// Recipe returns the name that provenance gives to a recipe.
func Recipe(paper bool) string {
	if paper {
		return "paper"
	}
	return "default"
}

// Note tells the user now, unless it has already, and keeps the message with the result.
func (b *Book) Note(ctx context.Context, format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(b.Notes, note) {
		b.Keep(note)
		progress.Report(ctx, progress.Event{Note: note})
	}
}

// Keep adds notes that the user has seen already, or need not see at once.
func (b *Book) Keep(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(b.Notes, note) {
			b.Notes = append(b.Notes, note)
		}
	}
}

// Train runs one stage and keeps its curve. A stage that was cut short resumes, if run names all
// that it depends on; run is empty otherwise.
func (b *Book) Train(ctx context.Context, stage string, run store.Key, p fit.Problem) (fit.Result, error) {
	device, err := b.backend.Start(ctx)
	if err != nil {
		return fit.Result{}, err
	}
	p.Task, p.Seed = b.shownTitle(ctx)+" "+stage, fit.Random(b.Seed, "batches of "+stage).Uint64()
	if run != "" {
		p.Checkpoint = store.NewKey("stage", run, stage)
	}
	result, err := fit.Run(ctx, device, p)
	b.KeepCurve(stage, result.Losses)
	return result, err
}

// KeepCurve adds the losses of a stage, if it took any steps.
func (b *Book) KeepCurve(stage string, losses []float64) {
	if len(losses) > 0 {
		b.Losses = append(b.Losses, embedding.Curve{Stage: stage, Losses: losses})
	}
}

type borrowerKey struct{}

// Borrow runs a part of another method under this one's title, and takes over its notes and curves.
func (b *Book) Borrow(ctx context.Context, part func(context.Context) (*embedding.Embedding, error)) (*embedding.Embedding, error) {
	e, err := part(context.WithValue(ctx, borrowerKey{}, b.title))
	if err != nil {
		return nil, err
	}
	b.Keep(e.Provenance.Notes...)
	b.Losses = append(b.Losses, e.Losses...)
	return e, nil
}

func (b *Book) shownTitle(ctx context.Context) string {
	if title, borrowed := ctx.Value(borrowerKey{}).(string); borrowed {
		return title
	}
	return b.title
}

// Sign runs a method, and gives the record to its result and to each variant of that. GoMLX's
// panics become errors.
func (b *Book) Sign(ctx context.Context, embed func(context.Context) (*embedding.Embedding, error)) (e *embedding.Embedding, err error) {
	defer backend.Recover(&err)
	if e, err = embed(ctx); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil { // work that was cut short leaves zeros
		return nil, err
	}
	if !e.Finite() {
		return nil, errors.New("some vectors are infinite; look for extreme values among the precomputed features")
	}
	e.Provenance, e.Losses = b.Provenance, b.Losses
	for name := range e.Variants {
		if e.Variants[name], err = e.Variant(name); err != nil {
			return nil, err
		}
	}
	return e, nil
}
