package curegraph

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/matrix"
)

const (
	reviewStage  = "reviews"
	trainedShare = 0.7
)

// reviewList holds reviews by column.
type reviewList struct {
	passages
	pois       []int // ascending
	stars      []int // 0 if unrated
	categories []string
}

// reviewsOf lists the reviews that can be read. Unrated ones are left out, unless all are unrated.
func (r *run) reviewsOf(ctx context.Context, pois []datasets.POI) reviewList {
	rated := slices.ContainsFunc(pois, func(poi datasets.POI) bool {
		return slices.ContainsFunc(poi.Reviews, func(review datasets.Review) bool { return review.Rating > 0 })
	})
	var all []passage
	var list reviewList
	unrated := 0
	for k, poi := range pois {
		for _, review := range poi.Reviews {
			if rated && review.Rating == 0 {
				unrated++
				continue
			}
			all = append(all, passage{review.Text, review.Features})
			list.pois, list.stars = append(list.pois, k), append(list.stars, int(math.Round(review.Rating)))
			list.categories = append(list.categories, append(slices.Clip(poi.Categories), "")[0])
		}
	}
	if unrated > 0 {
		r.book.Note(ctx, "%d reviews have no rating, and are left out", unrated)
	}
	rows, texts := readable(all)
	return reviewList{texts, lists.Take(list.pois, rows), lists.Take(list.stars, rows), lists.Take(list.categories, rows)}
}

// encodeReviews returns the reviews' vectors before and after Eq. 12.
func (r *run) encodeReviews(ctx context.Context, reviews reviewList) (before, after matrix.Dense, err error) {
	from, err := r.paperTexts(ctx, reviewStage, reviews.passages)
	if err != nil {
		return before, after, err
	}
	if !r.uses(ctx, "ratings", len(reviews.stars) > 0 && slices.Min(reviews.stars) < slices.Max(reviews.stars)) {
		r.book.Note(ctx, "the reviews do not differ in rating, so their encoder is not trained")
		return from.features, from.features, nil
	}
	before, from = from.features, r.centred(from)
	trained, checked := r.splitReviews(reviews.categories)
	weights, err := r.trainEncoder(ctx, reviewStage, from, r.ReviewStage, Schedule{1e-5, 0.005, 32, 15}, []any{trained, reviews.stars},
		func(read reader, schedule Schedule) fit.Problem {
			return reviewProblem(read, schedule, from.features.Cols, trained, reviews.stars)
		})
	if err != nil {
		return before, after, err
	}
	if after, err = from.tuned(ctx, weights); err != nil {
		return before, after, err
	}
	after = weights.throughHead(after)
	stars := lists.Take(reviews.stars, checked)
	if was := separation(before.Take(checked), stars); !r.applying && !math.IsNaN(was) {
		r.book.Note(ctx, "training on %d reviews took the mean cosine within a rating, less that between ratings, from %.4f to %.4f on %d others",
			len(trained), was, separation(after.Take(checked), stars), len(checked))
	}
	return before, after, nil
}

// centred takes the mean review from features that training cannot change. They share a large
// common part, and a head that keeps it lowers Eq. 12 fastest by making all reviews alike.
func (r *run) centred(from source) source {
	if from.mode == fineTuned {
		return from
	}
	mean := r.keep("mean review", func() matrix.Dense { return asRow(linalg.Centre(from.features.Clone())) })
	from.features = from.features.Clone()
	for i := range from.features.Rows {
		addScaled(from.features.Row(i), -1, mean.Values)
	}
	return from
}

// splitReviews samples a share of each category's reviews, at least one, and splits them 7:3.
func (r *run) splitReviews(categories []string) (trained, checked []int) {
	byCategory := map[string][]int{}
	for review, category := range categories {
		byCategory[category] = append(byCategory[category], review)
	}
	rng := fit.Random(r.Seed, "sample of reviews")
	var sampled []int
	for _, category := range slices.Sorted(maps.Keys(byCategory)) {
		own := byCategory[category]
		sampled = append(sampled, lists.Take(own, sample(rng, len(own), max(1, int(math.Round(r.ReviewShare*float64(len(own)))))))...)
	}
	sampled = lists.Take(sampled, rng.Perm(len(sampled)))
	cut := int(math.Ceil(trainedShare * float64(len(sampled))))
	return sampled[:cut], sampled[cut:]
}

