package curegraph

import (
	"slices"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/testkit"
)

func TestReviewsOfHeldOutRestaurantsSeparateByRating(t *testing.T) {
	city := must(datasets.Load(t.Context(), testkit.Shared(t, "cities", "nyc")))
	reviewed := slices.DeleteFunc(slices.Clone(city.POIs), func(poi datasets.POI) bool { return len(poi.Reviews) == 0 })
	seen := &datasets.City{Residences: []datasets.Residence{{ID: "a", Point: reviewed[1].Point}}}
	var heldOut []datasets.Review
	var stars []int
	for k, poi := range reviewed {
		if k%4 != 0 {
			seen.POIs = append(seen.POIs, poi)
			continue
		}
		for _, review := range poi.Reviews {
			heldOut, stars = append(heldOut, review), append(stars, int(review.Rating))
		}
	}
	for name, c := range map[string]struct {
		opts []Option
		gain float64
	}{
		"the paper's settings": {nil, 0.005},
		"the documented call":  {[]Option{ReviewShare(1), ReviewStage(Schedule{Temperature: 0.2})}, 0.1},
	} {
		trained := must(Encode(t.Context(), seen, append(c.opts, FineTune(false))...))
		before, after, err := ReviewVectors(t.Context(), trained, heldOut)
		if err != nil {
			t.Fatal(err)
		}
		was, is := separation(before.Clone(), stars), separation(after, stars)
		linalg.Centre(before) // which widens all gaps between cosines, with no training
		centred := separation(before, stars)
		if t.Logf("%s, %d held-out reviews: from %.4f (%.4f centred) to %.4f", name, len(stars), was, centred, is); is < max(was, centred)+c.gain {
			t.Errorf("%s: training did not help", name)
		}
	}
}

func TestFineTuningTrainsTheNetworksAndTheModelKeepsThem(t *testing.T) {
	city, short := picturedCity(), Schedule{Batch: 4, Epochs: 1}
	city.Photos = slices.DeleteFunc(city.Photos, func(photo datasets.Photo) bool { return photo.Residence == "" })[:2]
	opts := quickPaper(FineTune(true), ReviewShare(0.3), PhotoStage(Schedule{Batch: 2, Epochs: 1, Rate: 1e-4}), TextStage(short), ReviewStage(short), Radius(100))
	city.POIs[0].Point = city.Residences[0].Point
	trained := must(TrainCureGraph(t.Context(), city, opts...))
	text := must(encoders.LoadTextBackbone(t.Context(), []string{"a home"})).Weights
	for stage, pretrained := range map[string]model{Photos: must(encoders.LoadPhotoBackbone(t.Context())).Weights, descriptions: text, reviewStage: text} {
		changed := 0
		for name, weight := range pretrained {
			if tuned := trained.Weights[stage+"/"+name]; tuned.Rows > 0 && !slices.Equal(tuned.Values, weight.Values) {
				changed++
			}
		}
		if changed < len(pretrained)/2 || !strings.Contains(trained.String(), stage+" is fine-tuned") {
			t.Errorf("%s: %d of the network's %d weights changed, in %v", stage, changed, len(pretrained), trained)
		}
	}
	testkit.Close(t, "applied", must(Apply(t.Context(), trained, city)).Values, trained.Values, 1e-4)
}

func TestEncodersLowerTheirLossesAndKeepTheirStart(t *testing.T) {
	city := smallCity()
	encoded := must(Encode(t.Context(), city, FineTune(false), PhotoWidth(32), TextStage(Schedule{Epochs: 10})))
	for _, curve := range encoded.Losses {
		if curve.Losses[len(curve.Losses)-1] >= curve.Losses[0] {
			t.Errorf("the losses of %s are %v", curve.Stage, curve.Losses)
		}
	}
	if len(encoded.Losses) != 3 {
		t.Errorf("%d encoders were trained", len(encoded.Losses))
	}
	photos := must(must(BuildCircles(t.Context(), city)).Contents(encoded.IDs[0])).Photos
	mean := make([]float32, len(photos[0].Features))
	for _, photo := range photos {
		addScaled(mean, 1/float32(len(photos)), photo.Features)
	}
	testkit.Close(t, "photos before training", must(must(encoded.Variant(embedding.Untrained)).Block(Photos)).Row(0), mean, 1e-5)
}
