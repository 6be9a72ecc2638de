package curegraph

import (
	"context"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/matrix"
)

const descriptions = "descriptions"

// encodeDescriptions is Eq. 10 and 11. It returns nil if the model has no text.
func (r *run) encodeDescriptions(ctx context.Context, photos *modality) (*modality, error) {
	circles, texts := r.circles.described()
	if !r.uses(ctx, Text, len(circles) > 0) {
		return nil, nil
	}
	from, err := r.paperTexts(ctx, descriptions, texts)
	if err != nil {
		return nil, err
	}
	m := &modality{name: Text, circles: circles, before: spread(from.features, circles, len(r.circles.IDs))}
	paired := slices.DeleteFunc(lists.Indices(len(circles)), func(k int) bool {
		if photos == nil {
			return true
		}
		_, found := slices.BinarySearch(photos.circles, circles[k])
		return !found
	})
	if m.projected = r.uses(ctx, "pairs of a description and photos", len(paired) > 1); !m.projected {
		r.book.Note(ctx, "descriptions have no photos to be contrasted with, so only their projection trains, in the graph stage")
		m.after = m.before
		return m, nil
	}
	seen := photos.after.Take(lists.Take(circles, paired))
	weights, err := r.trainEncoder(ctx, descriptions, from, r.TextStage, Schedule{1e-5, 1, 32, 2}, []any{paired, seen, r.Width},
		func(read reader, schedule Schedule) fit.Problem {
			return r.descriptionProblem(read, schedule, from.features.Cols, paired, seen)
		})
	if err != nil {
		return nil, err
	}
	features, err := from.tuned(ctx, weights)
	if err != nil {
		return nil, err
	}
	m.after = spread(weights.throughHead(features), circles, m.before.Rows)
	return m, nil
}

// descriptionProblem asks each description to pick its own circle's photos. Row k of seen is c_v
// for the description paired[k].
func (r *run) descriptionProblem(read reader, schedule Schedule, width int, paired []int, seen matrix.Dense) fit.Problem {
	const photoHead = "head for photos"
	rng, weights := fit.Random(r.Seed, "description heads"), model{}
	weights.addLayer(rng, head, width, r.Width)
	weights.addLayer(rng, photoHead, seen.Cols, r.Width)
	return fit.Problem{
		Steps: ceilDiv(len(paired), schedule.Batch), Weights: weights,
		Draw: func(rng *rand.Rand, _, _ int) fit.Batch {
			pairs := sample(rng, len(paired), schedule.Batch)
			return fit.Batch{Inputs: append(read.batch(rng, lists.Take(paired, pairs), false), fit.Tensor(seen.Take(pairs)))}
		},
		Loss: func(s *fit.Scope) *Node {
			last := len(s.Inputs) - 1
			text := layer(s, head, read.forward(s, s.Inputs[:last], false))
			return contrastive.InfoNCE(text, layer(s, photoHead, s.Inputs[last]), schedule.Temperature)
		},
	}
}