// reviewProblem draws two views of each review towards the others with its rating. The head starts
// as the identity, so training starts from the pretrained network's own vectors.
func reviewProblem(read reader, schedule Schedule, width int, trained, stars []int) fit.Problem {
	identity := matrix.NewDense(width, width)
	for j := range width {
		identity.Row(j)[j] = 1
	}
	return fit.Problem{
		Steps: ceilDiv(len(trained), schedule.Batch), Weights: model{head: identity, head + " bias": matrix.NewDense(1, width)},
		Draw: func(rng *rand.Rand, _, _ int) fit.Batch {
			twice := slices.Repeat(lists.Take(trained, sample(rng, len(trained), schedule.Batch)), 2)
			return fit.Batch{Inputs: append(read.batch(rng, twice, true), indices(lists.Take(stars, twice), len(twice)))}
		},
		Loss: func(s *fit.Scope) *Node {
			last := len(s.Inputs) - 1
			return contrastive.SupCon(layer(s, head, read.forward(s, s.Inputs[:last], true)), s.Inputs[last], schedule.Temperature)
		},
	}
}

// separation is the mean cosine between different rows with one rating, less that between rows with
// two, or NaN if either kind of pair is lacking. It scales the rows to length 1.
func separation(vectors matrix.Dense, stars []int) float64 {
	const all = 6 // after the ratings 0 to 5
	sums, counts := matrix.NewDense(all+1, vectors.Cols), make([]float64, all+1)
	selves := linalg.SumSquares(linalg.UnitRows(vectors).Values)
	for i, rating := range stars {
		for _, group := range []int{rating, all} {
			addScaled(sums.Row(group), 1, vectors.Row(i))
			counts[group]++
		}
	}
	same, pairs := linalg.SumSquares(sums.Values[:all*sums.Cols]), 0.0
	for _, count := range counts[:all] {
		pairs += count * count
	}
	if pairs == counts[all] || pairs == counts[all]*counts[all] {
		return math.NaN()
	}
	return (same-selves)/(pairs-counts[all]) - (linalg.SumSquares(sums.Row(all))-same)/(counts[all]*counts[all]-pairs)
}

// ReviewVectors returns a row per review before and after supervised contrastive training (Eq. 12),
// by the model that [Encode], or [TrainCureGraph] with [Paper], trained. The reviews may be new.
func ReviewVectors(ctx context.Context, trained *embedding.Embedding, reviews []datasets.Review) (before, after matrix.Dense, err error) {
	defer backend.Recover(&err)
	s, err := settingsOf(trained)
	if err != nil {
		return before, after, err
	}
	weights := model(under(reviewStage, trained.Weights))
	if len(weights) == 0 {
		return before, after, errors.New("this model has no trained encoder of reviews; use curegraph.Encode on a city with rated reviews")
	}
	all := make([]passage, len(reviews))
	for k, review := range reviews {
		if all[k] = (passage{review.Text, review.Features}); len(review.Features) != len(reviews[0].Features) {
			return before, after, fmt.Errorf("review %d has %d features, and the first has %d", k+1, len(review.Features), len(reviews[0].Features))
		}
	}
	rows, texts := readable(all)
	if len(rows) < len(reviews) {
		return before, after, fmt.Errorf("%d of the reviews are empty; leave them out", len(reviews)-len(rows))
	}
	r := &run{settings: s, weights: trained.Weights, applying: true}
	from, err := r.paperTexts(ctx, reviewStage, texts)
	if err == nil {
		after, err = r.centred(from).tuned(ctx, weights)
	}
	if err != nil {
		return before, after, err
	}
	return from.features, weights.throughHead(after), nil
}
