package words_test

import (
	"slices"
	"testing"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/internal/words"
)

func TestTokens(t *testing.T) {
	got := words.Tokens("The CAFÉ at Carmelo’s, 4.5 stars! 绿洲康城 弄")
	if want := []string{"café", "carmelo's", "4.5", "stars", "绿洲", "洲康", "康城", "弄"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPOIBagsKeepCommonWordsAndCountReviewWordsOncePerPOI(t *testing.T) {
	square := orb.MultiPolygon{orb.Bound{Max: orb.Point{1, 1}}.ToPolygon()}
	poi := datasets.POI{Point: orb.Point{0.5, 0.5}, Categories: []string{"cafe"}, Rating: 4.4, Reviews: []datasets.Review{{Text: "The tea, the tea!"}, {Text: "Tea"}}}
	city := &datasets.City{
		Regions:   []datasets.Area{{ID: "a", Shape: square}},
		POIs:      append(slices.Repeat([]datasets.POI{poi}, 7), datasets.POI{Point: orb.Point{2, 2}, Categories: []string{"cafe"}}),
		POICounts: []datasets.Count{{Region: "a", Category: "cafe", Count: 3}, {Region: "a", Category: "zoo", Count: 4}},
	}
	bags := words.OfPOIs(city)
	if want := []string{"category:cafe", "rating:4.5", "tea"}; !slices.Equal(bags.Words, want) {
		t.Fatalf("got %q, want %q", bags.Words, want)
	}
	testkit.Close(t, "counts", bags.Counts.Values, []float64{10, 7, 7}, 0)
}
