package curegraph

import (
	"context"
	"slices"

	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/matrix"
)

// poiViews sees the words of the POIs in each ring and their totals, which TF-IDF discards, and
// the POIs that are only counted per region.
func (r *run) poiViews(ctx context.Context) (*views, error) {
	all, places := r.views(POIs), poiPlaces(r.city)
	if r.uses(ctx, POIs, len(r.circles.holding(ctx, r.circles.covering(places))) > 0) {
		bags, _ := r.vocabulary("words of POIs", words.OfEachPOI(r.city.POIs), minUses, poiWords)
		common := commonColumns(bags)
		said, totals := r.views("words of POIs"), r.views("totals of POIs")
		r.eachRing(ctx, places, func(name string, around ring) {
			said.add(name, r.ringWords(ctx, "words of POIs"+name, around.near, product(around.cells, bags)), 1)
			totals.add(name, r.standardised("each total"+name, logged(matrix.Beside(around.totals(), around.sums(common)))), 1)
		})
		all.include(said, 1)
		all.include(totals, sideWeight)
		reviews, err := r.reviewViews(ctx)
		if err != nil {
			return nil, err
		}
		all.include(reviews, sideWeight)
	}
	all.include(r.countViews(ctx), sideWeight)
	return all, nil
}

// commonColumns returns the counts of a vocabulary's first words, which are its most widespread.
func commonColumns(bags matrix.Sparse) matrix.Dense {
	common := matrix.NewDense(bags.Rows, min(commonWords, bags.Cols))
	for i := range common.Rows {
		for j := range common.Cols {
			common.Row(i)[j] = bags.At(i, j)
		}
	}
	return common
}

// ringWords returns the TF-IDF rows of the circles' summed bags, along their leading axes. The rows
// are dense and wide, so only a few circles have theirs at a time.
func (r *run) ringWords(ctx context.Context, name string, near, cells matrix.Sparse) matrix.Dense {
	bags := func(circles []int) matrix.Dense {
		sums := matrix.NewDense(len(circles), cells.Cols)
		eachRow(ctx, len(circles), func(k int) {
			found, weights := near.Row(circles[k])
			for l, cell := range found {
				addSparseRow(sums.Row(k), weights[l], cells, int(cell))
			}
			logged(asRow(sums.Row(k)))
		})
		return sums
	}
	idf := r.keep("idf of "+name, func() matrix.Dense { return rarities(bags(evenly(near.Rows, axisSample))) }).Values
	profiles := func(circles []int) matrix.Dense {
		rows := bags(circles)
		for row := range slices.Chunk(rows.Values, rows.Cols) {
			for j := range row {
				row[j] *= idf[j]
			}
		}
		return linalg.UnitRows(rows)
	}
	axes := r.keep("axes of "+name, func() matrix.Dense { return leadingAxes(profiles(evenly(near.Rows, axisSample)), viewAxes) })
	scores := matrix.NewDense(near.Rows, viewAxes)
	for circles := range slices.Chunk(lists.Indices(near.Rows), axisSample) {
		if ctx.Err() == nil {
			copy(scores.Values[circles[0]*viewAxes:], linalg.Product(linalg.AB, profiles(circles), axes).Values)
		}
	}
	return scores
}

// rarities is words.IDF for dense rows.
func rarities(bags matrix.Dense) matrix.Dense {
	idf := matrix.NewDense(1, bags.Cols)
	for k, count := range bags.Values {
		if count > 0 {
			idf.Values[k%bags.Cols]++
		}
	}
	for j, rows := range idf.Values {
		idf.Values[j] = words.Rarity(bags.Rows, rows)
	}
	return idf
}

// reviewViews sees the reviews that have features or are read by a text model. Their words are
// already among those of their POIs.
func (r *run) reviewViews(ctx context.Context) (*views, error) {
	all := r.views(reviewStage)
	var texts []passage
	var pois []int
	for k, poi := range r.city.POIs {
		for _, review := range poi.Reviews {
			texts, pois = append(texts, passage{review.Text, review.Features}), append(pois, k)
		}
	}
	rows, items := readable(texts)
	if !r.uses(ctx, "features of reviews", items.Features.Rows > 0 || r.TextModel != "" && len(rows) > 0) {
		return all, nil
	}
	from, err := r.textSource(ctx, reviewStage, items)
	if err != nil {
		return nil, err
	}
	said := r.balanced("features of reviews", r.reduced("features of reviews", from.features, viewAxes), 1)
	r.eachRing(ctx, lists.Take(poiPlaces(r.city), lists.Take(pois, rows)), func(name string, around ring) { all.add(name, around.means(said), 1) })
	return all, nil
}

// countViews sees the counts of the region that a circle is centred in, and of those in its rings.
// They are not standardised, which would turn the few regions with a rare category into outliers.
func (r *run) countViews(ctx context.Context) *views {
	all := r.views("counts of POIs")
	bags, centres := regionCounts(r.city)
	if !r.uses(ctx, "counts of POIs", len(bags.Words) > 0) {
		return all
	}
	sparse, _ := r.vocabulary("counted categories", bags, 1, countedCategories)
	counts := sparse.Dense()
	own := r.circles.means(ctx, func(i int) []int {
		return slices.DeleteFunc([]int{r.circles.homes[i]}, func(home int) bool { return home < 0 })
	}, counts)
	all.add(" in the region", logged(own), 1)
	r.eachRing(ctx, centres, func(name string, around ring) {
		all.add(name, logged(matrix.Beside(around.totals(), around.sums(counts))), 1)
	})
	return all
}
