package eval_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/stats"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/progress"
)

func r2(scores *eval.Scores, protocol eval.Protocol, row string, target int) float64 {
	return scores.Sheet(protocol).Row(row).Targets[target].Value(eval.R2)
}

func rowNames(scores *eval.Scores) (names []string) {
	for _, row := range scores.Sheets[0].Rows {
		names = append(names, row.Name)
	}
	return names
}

func TestProbeTellsWhatVectorsKnowFromWhatTheMapKnows(t *testing.T) {
	city, vectors := grid(20, 1)
	vectors.Provenance.Method = "noise"
	vectors.Variants = map[string]*embedding.Embedding{embedding.Untrained: {IDs: vectors.IDs, Dense: vectors.Columns(2, 6)}}
	scores := must(eval.Probe(t.Context(), vectors, city))
	within(t, "linear by vectors", r2(scores, eval.Ridge, "noise", 0), 0.9, 0.96)
	within(t, "linear by vectors, in blocks", r2(scores, eval.Blocks, "noise", 0), 0.9, 0.96)
	within(t, "smooth by vectors", r2(scores, eval.Ridge, "noise", 1), -0.05, 0.02)
	within(t, "linear by untrained", r2(scores, eval.Ridge, eval.UntrainedControl, 0), -0.05, 0.02)
	within(t, "linear by the mean", r2(scores, eval.Ridge, eval.MeanControl, 0), -0.05, 0)
	within(t, "smooth by neighbours", r2(scores, eval.Ridge, eval.NeighboursControl, 1), 0.7, 0.95)
	within(t, "smooth by neighbours, in blocks", r2(scores, eval.Blocks, eval.NeighboursControl, 1), -1, 0.55)
	if !scores.Synthetic || scores.City != "grid" || scores.Provenance[0].Method != "noise" {
		t.Errorf("the origin is %+v", scores.Origin)
	}
}

func TestNothingIsFittedOnTestUnits(t *testing.T) {
	city, _ := grid(12, 1)
	random, x := rand.New(rand.NewPCG(2, 2)), matrix.NewDense(144, 200) // enough columns to fit any label
	for i := range x.Values {
		x.Values[i] = float32(random.NormFloat64())
	}
	scores := must(eval.Probe(t.Context(), must(embedding.New(datasets.Region, city.Targets.IDs, x)), city, eval.Targets("linear"),
		eval.Under(eval.Ridge), eval.Using(eval.LeastSquares, eval.Forest, eval.TunedRidge, eval.PlainRidge, eval.Kriging), eval.WithoutControls()))
	for _, sheet := range scores.Sheets {
		within(t, sheet.Description, sheet.Rows[0].Mean.Value(eval.R2), -5, 0.08)
	}
}

func TestScoresIgnoreRowOrderAndCores(t *testing.T) {
	city, vectors := grid(10, 1)
	city.Targets.Columns[1].Values[7] = math.NaN()
	run := func(city *datasets.City, vectors *embedding.Embedding, cores int) string {
		testkit.FreshStore(t)
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		return fmt.Sprint(must(eval.Probe(t.Context(), vectors, city, eval.Under(eval.Ridge, eval.Blocks), eval.Using(eval.Forest, eval.Kriging))).Sheets)
	}
	order, shuffled := stats.NewRandom(5).Permutation(100), *city
	shuffled.Regions, shuffled.Targets = lists.Take(city.Regions, order), datasets.Table{IDs: lists.Take(city.Targets.IDs, order)}
	for _, column := range city.Targets.Columns {
		shuffled.Targets.Columns = append(shuffled.Targets.Columns, datasets.Column{Name: column.Name, Values: lists.Take(column.Values, order)})
	}
	if run(city, vectors, 1) != run(&shuffled, subset(vectors, stats.NewRandom(6).Permutation(100)), 4) {
		t.Error("the scores differ")
	}
}

