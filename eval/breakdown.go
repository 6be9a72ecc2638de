package eval

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/stats"
)

const groupCount = 5

// ErrorsBy breaks the out-of-fold errors down by a column of a table on the same units: by its
// classes, or by fifths of its values. Units that lack the column form a last group, "unknown".
func (p *Predictions) ErrorsBy(table datasets.Table, name string) (*Breakdown, error) {
	column, err := columnOn(p.IDs, table, name)
	if err != nil {
		return nil, err
	}
	names, groupOf := column.Classes, func(v float64) int { return int(v) }
	if len(names) == 0 {
		names, groupOf = ranges(column.Values)
	}
	members := make([][]int, len(names), len(names)+1)
	var unknown []int
	for unit, v := range column.Values {
		if math.IsNaN(v) {
			unknown = append(unknown, unit)
		} else {
			members[groupOf(v)] = append(members[groupOf(v)], unit)
		}
	}
	if unknown != nil {
		names, members = append(slices.Clip(names), "unknown"), append(members, unknown)
	}
	breakdown := &Breakdown{Origin: p.Origin, By: name, Groups: names}
	if breakdown.Notes = slices.Clone(p.Notes); column.Simulated {
		breakdown.note("The groups come from %s, which is simulated.", name)
	}
	for _, t := range p.Targets {
		breakdown.Targets, breakdown.Errors = append(breakdown.Targets, t.Target), append(breakdown.Errors, lists.Map(members, t.errorsOf))
	}
	return breakdown, nil
}

// columnOn returns a table's column with one value for each of ids.
func columnOn(ids []string, table datasets.Table, name string) (datasets.Column, error) {
	table, err := keepColumns(table, []string{name})
	if err == nil {
		table, err = table.Sorted()
	}
	if err != nil {
		return datasets.Column{}, err
	}
	column := table.Columns[0]
	column.Values = lists.Map(ids, func(id string) float64 {
		if row, found := slices.BinarySearch(table.IDs, id); found {
			return table.Columns[0].Values[row]
		}
		return math.NaN()
	})
	if !slices.ContainsFunc(column.Values, isKnown) {
		return column, fmt.Errorf("%q has no value for any of the %d units: check that its table is of the same city and level", name, len(ids))
	}
	return column, nil
}

func isKnown(v float64) bool { return !math.IsNaN(v) }

// ranges cuts values into groups of like size. Equal values stay together.
func ranges(values []float64) (names []string, groupOf func(float64) int) {
	sorted := slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(values), math.IsNaN)))
	tops := make([]float64, groupCount)
	for g := range tops {
		tops[g] = sorted[((g+1)*len(sorted)-1)/groupCount]
	}
	tops = slices.Compact(tops)
	for _, top := range tops {
		name := round(sorted[0])
		if top != sorted[0] {
			name += " to " + round(top)
		}
		names, sorted = append(names, name), slices.DeleteFunc(sorted, func(v float64) bool { return v <= top })
	}
	return names, func(v float64) int {
		group, _ := slices.BinarySearch(tops, v)
		return group
	}
}

// round keeps four significant digits, and writes no exponent.
func round(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func (p Prediction) errorsOf(units []int) GroupError {
	units = slices.DeleteFunc(slices.Clone(units), func(unit int) bool { return math.IsNaN(p.Observed[unit]) })
	truth, predicted, none := lists.Take(p.Observed, units), lists.Take(p.Predicted, units), math.NaN()
	if p.isClass() {
		return GroupError{len(units), none, none, none, none, stats.Accuracy(truth, predicted)}
	}
	var bias, covered float64
	for i, unit := range units {
		if bias += predicted[i] - truth[i]; p.covers(unit) {
			covered++
		}
	}
	n := float64(len(units))
	return GroupError{len(units), bias / n, stats.MAE(truth, predicted), stats.RMSE(truth, predicted), covered / n, none}
}
