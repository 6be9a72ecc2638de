package m3g_test

import (
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/m3g"
)

func BenchmarkEdgeStage(b *testing.B) {
	graph := must(m3g.BuildMultigraph(datasets.Demo(1, 1280)))
	for b.Loop() {
		testkit.FreshStore(b)
		must(m3g.TrainM3G(b.Context(), graph, m3g.Paper(), m3g.Without(m3g.Photos, m3g.POIs), m3g.Epochs(2)))
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N)/(2*1280*800/512), "µs/step")
}

func BenchmarkDefaultRecipe(b *testing.B) {
	graph := must(m3g.BuildMultigraph(datasets.Demo(1, 2000)))
	for b.Loop() {
		testkit.FreshStore(b)
		must(m3g.TrainM3G(b.Context(), graph))
	}
}
