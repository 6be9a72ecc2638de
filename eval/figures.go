package eval

import (
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/stats"
)

type measure func(truth, predicted []float64) float64

func (t Target) measures() map[Metric]measure {
	if t.isClass() {
		return map[Metric]measure{Accuracy: stats.Accuracy, MacroF1: stats.MacroF1}
	}
	return map[Metric]measure{R2: stats.R2, MAE: stats.MAE, RMSE: stats.RMSE, Tau: stats.Kendall}
}

// figure is one metric of one run, in the detail that means, gains and intervals need.
type figure struct {
	Splits  []float64 // its value on each split, or once for pooled folds
	LeftOut []float64 // its value without each jackknife group, if intervals are wanted
}

type figures map[Metric]figure

// scoreAll measures each target's predictions. jackknife, if not nil, gives each unit's group.
func (st *study) scoreAll(p plan, results [][]heldOut, jackknife []int) []figures {
	scores := make([]figures, len(st.targets))
	parallel.For(len(scores), func(i int) {
		t, parts := st.targets[i], results[i]
		if !p.averaged {
			parts = []heldOut{pooled(parts)}
		}
		scores[i] = figures{}
		for metric, measure := range t.measures() {
			f := figure{Splits: t.measure(measure, parts, func(int) bool { return true })}
			for _, left := range slices.Compact(slices.Sorted(slices.Values(jackknife))) {
				value, _ := stats.MeanSD(t.measure(measure, parts, func(unit int) bool { return jackknife[unit] != left }))
				f.LeftOut = append(f.LeftOut, value)
			}
			scores[i][metric] = f
		}
	})
	return scores
}

func pooled(parts []heldOut) (all heldOut) {
	for _, part := range parts {
		all.Test, all.predicted = append(all.Test, part.Test...), append(all.predicted, part.predicted...)
	}
	return all
}

func (t target) measure(measure measure, parts []heldOut, keep func(unit int) bool) []float64 {
	return lists.Map(parts, func(part heldOut) float64 {
		truth, predicted := make([]float64, 0, len(part.Test)), make([]float64, 0, len(part.Test))
		for i, unit := range part.Test {
			if keep(unit) {
				truth, predicted = append(truth, t.values[unit]), append(predicted, part.predicted[i])
			}
		}
		return measure(truth, predicted)
	})
}

// average is the mean of figures that come from the same folds. A value that one of them lacks,
// such as R² on a split whose labels are all alike, counts as that figure's own mean.
func average(all []figure) figure {
	mean := figure{make([]float64, len(all[0].Splits)), make([]float64, len(all[0].LeftOut))}
	for _, f := range all {
		mean.add(f, 1/float64(len(all)))
	}
	return mean
}

func (f figure) add(other figure, weight float64) {
	whole := other.value()
	for _, pair := range [][2][]float64{{f.Splits, other.Splits}, {f.LeftOut, other.LeftOut}} {
		for i, v := range pair[1] {
			if math.IsNaN(v) {
				v = whole
			}
			pair[0][i] += weight * v
		}
	}
}

func (f figure) value() float64 {
	mean, _ := stats.MeanSD(f.Splits)
	return mean
}

// overTargets averages the metrics that have no unit over the targets that have them.
func overTargets(targets []figures) figures {
	mean := figures{}
	for _, metric := range []Metric{R2, Tau, Accuracy, MacroF1} {
		var all []figure
		for _, t := range targets {
			if f, found := t[metric]; found {
				all = append(all, f)
			}
		}
		if len(all) > 0 {
			mean[metric] = average(all)
		}
	}
	return mean
}

// summarise turns one run per seed into a score, less the reference's runs if there are any.
// Runs pair up by seed, and a single run stands for every seed.
func summarise(runs, reference []figures) Score {
	score := Score{}
	for metric := range runs[0] {
		seeds := make([]figure, max(len(runs), len(reference)))
		for s := range seeds {
			if seeds[s] = runs[s%len(runs)][metric]; reference != nil {
				seeds[s] = average(seeds[s : s+1])
				seeds[s].add(reference[s%len(reference)][metric], -1)
			}
		}
		e := estimate(seeds)
		if reference == nil && metric != MAE && metric != RMSE {
			e.High = min(e.High, 1) // a wide, symmetric interval would pass the perfect score
		}
		score[metric] = e
	}
	return score
}

func estimate(seeds []figure) Estimate {
	mean, values := average(seeds), lists.Map(seeds, figure.value)
	if len(seeds) == 1 {
		mean = seeds[0]
	}
	value, sd := stats.MeanSD(mean.Splits)
	if len(mean.Splits) == 1 {
		_, sd = stats.MeanSD(values)
	}
	margin := stats.Margin(mean.LeftOut, values)
	return Estimate{value, sd, value - margin, value + margin}
}
