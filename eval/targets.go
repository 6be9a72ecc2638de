package eval

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/stats"
)

const (
	fewestLabels = 10
	mostClasses  = 100
)

// target is a label on a study's units.
type target struct {
	Target
	values   []float64 // by unit, NaN where unknown
	labelled []int     // the units that have a value
}

type placedLabels struct {
	placement
	datasets.Table
}

// chooseLabels returns the table that was given, else the city's for the vectors' level, else its other one.
func chooseLabels(city *datasets.City, level datasets.Level, s settings) (labels placedLabels, err error) {
	switch {
	case s.labels != nil:
		labels.Table = *s.labels
	case prefersResidences(city, level, s.targets):
		labels.Table, level = city.ResidenceValues, datasets.Circle
	default:
		labels.Table, level = city.Targets, datasets.Region
	}
	if len(labels.Columns) == 0 {
		return labels, fmt.Errorf("there are no labels for %s: add targets.csv to its folder, or give a table of labels", city.Name)
	}
	if labels.Table, err = keepColumns(labels.Table, s.targets); err != nil {
		return labels, err
	}
	if labels.Table, err = labels.Sorted(); err == nil {
		labels.placement, err = place(city, labels.IDs, level, s.labels == nil)
	}
	if err != nil {
		return labels, fmt.Errorf("the labels cannot be used: %w", err)
	}
	return labels, nil
}

func prefersResidences(city *datasets.City, level datasets.Level, names []string) bool {
	offers := func(table datasets.Table) bool {
		_, err := keepColumns(table, names)
		return err == nil && len(table.Columns) > 0
	}
	if inResidences := offers(city.ResidenceValues); inResidences != offers(city.Targets) {
		return inResidences
	}
	return len(city.Targets.Columns) == 0 || level == datasets.Circle && len(city.ResidenceValues.Columns) > 0
}

func keepColumns(table datasets.Table, names []string) (datasets.Table, error) {
	if len(names) == 0 {
		return table, nil
	}
	kept := datasets.Table{IDs: table.IDs}
	for _, name := range names {
		column, err := table.Column(name)
		if err != nil {
			return kept, err
		}
		kept.Columns = append(kept.Columns, column)
	}
	return kept, nil
}

func (st *study) joinLabels(labels placedLabels) error {
	members, err := labels.gather(st.city, st.origin.Level)
	if err != nil {
		return err
	}
	if labels.level != st.origin.Level {
		how := "mean"
		if st.sum {
			how = "sum"
		}
		st.origin.note("The label of a %s is the %s over its %ss that have one.", st.origin.Level, how, labels.level)
	}
	var reasons []string
	scored := map[int]bool{}
	for _, column := range labels.Columns {
		t := newTarget(column, gatherLabel(column, members, st.units, st.sum))
		if reason := st.unusable(t); reason != "" {
			reasons = append(reasons, fmt.Sprintf("%q %s", t.Name, reason))
			st.origin.note("%q is left out: it %s.", t.Name, reason)
			continue
		}
		st.targets = append(st.targets, t)
		for _, unit := range t.labelled {
			scored[unit] = true
		}
	}
	if len(st.targets) == 0 {
		return errors.New("no label can be scored: " + strings.Join(reasons, "; "))
	}
	st.coverage.Scored, st.coverage.NoLabel, st.coverage.UnknownLabels = len(scored), len(st.units)-len(scored), labels.unknown
	return nil
}

func newTarget(column datasets.Column, values []float64) target {
	labelled := slices.DeleteFunc(lists.Indices(len(values)), func(unit int) bool { return math.IsNaN(values[unit]) })
	return target{Target{column.Name, column.Simulated, column.Classes, len(labelled)}, values, labelled}
}

// unusable says why a target cannot be scored, or nothing if it can.
func (st *study) unusable(t target) string {
	if st.to != "" {
		if fold := st.transferFold(t.labelled); min(len(fold.Train), len(fold.Test)) < fewestLabels {
			return fmt.Sprintf("is known for %d %ss of %s and %d of %s, and %d of each are needed", len(fold.Train), st.origin.Level, st.from, len(fold.Test), st.to, fewestLabels)
		}
	}
	switch {
	case t.Scored < fewestLabels:
		return fmt.Sprintf("is known for %d of the %ss that have a vector, and %d are needed", t.Scored, st.origin.Level, fewestLabels)
	case stats.Constant(lists.Take(t.values, t.labelled)):
		return "is the same everywhere"
	case len(t.Classes) > mostClasses:
		return fmt.Sprintf("has %d classes, and at most %d can be probed", len(t.Classes), mostClasses)
	}
	return ""
}

func (t Target) isClass() bool { return len(t.Classes) > 0 }

// encode returns what a model regresses on: the values, or an indicator for each class.
func (t target) encode() [][]float64 {
	if !t.isClass() {
		return [][]float64{t.values}
	}
	indicators := make([][]float64, len(t.Classes))
	for class := range indicators {
		indicators[class] = make([]float64, len(t.values))
	}
	for _, unit := range t.labelled {
		indicators[int(t.values[unit])][unit] = 1
	}
	return indicators
}

// decode undoes encode on predictions. Clipping suits counts, so a target with a negative label escapes it.
func (t target) decode(outputs [][]float64, clip bool) []float64 {
	predicted, votes := outputs[0], make([]float64, len(outputs))
	clip = clip && !t.signed()
	for i := range predicted {
		if t.isClass() {
			for class := range votes {
				votes[class] = outputs[class][i]
			}
			predicted[i] = float64(floats.MaxIdx(votes))
		} else if clip {
			predicted[i] = max(0, predicted[i])
		}
	}
	return predicted
}

func (t target) signed() bool {
	return slices.ContainsFunc(t.values, func(v float64) bool { return v < 0 })
}
