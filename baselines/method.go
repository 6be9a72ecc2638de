package baselines

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/describe"
	"github.com/cityvec/cityvec/internal/logbook"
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
		e, err = store.Memo(ctx, r.key, func() (*embedding.Embedding, error) { return r.book.Sign(ctx, r.embed) })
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

	book     logbook.Book
	variants map[string]matrix.Dense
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
	r.book = logbook.New(m.name, r.backend, embedding.Provenance{
		Method: strings.ToLower(m.name), Recipe: "paper", City: city.Name, Synthetic: city.Synthetic, Inputs: store.Digest(r.city, photos),
		Options: describe.Changes(s.choices, defaults, "Paper", "OnCircles"), Seed: seed,
	})
	r.circleOptions = append([]curegraph.Option{curegraph.Paper(), curegraph.PhotoModel(s.PhotoModel)}, s.circleOptions...)
	changes, circles, err := curegraph.Describe(r.circleOptions...)
	if err == nil {
		err = m.checkCircleOptions(changes)
	}
	for name, value := range changes {
		if r.level == datasets.Circle {
			r.book.Options["circles."+name] = value
		}
	}
	r.PhotoModel, r.circleOptions = encoders.Model(changes["photomodel"]), append(r.circleOptions, curegraph.Seed(seed))
	r.key = store.NewKey(r.book.Method, r.book.Inputs, s.choices, circles, seed, r.backend.Name, backend.Choose(backend.Steps).Name)
	return r, err
}

func (r *run) embed(ctx context.Context) (*embedding.Embedding, error) {
	out, err := r.train(r, ctx)
	if err != nil {
		return nil, err
	}
	e := &embedding.Embedding{IDs: slices.Clone(r.ids), Level: r.level, Dense: out.trained, Variants: map[string]*embedding.Embedding{}}
	r.variants[embedding.Untrained] = out.untrained
	for name, values := range r.variants {
		e.Variants[name] = &embedding.Embedding{IDs: e.IDs, Level: e.Level, Dense: values}
	}
	return e, nil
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
