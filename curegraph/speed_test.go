package curegraph

import (
	"fmt"
	"testing"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/testkit"
)

// syntheticStreets has square streets of 25 residences. Each has 768 random values for its
// description and for a photo, and eight POIs in the paper's ten categories.
func syntheticStreets(streets int) *datasets.City {
	city, rng := &datasets.City{Name: "streets", Synthetic: true}, fit.Random(1, "")
	for s := range streets {
		x, y := float64(s%45*2), float64(s/45*2)
		spot := func() orb.Point { return at(x+2*rng.Float64(), y+2*rng.Float64()) }
		square := orb.Bound{Min: at(x, y), Max: at(x+2, y+2)}.ToPolygon()
		city.Districts = append(city.Districts, datasets.Area{ID: fmt.Sprint(s), Shape: orb.MultiPolygon{square}})
		for k := range 25 {
			id, features := fmt.Sprint(s, "-", k), fit.Normal(rng, 2, 768, 1)
			city.Residences = append(city.Residences, datasets.Residence{ID: id, Point: spot(), Features: features.Row(0)})
			city.Photos = append(city.Photos, datasets.Photo{Residence: id, Features: features.Row(1)})
			for range 8 {
				name := fmt.Sprint("word", rng.IntN(1+rng.IntN(3000)))
				city.POIs = append(city.POIs, datasets.POI{Point: spot(), Name: name, Categories: []string{fmt.Sprint("kind", rng.IntN(10))}})
			}
		}
	}
	return must(city.Tidy())
}

// BenchmarkSMGCN trains the paper's graph stage on random features, at the size of its Beijing.
// An epoch's 204 streets go in seven even batches, so a step is counted as 32 streets.
func BenchmarkSMGCN(b *testing.B) {
	const streets = 204
	ctx, rng := b.Context(), fit.Random(1, "")
	r := must(newRun(ctx, syntheticStreets(streets), must(settle([]Option{Paper()})), nil))
	r.circles = must(r.buildCircles(ctx))
	n := len(r.circles.IDs)
	g := r.newGraphModel([]modality{
		{name: Text, after: fit.Normal(rng, n, 128, 1), circles: lists.Indices(n), projected: true},
		{name: Photos, after: fit.Normal(rng, n, 768, 1), circles: lists.Indices(n)},
		{name: POIs, after: fit.Normal(rng, n, 768, 1), circles: lists.Indices(n)},
	})
	problem, device := g.problem(ctx, g.startingWeights(), paperEpochs), must(r.backend.Open())
	for b.Loop() {
		must(fit.Run(ctx, device, problem))
	}
	b.ReportMetric(float64(b.Elapsed().Milliseconds())/float64(b.N)/(paperEpochs*streets/32.0), "ms/step")
}

// BenchmarkDefaultRecipe is a whole run with precomputed features, from an empty store.
func BenchmarkDefaultRecipe(b *testing.B) {
	for _, streets := range []int{204, 2000} {
		b.Run(fmt.Sprint(25*streets), func(b *testing.B) {
			city := syntheticStreets(streets)
			for b.Loop() {
				testkit.FreshStore(b)
				must(TrainCureGraph(b.Context(), city))
			}
		})
	}
}
