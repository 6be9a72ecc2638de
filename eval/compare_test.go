package eval_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/progress"
)

// blurred is a method whose vectors are the given ones plus noise that follows the seed.
func blurred(vectors *embedding.Embedding, noise float64, runs *int) embedding.Method {
	return embedding.MethodFunc("blurred", fmt.Sprint(noise), func(_ context.Context, _ *datasets.City, seed uint64) (*embedding.Embedding, error) {
		*runs++
		random, copied := rand.New(rand.NewPCG(seed, math.Float64bits(noise))), subset(vectors, lists.Indices(vectors.Rows))
		for i := range copied.Values {
			copied.Values[i] += float32(noise * random.NormFloat64())
		}
		return copied, nil
	})
}

func TestAnIntervalStopsAtThePerfectScore(t *testing.T) {
	city, vectors := grid(16, 1)
	wild := subset(vectors, lists.Indices(vectors.Rows))
	for k := range wild.Row(0) {
		wild.Row(0)[k] = 1e4
	}
	scores := must(eval.Compare(t.Context(), city, []embedding.Method{eval.Finished("wild", wild)},
		eval.Targets("linear"), eval.Under(eval.Blocks), eval.WithoutControls()))
	if r2 := scores.Sheets[0].Rows[0].Targets[0][eval.R2]; r2.Value > -10 || r2.High != 1 {
		t.Errorf("one wild vector gave %+v", r2)
	}
}

func TestComparePairsRowsOnSharedUnits(t *testing.T) {
	testkit.FreshStore(t)
	city, vectors := grid(16, 1)
	part := subset(vectors, lists.Indices(200))
	scores := must(eval.Compare(t.Context(), city, []embedding.Method{
		eval.Finished("whole", vectors), eval.Named("part", eval.Finished("", part)), blurred(vectors, 0.2, new(int)),
	}, eval.Targets("linear", "both"), eval.Under(eval.Paper, eval.Ridge, eval.Blocks)))
	if scores.Coverage.Scored != 200 || scores.Seeds != 3 || scores.Reference != "whole" {
		t.Errorf("got %+v, %d seeds, against %q", scores.Coverage, scores.Seeds, scores.Reference)
	}
	alone := must(eval.Probe(t.Context(), part, city, eval.Targets("linear", "both"), eval.Under(eval.Paper, eval.Ridge, eval.Blocks)))
	for _, sheet := range scores.Sheets {
		whole, same, worse := sheet.Rows[0], sheet.Rows[1].MeanGain[eval.R2], sheet.Rows[2]
		within(t, "the difference from Probe", whole.Mean.Value(eval.R2)-alone.R2(sheet.Protocol), -1e-12, 1e-12)
		within(t, "the gain of equal vectors", max(math.Abs(same.Low), math.Abs(same.High)), 0, 1e-12)
		gain, own := worse.Gains[0][eval.R2], worse.Targets[0][eval.R2]
		within(t, "the gain less the difference", gain.Value-own.Value+whole.Targets[0].Value(eval.R2), -1e-12, 1e-12)
		within(t, "the top of the loss to noise", gain.High, -0.06, -0.001)
		within(t, "the deviation", own.SD, 1e-4, 0.1)
		if whole.Gains != nil {
			t.Error("the reference has gains")
		}
	}
}

// Over many cities drawn alike, the interval should hold their mean score about 95% of the time.
func TestConfidenceIntervalsCover(t *testing.T) {
	var estimates []eval.Estimate
	mean, covered := 0.0, 0.0
	for seed := range uint64(100) {
		city, vectors := grid(12, seed)
		scores := must(eval.Compare(t.Context(), city, []embedding.Method{eval.Finished("v", vectors)},
			eval.Targets("linear"), eval.Under(eval.CureGraph), eval.WithoutControls()))
		estimates = append(estimates, scores.Sheets[0].Rows[0].Mean[eval.R2])
		mean += scores.R2(eval.CureGraph) / 100
	}
	for _, e := range estimates {
		if e.Low <= mean && mean <= e.High {
			covered++
		}
	}
	within(t, "the number of 100 intervals that cover", covered, 87, 99)
}

func TestAblateTrainsOnlyNewValues(t *testing.T) {
	testkit.FreshStore(t)
	city, vectors := grid(10, 1)
	runs := 0
	method := func(noise float64) embedding.Method { return blurred(vectors, noise, &runs) }
	must(eval.Ablate(t.Context(), city, "noise", []float64{0.1, 1}, method, eval.Seeds(2)))
	scores := must(eval.Ablate(t.Context(), city, "noise", []float64{0.1, 1, 5}, method, eval.Seeds(2), eval.Against(eval.MeanControl)))
	if runs != 6 || scores.Varied != "noise" || !slices.Equal(rowNames(scores)[:3], []string{"0.1", "1", "5"}) {
		t.Errorf("%d runs gave the rows %q", runs, rowNames(scores))
	}
	within(t, "the gain over the mean", scores.Sheets[0].Rows[0].Gains[0][eval.R2].Low, 0.75, 1)
}

type spy struct {
	vectors *embedding.Embedding
	labels  *int
}

func (spy) Name() string { return "spy" }

func (s spy) Embed(_ context.Context, city *datasets.City, _ uint64) (*embedding.Embedding, error) {
	if *s.labels += len(city.Targets.Columns); s.vectors == nil {
		return nil, errors.ErrUnsupported
	}
	return s.vectors, nil
}

func TestCompareHidesLabelsAndNamesFaults(t *testing.T) {
	city, vectors := grid(8, 1)
	seen := 0
	if must(eval.Compare(t.Context(), city, []embedding.Method{spy{vectors, &seen}})); seen > 0 {
		t.Error("a method saw the labels")
	}
	broken := spy{nil, &seen}
	for cause, methods := range map[string][]embedding.Method{
		"a method is missing":        {broken, nil},
		"eval.Named":                 {broken, broken},
		"spy: unsupported":           {broken},
		"none: there are no vectors": {eval.Finished("none", nil)},
		"in every embedding":         {eval.Finished("a", subset(vectors, []int{1})), eval.Finished("b", subset(vectors, []int{2}))},
	} {
		_, err := eval.Compare(t.Context(), city, methods)
		refused(t, err, cause)
	}
	for cause, option := range map[string]eval.Option{`no row "other"`: eval.Against("other"), `no column "y"`: eval.Targets("y"), "number of seeds": eval.Seeds(0)} {
		_, err := eval.Compare(t.Context(), city, []embedding.Method{broken}, option)
		refused(t, err, cause) // so before training
	}
}

func TestCompareGivesEachNoteOnceWhetherOrNotARunWasStored(t *testing.T) {
	city, vectors := grid(8, 1)
	vectors.Provenance.Notes = []string{"three regions have no data"}
	for _, fresh := range []bool{true, false} {
		var notes []string
		ctx := progress.WithHook(t.Context(), func(e progress.Event) {
			if e.Note != "" {
				notes = append(notes, e.Note)
			}
		})
		method := embedding.MethodFunc("mine", "", func(ctx context.Context, _ *datasets.City, _ uint64) (*embedding.Embedding, error) {
			if fresh {
				progress.Report(ctx, progress.Event{Note: vectors.Provenance.Notes[0]})
			}
			return vectors, nil
		})
		if must(eval.Compare(ctx, city, []embedding.Method{method})); !slices.Equal(notes, vectors.Provenance.Notes) {
			t.Errorf("with fresh runs %v, the notes are %q", fresh, notes)
		}
	}
}
