package baselines

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/m3g"
)

// Urban2Vec is the method of Wang, Li and Rajagopal. An image encoder learns to place each photo near
// its 5 geographically nearest, for 21 epochs. A unit starts as the mean of its photos, and then goes
// through M3G's stage 2, on POI words, for 11. It uses no edges. Circles train at least 200 wide, and
// keep their leading principal components.
func Urban2Vec(opts ...Option) embedding.Method {
	return method{name: "Urban2Vec", options: opts, reads: []string{"PhotoModel"}, train: (*run).urban2vec}
}

func (r *run) urban2vec(ctx context.Context) (vectors, error) {
	g, err := r.points(ctx)
	if err != nil {
		return vectors{}, err
	}
	photos, err := r.images(ctx, g, m3g.Photos)
	if err != nil {
		return vectors{}, err
	}
	bags, width := wordLayers(g), r.width
	if r.level == datasets.Circle {
		width = max(width, regionWidth)
	}
	if len(bags) == 0 {
		if bags = r.descriptions(); len(bags) > 0 {
			r.book.Note(ctx, "the circles of %s hold no POI words, so the words of their descriptions stand in", r.city.Name)
		}
	}
	var z vectors
	switch {
	case photos == nil && len(bags) == 0:
		return vectors{}, fmt.Errorf("the %ss of %s hold neither photos nor POI words; add one of those layers", r.level, r.city.Name)
	case photos == nil:
		r.book.Note(ctx, "the %ss of %s hold no photos, so only the stage on words is trained", r.level, r.city.Name)
	default:
		if z, err = r.nearbyPhotos(ctx, photos, width, len(bags) == 0); err != nil {
			return vectors{}, err
		}
	}
	if len(bags) == 0 {
		r.book.Note(ctx, "the %ss of %s hold no POI words, so only the stage on photos is trained, and the %d without photos get zeros", r.level, r.city.Name, len(emptyRows(photos.bags)))
		return r.reduced(z), nil
	}
	z, err = r.wordStage(ctx, bags, photos, z, width)
	return r.reduced(z), err
}

func (r *run) nearbyPhotos(ctx context.Context, photos *images, width int, last bool) (vectors, error) {
	const nearest = 5
	epochs, rate := 21, 1e-3
	if last {
		epochs, rate = option.Or(r.Epochs, epochs), option.Or(r.Rate, rate)
	}
	pair := photos.byUnit(func(unit int) int { return unit })
	if photos.places == nil {
		r.book.Note(ctx, "the photos have no positions, so those of one region count as each other's nearest")
	} else {
		index, near := spatial.IndexPoints(photos.places), make([][]spatial.Neighbour, len(photos.places))
		parallel.For(len(near), func(k int) {
			near[k] = index.Nearest(photos.places[k], nearest, func(other int) bool { return other != k })
		})
		pair = func(rng *rand.Rand) (anchor, positive int32) {
			k := rng.IntN(len(near))
			return int32(k), int32(near[k][rng.IntN(len(near[k]))].Index)
		}
	}
	return r.imageMeans(ctx, "images", photos, fit.Problem{Epochs: epochs, Rate: fit.Stepped(rate, 0.7, 11)}, width, pair)
}

// wordStage continues from the units' mean photos, where there are any.
func (r *run) wordStage(ctx context.Context, bags []m3g.PointLayer, photos *images, means vectors, width int) (vectors, error) {
	options := []m3g.Option{m3g.Paper(), m3g.Seed(r.book.Seed), m3g.WordStage(m3g.Schedule{Rate: option.Or(r.Rate, 0)})}
	if r.Epochs != nil {
		options = append(options, m3g.Epochs(*r.Epochs))
	}
	var pictured []int
	if photos == nil {
		options = append(options, m3g.Width(width))
	} else {
		pictured = filledRows(photos.bags)
		start := &embedding.Embedding{IDs: lists.Take(r.ids, pictured), Level: r.level, Dense: means.trained.Take(pictured)}
		options = append(options, m3g.Start(start), m3g.KeepWords())
	}
	e, err := r.book.Borrow(ctx, func(ctx context.Context) (*embedding.Embedding, error) {
		return m3g.TrainM3G(ctx, &m3g.Multigraph{City: r.city.Name, Level: r.level, IDs: r.ids, Points: bags}, options...)
	})
	if err != nil {
		return vectors{}, err
	}
	r.book.Backend = e.Provenance.Backend
	untrained := e.Variants[embedding.Untrained].Clone()
	for _, unit := range pictured {
		copy(untrained.Row(unit), means.untrained.Row(unit))
	}
	return vectors{e.Dense, untrained}, nil
}
