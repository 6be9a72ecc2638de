package curegraph_test

import (
	"testing"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/testkit"
)

func TestChicagosHealthIsPredictedBetterThanByTheShortcuts(t *testing.T) {
	city := must(datasets.Load(t.Context(), testkit.Shared(t, "cities", "chicago")))
	health := must(datasets.ReadTable(testkit.Shared(t, "cities", "chicago", "health.csv")))
	tracts := must(must(curegraph.TrainCureGraph(t.Context(), city)).Pool(city, datasets.Region))
	scores := must(eval.Probe(t.Context(), tracts, city, eval.Labels(health), eval.WithoutControls()))
	// The five nearest labels score .738 on random folds, and raw features .429 on blocks.
	if ridge, blocks := scores.R2(eval.Ridge), scores.R2(eval.Blocks); tracts.Rows != 454 || ridge < 0.75 || blocks < 0.5 {
		t.Errorf("%d tracts score %.3f on random folds and %.3f on blocks", tracts.Rows, ridge, blocks)
	}
}
