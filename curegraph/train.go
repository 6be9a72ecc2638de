package curegraph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/describe"
	"github.com/cityvec/cityvec/internal/logbook"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

// TrainCureGraph learns one vector per living circle: the paper's e*, with a block of columns for
// each of [Text], [Photos] and [POIs] that the city has. Its variants are [Fused] and
// [embedding.Untrained], and its Weights are the model that [Apply] takes. The result is stored,
// so the same call on the same data returns at once, in this process or a later one.
func TrainCureGraph(ctx context.Context, city *datasets.City, opts ...Option) (*embedding.Embedding, error) {
	s, err := settle(opts)
	if err != nil {
		return nil, err
	}
	r, err := newRun(ctx, city, s, nil)
	if err != nil {
		return nil, err
	}
	return r.result(ctx, "curegraph", r.recipe)
}

// Apply embeds a city with a model from [TrainCureGraph], without training. Add residences to the
// city or edit it first: the vectors lie in the space of the trained ones, and only circles within
// reach of a change move. The model may come from a .cityvec file.
func Apply(ctx context.Context, trained *embedding.Embedding, city *datasets.City) (*embedding.Embedding, error) {
	s, err := settingsOf(trained)
	if err != nil {
		return nil, err
	}
	if s.Network != nil {
		return nil, errors.New("the model was trained with curegraph.UsingNetwork, and a model cannot hold that network's code; train on the changed city instead")
	}
	r, err := newRun(ctx, city, s, trained.Weights)
	if err != nil {
		return nil, err
	}
	return r.result(ctx, "curegraph", func(ctx context.Context) (*embedding.Embedding, error) {
		r.book.Keep("embedded without training, by a model of " + r.weights.text(cityName))
		return r.recipe(ctx)
	})
}

// run is one pass over a city. It either trains a model or applies one, by the same code: each
// fitted value is asked for by name, and is only computed if the model is being trained.
type run struct {
	settings
	city     *datasets.City
	backend  backend.Choice
	weights  model
	applying bool

	circles *Circles
	book    logbook.Book
}

func newRun(ctx context.Context, city *datasets.City, s settings, trained model) (*run, error) {
	city, err := s.visible(city)
	if err != nil {
		return nil, err
	}
	if city.Overlaid {
		return nil, fmt.Errorf("the cities merged into %s overlap, so circles would mix them: train on one, and give the other to curegraph.Apply", city.Name)
	}
	photos, err := photoContents(ctx, city.Photos)
	if err != nil {
		return nil, err
	}
	others := *city
	others.Photos = nil
	r := &run{settings: s, city: city, backend: backend.Choose(backend.Products), weights: model{}}
	r.book = logbook.New("CureGraph", r.backend, embedding.Provenance{
		Recipe: logbook.Recipe(s.Paper), City: city.Name, Synthetic: city.Synthetic, Inputs: store.Digest(others, photos),
		Options: describe.Changes(s.choices, defaults().choices, "Paper", "Seed"), Seed: s.Seed,
	})
	if trained != nil {
		r.weights, r.applying = trained, true
	}
	return r, nil
}

// photoContents hashes photos by their place and content, not by where they are kept or were listed.
func photoContents(ctx context.Context, photos []datasets.Photo) (string, error) {
	digests, err := encoders.PhotoDigests(ctx, photos)
	places := make([]datasets.Photo, len(photos))
	for i, photo := range photos {
		places[i] = datasets.Photo{Point: photo.Point, Residence: photo.Residence, Region: photo.Region}
	}
	return store.Digest(digests, places), err
}

// key names a result that depends on all that the run does.
func (r *run) key(kind string) store.Key {
	var given model
	if r.applying {
		given = r.weights
	}
	return store.NewKey(kind, r.book.Inputs, r.choices, r.TextModel.Digest(), r.PhotoModel.Digest(), r.backend.Name, given)
}

// storable is false when the run depends on a user's function that has no version.
func (r *run) storable() bool { return option.Or(r.Network, "SMGCN") != "" }

// result returns the stored vectors of a method, or makes them and adds their provenance.
func (r *run) result(ctx context.Context, method string, embed func(context.Context) (*embedding.Embedding, error)) (*embedding.Embedding, error) {
	r.book.Method = method
	compute := func() (*embedding.Embedding, error) {
		return r.book.Sign(ctx, func(ctx context.Context) (vectors *embedding.Embedding, err error) {
			if r.circles, err = r.buildCircles(ctx); err != nil {
				return nil, err
			}
			if vectors, err = embed(ctx); err != nil {
				return nil, err
			}
			vectors.Weights = r.weights
			return vectors, r.keepSettings()
		})
	}
	if !r.storable() {
		return compute()
	}
	return store.Memo(ctx, r.key(method), compute)
}

func (r *run) recipe(ctx context.Context) (*embedding.Embedding, error) {
	if r.Paper {
		return r.paperRecipe(ctx)
	}
	return r.defaultRecipe(ctx)
}

// joined sets the modalities' blocks side by side.
func (r *run) joined(names []string, blocks []matrix.Dense) *embedding.Embedding {
	vectors := r.embedding(matrix.Beside(blocks...))
	from := 0
	for m, name := range names {
		vectors.Blocks = append(vectors.Blocks, embedding.Block{Name: name, From: from, To: from + blocks[m].Cols})
		from += blocks[m].Cols
	}
	return vectors
}

func (r *run) embedding(vectors matrix.Dense) *embedding.Embedding {
	return &embedding.Embedding{IDs: slices.Clone(r.circles.IDs), Level: datasets.Circle, Dense: vectors, Variants: map[string]*embedding.Embedding{}}
}

// Method wraps TrainCureGraph for comparisons and ablations, which supply the seed.
func Method(opts ...Option) embedding.Method { return method(opts) }

type method []Option

func (m method) Name() string {
	s, _ := settle(m) // Embed reports a wrong option
	name, without := "CureGraph", s.Without
	if s.TopK == 0 {
		without = append(without, "top-K")
	}
	if len(without) > 0 {
		name += " without " + strings.Join(without, ", ")
	}
	if s.Paper {
		name += " (paper recipe)"
	}
	return name
}

func (m method) Embed(ctx context.Context, city *datasets.City, seed uint64) (*embedding.Embedding, error) {
	return TrainCureGraph(ctx, city, append(slices.Clone(m), Seed(seed))...)
}
