package curegraph

import (
	"context"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/matrix"
)

// PhotoBags returns the city's photos, each with its Point set, and a circles × photos matrix with 1
// where a circle holds one. It is for methods that read circles in their own way.
func (c *Circles) PhotoBags(ctx context.Context) ([]datasets.Photo, matrix.Sparse, error) {
	photos, members := slices.Clone(c.city.Photos), c.photosOf(c.city.Photos)
	for k, place := range c.photoPlaces(photos) {
		photos[k].Point = place
	}
	return photos, sparseRows(ctx, len(c.IDs), len(photos), func(i int, add func(int, float32)) {
		for _, photo := range members(i) {
			add(photo, 1)
		}
	}), ctx.Err()
}

// WordBags returns the most widespread words of POIs, at most 2,048, and how often each circle holds
// each. A category is spelt category:name.
func (c *Circles) WordBags(ctx context.Context) ([]string, matrix.Sparse, error) {
	places, inside := c.places()
	if len(c.city.POIs) > 0 {
		places = words.OfEachPOI(c.city.POIs)
	} else {
		for j, name := range places.Words {
			places.Words[j] = words.Category + ":" + name
		}
	}
	kept := widespread(places, minUses, poiWords)
	if len(kept) == 0 {
		return nil, matrix.Sparse{}, ctx.Err()
	}
	counts, _ := restricted(places, kept)
	return kept, c.summed(ctx, inside, counts), ctx.Err()
}

// summed gives each circle the total of the rows of counts that members finds.
func (c *Circles) summed(ctx context.Context, members func(circle int) []int, counts matrix.Sparse) matrix.Sparse {
	return sparseRows(ctx, len(c.IDs), counts.Cols, func(i int, add func(int, float32)) {
		sum := make([]float32, counts.Cols)
		for _, row := range members(i) {
			addSparseRow(sum, 1, counts, row)
		}
		for column, count := range sum {
			if count > 0 {
				add(column, count)
			}
		}
	})
}
