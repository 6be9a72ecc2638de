package baselines

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec"
	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/describe"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/progress"
)

const regionWidth, circleWidth = 200, 128

// method is what all baselines have in common.
type method struct {
	name        string
	options     []Option
	train       func(r *run, ctx context.Context) (vectors, error)
	reads       []string // its special options
	circlesOnly bool
}

// vectors are a model's output after training and before it.
type vectors struct{ trained, untrained matrix.Dense }

func (m method) Name() string {
	s, _ := m.settle() // Embed reports a wrong option
	name := m.name
	if s.Edges != nil {
		name += " " + strings.ToUpper(strings.Join(*s.Edges, "+"))
	}
	if s.P != defaults.P || s.Q != defaults.Q {
		name += fmt.Sprintf(" (p %v, q %v)", s.P, s.Q)
	}
	return name
}

func (m method) Embed(ctx context.Context, city *datasets.City, seed uint64) (e *embedding.Embedding, err error) {
	r, err := m.newRun(ctx, city, seed)
	if err == nil {
		e, err = store.Memo(ctx, r.key, func() (*embedding.Embedding, error) { return r.embed(ctx) })
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.name, err)
	}
	return e, nil
}

// run is one call of Embed.
type run struct {
	method
	settings
	city    *datasets.City
	level   datasets.Level
	ids     []string
	width   int
	backend backend.Choice
	key     store.Key

	provenance embedding.Provenance
	losses     []embedding.Curve
	variants   map[string]matrix.Dense
}

func (m method) newRun(ctx context.Context, city *datasets.City, seed uint64) (*run, error) {
	s, err := m.settle()
	if err != nil {
		return nil, err
	}
	if city, err = city.Tidy(); err != nil {
		return nil, err
	}
	r := &run{method: m, settings: s, city: city.Unlabelled(), backend: backend.Choose(backend.Products), variants: map[string]matrix.Dense{}}
	r.level, r.width = datasets.Region, option.Or(s.Width, regionWidth)
	if s.OnCircles || m.circlesOnly || len(city.Regions) == 0 {
		r.level, r.width = datasets.Circle, option.Or(s.Width, circleWidth)
	}
	switch r.ids, _ = city.Centres(r.level); {
	case len(r.ids) < 3:
		return nil, fmt.Errorf("it needs at least 3 %ss, and %s has %d", r.level, city.Name, len(r.ids))
	case r.level == datasets.Circle && s.Edges != nil:
		return nil, errors.New("edge layers link regions, so they cannot be chosen for circles")
	}
	photos, err := encoders.PhotoDigests(ctx, city.Photos)
	if err != nil {
		return nil, err
	}
	r.provenance = embedding.Provenance{
		Method: strings.ToLower(m.name), Recipe: "paper", City: city.Name, Synthetic: city.Synthetic, Inputs: store.Digest(r.city, photos),
		Options: describe.Changes(s.choices, defaults, "Paper", "OnCircles"), Seed: seed, Version: cityvec.Version, Backend: r.backend.Name,
	}
	r.circleOptions = append([]curegraph.Option{curegraph.Paper(), curegraph.PhotoModel(s.PhotoModel)}, s.circleOptions...)
	changes, circles, err := curegraph.Describe(r.circleOptions...)
	if err == nil {
		err = m.checkCircleOptions(changes)
	}
	for name, value := range changes {
		if r.level == datasets.Circle {
			r.provenance.Options["circles."+name] = value
		}
	}
	r.PhotoModel, r.circleOptions = encoders.Model(changes["photomodel"]), append(r.circleOptions, curegraph.Seed(seed))
	r.key = store.NewKey(r.provenance.Method, r.provenance.Inputs, s.choices, circles, seed, r.backend.Name, backend.Choose(backend.Steps).Name)
	return r, err
}

func (r *run) embed(ctx context.Context) (e *embedding.Embedding, err error) {
	defer backend.Recover(&err)
	out, err := r.train(r, ctx)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil { // work that was cut short leaves zeros
		return nil, err
	}
	if e, err = embedding.New(r.level, slices.Clone(r.ids), out.trained); err != nil {
		return nil, err
	}
	e.Provenance, e.Losses, e.Variants = r.provenance, r.losses, map[string]*embedding.Embedding{}
	r.variants[embedding.Untrained] = out.untrained
	for name, values := range r.variants {
		e.Variants[name] = &embedding.Embedding{IDs: e.IDs, Level: e.Level, Dense: values}
	}
	return e, nil
}

// note tells the user now, and keeps the message with the result.
func (r *run) note(ctx context.Context, format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.provenance.Notes, note) {
		r.provenance.Notes = append(r.provenance.Notes, note)
		progress.Report(ctx, progress.Event{Note: note})
	}
}

// borrow runs a part of M3G or CureGraph, and takes over its notes and curves in this method's terms.
func (r *run) borrow(ctx context.Context, part func(context.Context) (*embedding.Embedding, error)) (*embedding.Embedding, error) {
	terms := strings.NewReplacer()
	if r.level == datasets.Circle {
		terms = strings.NewReplacer(" regions have a starting", " circles have a starting", "match a region", "match a circle", "regions that no stage", "circles that no stage")
	}
	tasks := strings.NewReplacer("M3G", r.name, "CureGraph graph", r.name+" graph")
	e, err := part(progress.WithHook(ctx, func(event progress.Event) {
		event.Task, event.Note = tasks.Replace(event.Task), terms.Replace(event.Note)
		progress.Report(ctx, event)
	}))
	if err != nil {
		return nil, err
	}
	for _, note := range e.Provenance.Notes {
		if note = terms.Replace(note); !slices.Contains(r.provenance.Notes, note) {
			r.provenance.Notes = append(r.provenance.Notes, note)
		}
	}
	r.losses = append(r.losses, e.Losses...)
	return e, nil
}

// fit trains one stage and records its curve.
func (r *run) fit(ctx context.Context, stage string, p fit.Problem) (fit.Result, error) {
	b, err := r.backend.Start(ctx)
	if err != nil {
		return fit.Result{}, err
	}
	p.Task, p.Seed = r.name+" "+stage, fit.Random(r.provenance.Seed, "batches of "+stage).Uint64()
	p.Checkpoint = store.NewKey("baseline-stage", r.key, stage)
	result, err := fit.Run(ctx, b, p)
	if len(result.Losses) > 0 {
		r.losses = append(r.losses, embedding.Curve{Stage: stage, Losses: result.Losses})
	}
	return result, err
}

// refuseAbove fails when a method whose cost is quadratic is given more units than its limit, at which
// it takes roughly so many minutes on 2 cores.
func (r *run) refuseAbove(limit int, minutes float64) error {
	ratio := float64(len(r.ids)) / float64(limit)
	if ratio <= 1 {
		return nil
	}
	return fmt.Errorf("it compares every pair of %ss, so it takes at most %d; the %d of %s would need roughly %.0f minutes on 2 cores: use LINE or node2vec, or a part of the city",
		r.level, limit, len(r.ids), r.city.Name, minutes*ratio*ratio)
}

// silenced hides the notes of a call that are about CureGraph's model, not this one.
func silenced(ctx context.Context) context.Context { return progress.WithHook(ctx, nil) }
