package eval_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/stats"
	"github.com/cityvec/cityvec/internal/testkit"
)

func TestElbowFindsPlantedClusters(t *testing.T) {
	_, vectors := grid(12, 1)
	planted := func(i int) int { return []int{0, 0, 0, 1, 1, 2}[i%6] }
	for i := range vectors.Rows {
		vectors.Row(i)[planted(i)] += 20
	}
	clusters := must(eval.Cluster(t.Context(), subset(vectors, stats.NewRandom(1).Permutation(144))))
	if clusters.K != 3 || len(clusters.Inertia) != 10 || !slices.Equal(clusters.Sizes, []int{72, 48, 24}) {
		t.Fatalf("got %d clusters of %v", clusters.K, clusters.Sizes)
	}
	for i, label := range clusters.Labels {
		if label != planted(i) || clusters.IDs[i] != vectors.IDs[i] {
			t.Fatalf("%s is in cluster %d", clusters.IDs[i], label)
		}
	}
	_, err := eval.Cluster(t.Context(), vectors, eval.K(145))
	refused(t, err, "cannot form 145")
	clear(vectors.Values)
	if alike := must(eval.Cluster(t.Context(), vectors, eval.K(4))); alike.K != 1 || len(alike.Notes) != 1 {
		t.Errorf("equal vectors gave %d clusters and the notes %q", alike.K, alike.Notes)
	}
}

func TestShapleyCreditsTheBlocksThatCarryTheLabel(t *testing.T) {
	city, vectors := grid(16, 1)
	_, err := eval.Shapley(t.Context(), vectors, city)
	refused(t, err, "have 0 Blocks")
	vectors.Blocks = []embedding.Block{{Name: "strong", To: 1}, {Name: "weak", From: 1, To: 2}, {Name: "idle", From: 2, To: 6}}
	for _, model := range []eval.Model{eval.TunedRidge, eval.Forest} {
		a := must(eval.Shapley(t.Context(), vectors, city, eval.Targets("linear"), eval.Using(model), eval.Sample(80)))
		c := a.Targets[0]
		testkit.Close(t, "mean magnitudes", c.MeanAbs, []float64{0.8, 0.4, 0}, 0.15)
		testkit.Close(t, "correlations", c.Correlation[:2], []float64{1, -1}, 0.05)
		var sums, labels []float64
		for i, id := range a.IDs {
			sums = append(sums, c.Base+c.Values[0][i]+c.Values[1][i]+c.Values[2][i])
			labels = append(labels, city.Targets.Columns[0].Values[slices.Index(city.Targets.IDs, id)])
		}
		within(t, fmt.Sprintf("R² of the %d sums", len(sums)), stats.R2(labels, sums), 0.85, 1)
	}
	vectors.Blocks[2].To = 9
	_, err = eval.Shapley(t.Context(), vectors, city)
	refused(t, err, "cover 9 columns")
}

func TestCorrelateJoinsByID(t *testing.T) {
	city, _ := grid(8, 1)
	testkit.Oracle(t, "pearson", func(t *testing.T, in, want testkit.Fields) {
		x := datasets.Table{IDs: city.Targets.IDs[:11], Columns: []datasets.Column{{Name: "x", Values: append(in.Flat("x"), math.NaN())}}}
		order := stats.NewRandom(1).Permutation(12)
		y := datasets.Table{IDs: lists.Take(city.Targets.IDs, order), Columns: []datasets.Column{{Name: "y", Values: lists.Take(append(in.Flat("y"), 5, 6), order)}}}
		c := must(eval.Correlate(city, x, "x", y, "y"))
		testkit.Close(t, "r and p", []float64{c.R, c.P}, []float64{want.Number("r"), want.Number("p")}, testkit.Float64)
	})
}
