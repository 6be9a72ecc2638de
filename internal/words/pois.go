package words

import (
	"math"
	"slices"
	"strconv"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
)

// The kinds of POI words. Review words have none.
const (
	Category = "category"
	Name     = "name"
	Rating   = "rating"
	Price    = "price"
)

// Urban2Vec's limits, which drop words too rare to learn from and review words too common to tell places apart.
const (
	minCount                     = 5
	minReviewPOIs, maxReviewPOIs = 7, 1499
)

// OfPOIs pools the POIs and POI counts of a tidy city into one bag per region: categories, words of
// names, ratings to the half star, prices, and review words, each of those once per POI.
func OfPOIs(city *datasets.City) Bags {
	var c Counter
	points := make([]orb.Point, len(city.POIs))
	for i, poi := range city.POIs {
		points[i] = poi.Point
	}
	rows := make(map[string]int, len(city.Regions))
	for i, region := range city.Regions {
		rows[region.ID] = i
	}
	for i, region := range city.Locate(datasets.Region, points) {
		if id := city.POIs[i].Region; id != "" {
			region = rows[id]
		}
		if region >= 0 {
			c.addPOI(region, &city.POIs[i])
		}
	}
	for _, count := range city.POICounts {
		if count.Category != "" {
			c.Add(rows[count.Region], Category, count.Category, count.Count)
		}
	}
	return c.Bags(len(city.Regions), func(kind string, total float64) bool {
		if kind == "" {
			return total >= minReviewPOIs && total <= maxReviewPOIs
		}
		return total >= minCount
	})
}

// OfEachPOI returns one bag per POI, with the words that OfPOIs pools, however rare.
func OfEachPOI(pois []datasets.POI) Bags {
	var c Counter
	for i := range pois {
		c.addPOI(i, &pois[i])
	}
	return c.Bags(len(pois), nil)
}

func (c *Counter) addPOI(row int, poi *datasets.POI) {
	for _, category := range poi.Categories {
		if category != "" {
			c.Add(row, Category, category, 1)
		}
	}
	for _, token := range Tokens(poi.Name) {
		c.Add(row, Name, token, 1)
	}
	if poi.Rating > 0 {
		c.Add(row, Rating, strconv.FormatFloat(math.Round(2*poi.Rating)/2, 'f', -1, 64), 1)
	}
	if poi.Price != "" {
		c.Add(row, Price, poi.Price, 1)
	}
	var said []string
	for _, review := range poi.Reviews {
		said = append(said, Tokens(review.Text)...)
	}
	slices.Sort(said)
	for _, token := range slices.Compact(said) {
		c.Add(row, "", token, 1)
	}
}
