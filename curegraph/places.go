package curegraph

import (
	"context"
	"slices"
	"strings"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/matrix"
)

// maxCategories bounds the width of Eq. 14's rows, for cities whose "categories" are nearly all different.
const maxCategories = 4096

func poiPlaces(city *datasets.City) []orb.Point {
	return lists.Map(city.POIs, func(poi datasets.POI) orb.Point { return poi.Point })
}

// regionCounts returns the POIs that are known only per region, as regions × categories, and the
// regions' centres. Regions without shapes cannot be matched with circles, and so give none.
func regionCounts(city *datasets.City) (words.Bags, []orb.Point) {
	ids, centres := city.Centres(datasets.Region)
	var counter words.Counter
	for _, count := range city.POICounts {
		if row, _ := slices.BinarySearch(ids, count.Region); centres != nil && count.Category != "" {
			counter.Add(row, "", count.Category, count.Count)
		}
	}
	return counter.Bags(len(centres), nil), centres
}

// places returns the city's POIs as rows of counts per category, and a search for a circle's rows.
// In a city that has only counts, the rows are regions, and a circle holds the one it is centred
// in and those whose centres it covers.
func (c *Circles) places() (words.Bags, func(circle int) []int) {
	if len(c.city.POIs) == 0 {
		counts, centres := regionCounts(c.city)
		covered := c.covering(centres)
		return counts, func(i int) []int {
			regions := covered(i)
			if c.homes[i] >= 0 && !slices.Contains(regions, c.homes[i]) {
				regions = append(regions, c.homes[i])
			}
			return regions
		}
	}
	var counter words.Counter
	for k, poi := range c.city.POIs {
		for _, category := range poi.Categories {
			if category != "" {
				counter.Add(k, "", category, 1)
			}
		}
	}
	return counter.Bags(len(c.city.POIs), nil), c.covering(poiPlaces(c.city))
}

// profiles returns the circles' TF-IDF rows over POI categories. Without categories all rows are
// equal, which leaves Eq. 14 with distance alone.
func (r *run) profiles(ctx context.Context, c *Circles) (matrix.Sparse, error) {
	key := store.NewKey("curegraph-categories", c.Centres, c.Metres, r.city.POIs, r.city.POICounts, r.city.Regions)
	bags, err := store.Memo(ctx, key, func() (words.Bags, error) {
		places, inside := c.places()
		return words.Bags{Words: places.Words, Counts: c.summed(ctx, inside, places.Counts)}, ctx.Err()
	})
	if err != nil {
		return matrix.Sparse{}, err
	}
	if !r.uses(ctx, "POI categories", len(bags.Counts.Values) > 0) {
		if !slices.Contains(r.Without, POIs) {
			r.book.Note(ctx, "no circle holds a POI with a category, so circles are linked by distance alone")
		}
		return sparseRows(ctx, len(c.IDs), 1, func(_ int, add func(int, float32)) { add(0, 1) }), ctx.Err()
	}
	counts, unknown := r.vocabulary("categories", bags, 1, maxCategories)
	if r.applying && len(unknown) > 0 {
		r.book.Note(ctx, "the model was not trained on %d of this city's POI categories, such as %s", len(unknown), strings.Join(unknown[:min(5, len(unknown))], ", "))
	}
	return r.tfidf("idf of categories", counts), nil
}
