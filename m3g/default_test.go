package m3g_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/m3g"
)

func TestTheDefaultBeatsTheSpectralPeerInRealCounties(t *testing.T) {
	protocols := []eval.Protocol{eval.Paper, eval.Ridge, eval.Blocks}
	// The scores of bench/spectral.py under bench/score.py.
	for name, peer := range map[string][]float64{"washington": {.518, .529, .477}, "cleveland": {.456, .470, .411}} {
		city := must(datasets.Load(t.Context(), testkit.Shared(t, "cities", name)))
		vectors, _ := train(t, city)
		scores := must(eval.Probe(t.Context(), vectors, city, eval.Under(protocols...), eval.WithoutControls()))
		lead := 0.0
		for k, protocol := range protocols {
			lead += (scores.R2(protocol) - peer[k]) / float64(len(protocols))
		}
		if !(lead > 0.02) {
			t.Errorf("in %s the default leads by only %.3f:\n%v", name, lead, scores)
		}
	}
}

func TestEachIdeaChangesTheVectors(t *testing.T) {
	city := datasets.Demo(1, 60)
	city.Photos = nil
	whole, _ := train(t, city, m3g.Width(16))
	for _, idea := range m3g.Ideas() {
		if without, _ := train(t, city, m3g.Width(16), m3g.Skip(idea)); slices.Equal(without.Values, whole.Values) {
			t.Errorf("skipping %s changes nothing", idea)
		}
	}
}

func TestAnySparseFlowsGiveFiniteVectors(t *testing.T) {
	ctx := t.Context()
	testkit.Property(t, func(t *rapid.T) {
		city, n := &datasets.City{Name: "sparse"}, rapid.IntRange(3, 12).Draw(t, "regions")
		for i := range n {
			city.Regions = append(city.Regions, datasets.Area{ID: fmt.Sprint(i)})
		}
		links, end := []datasets.Link{{From: "0", To: "1", Weight: 1}}, rapid.Map(rapid.IntRange(0, n-1), func(i int) string { return fmt.Sprint(i) })
		for range rapid.IntRange(0, 30).Draw(t, "links") {
			links = append(links, datasets.Link{From: end.Draw(t, "from"), To: end.Draw(t, "to"), Weight: rapid.SampledFrom([]float64{1e-6, 1, 2, 1e9}).Draw(t, "weight")})
		}
		city.Flows = datasets.NewLinks(links...)
		vectors, err := m3g.Method(m3g.Width(8), m3g.Epochs(1)).Embed(ctx, city, 0)
		if err != nil || !vectors.Finite() || vectors.Rows != n || vectors.Cols != 8 {
			t.Fatalf("got %v and the error %v", vectors, err)
		}
	})
}