func TestRepeatedProbeFitsNothingUntilSomethingChanges(t *testing.T) {
	testkit.FreshStore(t)
	city, vectors := grid(8, 1)
	var last progress.Event
	run := func(opts ...eval.Option) (string, bool) {
		last = progress.Event{}
		scores := must(eval.Probe(progress.WithHook(t.Context(), func(e progress.Event) { last = e }), vectors, city, opts...))
		if last.Done != last.Total {
			t.Errorf("progress ended at %+v", last)
		}
		return fmt.Sprint(scores), last.Total > 0
	}
	first, _ := run()
	if again, worked := run(); worked || again != first {
		t.Error("the stored result was not returned")
	}
	seeded, _ := run(eval.Seed(1))
	city.Targets.Columns[0].Values[3]++
	relabelled, _ := run()
	vectors.Values[3]++
	if moved, _ := run(); seeded == first || relabelled == first || moved == relabelled {
		t.Error("a change went unnoticed")
	}
}

func TestCoverageCountsWhatIsLeftOut(t *testing.T) {
	city, vectors := grid(10, 1)
	vectors = subset(vectors, lists.Indices(90))
	vectors.IDs[0] = "elsewhere"
	labels := datasets.Table{IDs: append(slices.Clone(city.Targets.IDs[:80]), "abroad", "at sea"), Columns: []datasets.Column{
		{Name: "kept", Values: city.Targets.Columns[0].Values[:82], Simulated: true},
		{Name: "flat", Values: make([]float64, 82)},
		{Name: "rare", Values: append([]float64{1, 2, 3}, slices.Repeat([]float64{math.NaN()}, 79)...)},
	}}
	scores := must(eval.Probe(t.Context(), vectors, city, eval.Labels(labels)))
	if want := (eval.Coverage{Units: 100, Scored: 79, NoVector: 11, NoLabel: 10, UnknownVectors: 1, UnknownLabels: 2}); scores.Coverage != want {
		t.Errorf("got %+v, want %+v", scores.Coverage, want)
	}
	notes := strings.Join(scores.Notes, " ")
	if len(scores.Targets) != 1 || !scores.Targets[0].Simulated || !strings.Contains(notes, `"flat" is left out`) || !strings.Contains(notes, `"rare" is left out`) {
		t.Errorf("got targets %+v and notes %q", scores.Targets, notes)
	}
}

func TestCityWithoutGeometry(t *testing.T) {
	city, vectors := grid(8, 1)
	for i := range city.Regions {
		city.Regions[i].Shape = nil
	}
	scores := must(eval.Probe(t.Context(), vectors, city))
	if len(scores.Sheets) != 1 || !slices.Equal(rowNames(scores), []string{"vectors", eval.MeanControl}) {
		t.Errorf("got %d sheets with rows %q", len(scores.Sheets), rowNames(scores))
	}
	predictions := must(eval.Predict(t.Context(), vectors, city, eval.Targets("linear")))
	within(t, "R² of predictions", predictions.Targets[0].Score.Value(eval.R2), 0.8, 1)
	for _, option := range []eval.Option{eval.Under(eval.Blocks), eval.Using(eval.Kriging)} {
		_, err := eval.Probe(t.Context(), vectors, city, option)
		refused(t, err, "has no geometry")
	}
	_, err := eval.Probe(t.Context(), vectors, city, eval.SumByDistrict())
	refused(t, err, "lacks the shapes")
}

func TestClassLabels(t *testing.T) {
	city, vectors := grid(16, 1)
	side := datasets.Column{Name: "side", Classes: []string{"west", "east"}}
	for i := range vectors.Rows {
		side.Values = append(side.Values, 0.5+math.Copysign(0.5, float64(vectors.Row(i)[0])))
	}
	city.Targets.Columns = []datasets.Column{side, city.Targets.Columns[0]}
	sheet := must(eval.Probe(t.Context(), vectors, city)).Sheet(eval.Ridge)
	within(t, "accuracy", sheet.Rows[0].Targets[0].Value(eval.Accuracy), 0.92, 1)
	within(t, "macro F1 of the commonest class", sheet.Row(eval.MeanControl).Targets[0].Value(eval.MacroF1), 0.3, 0.5)
	within(t, "mean R², which is the number's alone", sheet.Rows[0].Mean.Value(eval.R2), 0.9, 0.96)
}

