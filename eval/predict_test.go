package eval_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/stats"
	"github.com/cityvec/cityvec/internal/testkit"
)

// hidden predicts a target with some labels removed, and measures the predictions on those.
func hidden(t *testing.T, city *datasets.City, vectors *embedding.Embedding, name string, hide func(row int) bool) (r2, covered, width float64) {
	column := must(city.Targets.Column(name))
	truth := column.Values
	column.Values = slices.Clone(truth)
	for row := range truth {
		if hide(row) {
			column.Values[row] = math.NaN()
		}
	}
	p := must(eval.Predict(t.Context(), vectors, city, eval.Labels(datasets.Table{IDs: city.Targets.IDs, Columns: []datasets.Column{column}})))
	var observed, predicted []float64
	for row, y := range truth {
		if unit, found := slices.BinarySearch(p.IDs, city.Targets.IDs[row]); found && hide(row) && !math.IsNaN(y) {
			low, high := p.Targets[0].Low[unit], p.Targets[0].High[unit]
			observed, predicted, width = append(observed, y), append(predicted, p.Targets[0].Predicted[unit]), width+high-low
			if low <= y && y <= high {
				covered++
			}
		}
	}
	return stats.R2(observed, predicted), covered / float64(len(observed)), width / float64(len(observed))
}

func TestIntervalsCoverLabelsThatWereNeverGiven(t *testing.T) {
	city, vectors := grid(36, 1)
	order := stats.NewRandom(1).Permutation(36 * 36)
	r2, scattered, narrow := hidden(t, city, vectors, "both", func(row int) bool { return order[row]%4 == 0 })
	_, remote, wide := hidden(t, city, vectors, "both", func(row int) bool { return row%36 >= 26 })
	within(t, "R² of scattered units", r2, 0.85, 0.97)
	within(t, "their coverage", scattered, 0.85, 0.95)
	within(t, "the coverage of a whole unlabelled side", remote, 0.84, 0.96)
	within(t, "how much wider its intervals are", wide/narrow, 1.5, 5)
}

func TestOutOfFoldPredictionIgnoresItsOwnLabel(t *testing.T) {
	city, vectors := grid(12, 1)
	before := must(eval.Predict(t.Context(), vectors, city)).Targets[2].Predicted
	city.Targets.Columns[2].Values[50] += 30
	after := must(eval.Predict(t.Context(), vectors, city)).Targets[2].Predicted
	if before[50] != after[50] || slices.Equal(before, after) {
		t.Errorf("the unit's own prediction went from %v to %v, or no other moved", before[50], after[50])
	}
}

func TestKrigingOnChicago(t *testing.T) {
	city := must(datasets.Load(t.Context(), testkit.Shared(t, "cities", "chicago")))
	vectors := must(embedding.Load(testkit.Shared(t, "cities", "chicago", "authors", "dist_mob.csv")))
	scores := must(eval.Probe(t.Context(), vectors, city, eval.Targets("median_age", "income", "white_pct"), eval.Using(eval.TunedRidge, eval.Kriging)))
	mean := func(sheet int, row string) float64 { return scores.Sheets[sheet].Row(row).Mean.Value(eval.R2) }
	name := scores.Sheets[0].Rows[0].Name
	within(t, "the gain over ridge", mean(1, name)-mean(0, name), 0.02, 1)
	within(t, "the gain over neighbours", mean(1, name)-mean(0, eval.NeighboursControl), 0.02, 1)
	within(t, "the gain on blocks", mean(3, name)-mean(2, name), 0, 1)
	_, covered, _ := hidden(t, city, vectors, "income", func(row int) bool { return row%4 == 0 })
	within(t, "coverage", covered, 0.86, 0.94)
}

func TestMoranFindsWhatTheModelLeavesOnTheMap(t *testing.T) {
	city, vectors := grid(20, 1)
	p := must(eval.Predict(t.Context(), vectors, city, eval.Under(eval.Ridge)))
	within(t, "I of noise", p.Targets[0].Moran.I, -0.08, 0.08)
	within(t, "I of a missed pattern", p.Targets[1].Moran.I, 0.5, 1)
	within(t, "its p", p.Targets[1].Moran.P, 0, 1e-6)
	within(t, "the difference from Probe", p.Targets[0].Score.Value(eval.R2)-r2(must(eval.Probe(t.Context(), vectors, city)), eval.Ridge, "vectors", 0), 0, 0)
	_, err := eval.Predict(t.Context(), vectors, city, eval.Under(eval.Paper))
	refused(t, err, "holds each unit out once")
}

func TestErrorsByGroup(t *testing.T) {
	city, vectors := grid(20, 1)
	p := must(eval.Predict(t.Context(), vectors, city, eval.Under(eval.Ridge), eval.Targets("smooth")))
	errors := must(p.ErrorsBy(city.Targets, "smooth")).Errors[0]
	within(t, "the bias of the lowest fifth", errors[0].Bias, 1, 2)
	within(t, "the bias of the highest", errors[4].Bias, -2, -1)
	within(t, "the coverage of the middle", errors[2].Covered, 1, 1)
	within(t, "its size", float64(errors[2].Units), 80, 80)

	groups := datasets.Table{IDs: city.Targets.IDs[:6], Columns: []datasets.Column{{Name: "rooms", Values: []float64{1, 1, 1, 1, 2.5, 123456}}}}
	if got := must(p.ErrorsBy(groups, "rooms")); !slices.Equal(got.Groups, []string{"1", "2.5", "123500", "unknown"}) || got.Errors[0][3].Units != 394 {
		t.Errorf("got %+v", got)
	}
	groups.IDs = []string{"a", "b", "c", "d", "e", "f"}
	_, err := p.ErrorsBy(groups, "rooms")
	refused(t, err, "same city and level")
}

func TestPredictionsAndClustersSave(t *testing.T) {
	city, vectors := grid(8, 1)
	p, clusters := must(eval.Predict(t.Context(), vectors, city)), must(eval.Cluster(t.Context(), vectors, eval.K(3)))
	for name, result := range map[string]interface {
		Table() datasets.Table
		Save(string, ...embedding.SaveOption) error
	}{"linear_high": p, "cluster": clusters} {
		path := filepath.Join(t.TempDir(), "result.csv")
		if err := result.Save(path); err != nil {
			t.Fatal(err)
		}
		testkit.Close(t, name, must(must(datasets.ReadTable(path)).Column(name)).Values, must(result.Table().Column(name)).Values, 1e-6)
	}
}
