package curegraph

import (
	"context"
	"slices"

	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/matrix"
)

// encodePOIs is Eq. 12 and 13. It returns nil if the model has no POIs.
func (r *run) encodePOIs(ctx context.Context) (*modality, error) {
	places, inside := r.circles.places()
	reviews := r.reviewsOf(ctx, r.city.POIs)
	kinds := withUncategorised(places, reviews.pois)
	members := func(circle int) []int {
		return slices.DeleteFunc(inside(circle), func(place int) bool { return kinds.Starts[place] == kinds.Starts[place+1] })
	}
	m := &modality{name: POIs, circles: r.circles.holding(ctx, members)}
	if !r.uses(ctx, POIs, len(m.circles) > 0) {
		return nil, ctx.Err()
	}
	if len(r.city.POIs) == 0 && len(r.city.POICounts) > 0 {
		r.book.Note(ctx, "the city has only counts of POIs, so a circle holds those of its own region and of the regions whose centres it covers")
	} else if len(r.city.POICounts) > 0 {
		r.book.Note(ctx, "the paper recipe reads only POIs that have a position, and leaves out the counts per region")
	}
	var before, after []matrix.Dense
	if r.uses(ctx, reviewStage, len(reviews.pois) > 0) {
		plain, trained, err := r.encodeReviews(ctx, reviews)
		if err != nil {
			return nil, err
		}
		shares := reviewShares(ctx, len(r.circles.IDs), members, kinds, reviews.pois)
		before, after = append(before, shares(plain)), append(after, shares(trained))
	} else {
		r.book.Note(ctx, "the POIs have no reviews, so only the names of their categories are encoded")
	}
	if r.uses(ctx, "category names", len(places.Words) > 0) {
		names, err := r.paperTexts(ctx, "category names", passages{Texts: places.Words})
		if err != nil {
			return nil, err
		}
		sums := sparseRows(ctx, len(r.circles.IDs), len(places.Words), func(i int, add func(int, float32)) {
			for kind, count := range kindCounts(kinds, members(i))[:len(places.Words)] {
				if count > 0 {
					add(kind, 1)
				}
			}
		}).Times(names.features)
		before, after = append(before, sums), append(after, sums)
	}
	m.before, m.after = matrix.Beside(before...), matrix.Beside(after...)
	return m, ctx.Err()
}

// withUncategorised marks each place's categories with 1, and adds a last one for reviewed POIs that have none.
func withUncategorised(places words.Bags, reviewed []int) matrix.Sparse {
	entries := places.Counts.Entries()
	for _, poi := range reviewed {
		if categories, _ := places.Counts.Row(poi); len(categories) == 0 {
			entries = append(entries, matrix.Entry{Row: int32(poi), Col: int32(len(places.Words)), Value: 1})
		}
	}
	return matrix.NewSparse(places.Counts.Rows, len(places.Words)+1, entries).Map(func(int, int, float32) float32 { return 1 })
}

func kindCounts(kinds matrix.Sparse, places []int) []float32 {
	counts := make([]float32, kinds.Cols)
	for _, place := range places {
		addSparseRow(counts, 1, kinds, place)
	}
	return counts
}

// reviewShares returns the review half of Eq. 13 as a function of the reviews' vectors: reviews are
// averaged within a POI, POIs are averaged within a category, and a circle's categories are summed.
func reviewShares(ctx context.Context, circles int, members func(circle int) []int, kinds matrix.Sparse, pois []int) func(matrix.Dense) matrix.Dense {
	reviewed := slices.Compact(slices.Clone(pois))
	entries, rows := make([]matrix.Entry, len(pois)), slices.Repeat([]int{-1}, kinds.Rows)
	for row, poi := range reviewed {
		rows[poi] = row
	}
	for review, poi := range pois {
		entries[review] = matrix.Entry{Row: int32(rows[poi]), Col: int32(review), Value: 1}
	}
	perPOI := matrix.NewSparse(len(reviewed), len(pois), entries).Shares()
	return func(vectors matrix.Dense) matrix.Dense {
		means, sums := perPOI.Times(vectors), matrix.NewDense(circles, vectors.Cols)
		eachRow(ctx, circles, func(i int) {
			inside := members(i)
			counts := kindCounts(kinds, inside)
			for _, poi := range inside {
				if rows[poi] < 0 {
					continue
				}
				own, _ := kinds.Row(poi)
				share := float32(0)
				for _, kind := range own {
					share += 1 / counts[kind]
				}
				addScaled(sums.Row(i), share, means.Row(rows[poi]))
			}
		})
		return sums
	}
}