func TestCureGraphProtocolClipsOnlyCounts(t *testing.T) {
	city, vectors := grid(12, 1)
	counts := city.Targets.Columns[1].Values
	for i, v := range city.Targets.Columns[0].Values {
		counts[i] = max(0, v)
	}
	predictions := must(eval.Predict(t.Context(), vectors, city, eval.Under(eval.CureGraph)))
	within(t, "the lowest signed prediction", slices.Min(predictions.Targets[0].Predicted), -9, -1)
	within(t, "the lowest count", slices.Min(predictions.Targets[1].Predicted), 0, 0)
}

func TestLabelsInOneCornerStillGetBlocks(t *testing.T) {
	city, vectors := grid(40, 1)
	var corner []int
	for i := range 16 {
		corner = append(corner, i/4*40+i%4)
	}
	scores := must(eval.Probe(t.Context(), subset(vectors, corner), city, eval.Targets("linear"), eval.Under(eval.Blocks)))
	within(t, "R²", scores.R2(eval.Blocks), 0.3, 1)
}

func TestProbeRefusesBadInput(t *testing.T) {
	for cause, spoil := range map[string]func(*datasets.City, *embedding.Embedding) eval.Option{
		"none of the 64 ids": func(_ *datasets.City, v *embedding.Embedding) eval.Option {
			for i := range v.IDs {
				v.IDs[i] += "x"
			}
			return nil
		},
		"spell ids alike": func(_ *datasets.City, v *embedding.Embedding) eval.Option { v.IDs[3] = "R00003"; return nil },
		"has two vectors": func(_ *datasets.City, v *embedding.Embedding) eval.Option { v.IDs[3] = v.IDs[9]; return nil },
		`"r00001" holds NaN`: func(_ *datasets.City, v *embedding.Embedding) eval.Option {
			v.Values[7] = float32(math.NaN())
			return nil
		},
		"do not agree":         func(_ *datasets.City, v *embedding.Embedding) eval.Option { v.Rows++; return nil },
		"there are no vectors": func(_ *datasets.City, v *embedding.Embedding) eval.Option { v.IDs = nil; return nil },
		"there are no labels":  func(c *datasets.City, _ *embedding.Embedding) eval.Option { c.Targets.Columns = nil; return nil },
		"10 are needed":        func(_ *datasets.City, v *embedding.Embedding) eval.Option { *v = *subset(v, []int{1, 2}); return nil },
		`no column "wealth"`:   func(*datasets.City, *embedding.Embedding) eval.Option { return eval.Targets("wealth") },
		`no protocol "kfold"`:  func(*datasets.City, *embedding.Embedding) eval.Option { return eval.Under("kfold") },
		`no model "svm"`:       func(*datasets.City, *embedding.Embedding) eval.Option { return eval.Using("svm") },
		"2 values for 1 ids": func(*datasets.City, *embedding.Embedding) eval.Option {
			return eval.Labels(datasets.Table{IDs: []string{"r00001"}, Columns: []datasets.Column{{Name: "y", Values: []float64{1, 2}}}})
		},
	} {
		city, vectors := grid(8, 1)
		vectors.IDs = slices.Clone(vectors.IDs)
		option := spoil(city, vectors)
		if option == nil {
			option = eval.Seed(0)
		}
		_, err := eval.Probe(t.Context(), vectors, city, option)
		refused(t, err, cause)
	}
	city, vectors := grid(8, 1)
	_, err := eval.Probe(t.Context(), nil, city)
	refused(t, err, "no vectors")
	_, err = eval.Probe(t.Context(), vectors, nil)
	refused(t, err, "neither regions nor residences")
}

func TestCancelledProbeStoresNothing(t *testing.T) {
	testkit.FreshStore(t)
	city, vectors := grid(8, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts := []eval.Option{eval.Under(eval.Ridge), eval.Using(eval.Forest)}
	if _, err := eval.Probe(progress.WithHook(ctx, func(progress.Event) { cancel() }), vectors, city, opts...); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	after := fmt.Sprint(must(eval.Probe(t.Context(), vectors, city, opts...)))
	if testkit.FreshStore(t); after != fmt.Sprint(must(eval.Probe(t.Context(), vectors, city, opts...))) {
		t.Error("the interrupted call left a result behind")
	}
}
