package curegraph

import (
	"context"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/spatial"
)

const head = "head"

// encodePhotos is Eq. 6 to 9. It returns nil if the model has no photos.
func (r *run) encodePhotos(ctx context.Context) (*modality, error) {
	photos, from, err := r.usablePhotos(ctx)
	if err != nil {
		return nil, err
	}
	members := r.circles.photosOf(photos)
	m := &modality{name: Photos, circles: r.circles.holding(ctx, members)}
	if !r.uses(ctx, Photos, len(m.circles) > 0) {
		return nil, ctx.Err()
	}
	if from, err = r.settled(Photos, from); err != nil {
		return nil, err
	}
	places := r.circles.photoPlaces(photos)
	weights, err := r.trainEncoder(ctx, Photos, from, r.PhotoStage, Schedule{5e-3, 0.05, 32, 30}, []any{places, r.Metres, r.Margin, r.PhotoWidth},
		func(read reader, schedule Schedule) fit.Problem {
			return r.photoProblem(read, schedule, places, from.features.Cols)
		})
	if err != nil {
		return nil, err
	}
	features, err := from.tuned(ctx, weights)
	if err != nil {
		return nil, err
	}
	// The head is linear, so it can follow the mean, which has fewer rows.
	m.before = r.circles.means(ctx, members, from.features)
	m.after = spread(weights.throughHead(r.circles.means(ctx, members, features).Take(m.circles)), m.circles, m.before.Rows)
	return m, ctx.Err()
}

// photoProblem adds a geographic triplet loss to InfoNCE between two views of each anchor.
func (r *run) photoProblem(read reader, schedule Schedule, places []orb.Point, width int) fit.Problem {
	p := fit.Problem{Steps: ceilDiv(len(places), schedule.Batch), Weights: model{}}
	model(p.Weights).addLayer(fit.Random(r.Seed, "photo head"), head, width, r.PhotoWidth)
	index := spatial.IndexPoints(places)
	p.Draw = func(rng *rand.Rand, _, _ int) fit.Batch {
		anchors := sample(rng, len(places), schedule.Batch)
		inside, outside := make([]int, len(anchors)), make([]int, len(anchors))
		for k, anchor := range anchors {
			inside[k], outside[k] = drawPair(rng, anchor, index.Within(places[anchor], r.radiusKm()), len(places))
		}
		triplets := read.batch(rng, slices.Concat(anchors, inside, outside), false)
		return fit.Batch{Inputs: append(triplets, read.batch(rng, slices.Concat(anchors, anchors), true)...)}
	}
	p.Loss = func(s *fit.Scope) *Node {
		half := len(s.Inputs) / 2
		triplets := Split(layer(s, head, read.forward(s, s.Inputs[:half], false)), 0, 3)
		views := Split(layer(s, head, read.forward(s, s.Inputs[half:], true)), 0, 2)
		return Add(contrastive.Triplet(triplets[0], triplets[1], triplets[2], r.Margin), contrastive.InfoNCE(views[0], views[1], schedule.Temperature))
	}
	return p
}

// drawPair picks another photo in the anchor's circle, or the anchor if it is alone, and one
// outside. If none lies outside, both are the same photo, and the triplet has no gradient.
func drawPair(rng *rand.Rand, anchor int, near []spatial.Neighbour, photos int) (inside, outside int) {
	for inside = anchor; inside == anchor && len(near) > 1; {
		inside = near[rng.IntN(len(near))].Index
	}
	if len(near) == photos {
		return inside, inside
	}
	outside = rng.IntN(photos - len(near))
	for _, photo := range near { // ascending, so this steps over each of them
		if photo.Index <= outside {
			outside++
		}
	}
	return inside, outside
}
