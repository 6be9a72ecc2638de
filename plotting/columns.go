package plotting

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
)

// tableOf turns what a caller wants mapped into columns.
func (s *settings) tableOf(city *datasets.City, what any) (datasets.Table, error) {
	switch what := what.(type) {
	case string:
		s.only = []string{what}
		if _, err := pick(slices.Concat(city.Targets.Columns, city.ResidenceValues.Columns), columnName, s.only, "target"); err != nil {
			return datasets.Table{}, err
		}
		if slices.Contains(lists.Map(city.Targets.Columns, columnName), what) {
			s.assume(datasets.Region, len(city.Regions) > 0)
			return city.Targets, nil
		}
		s.assume(datasets.Circle, true)
		return city.ResidenceValues, nil
	case datasets.Table:
		return what, nil
	case *eval.Clusters:
		if what == nil {
			return datasets.Table{}, errNoResult("clusters", "eval.Cluster")
		}
		s.assume(what.Level, true)
		return what.Table(), nil
	case *eval.Predictions:
		picked, _, err := s.predicted(what)
		if err != nil {
			return datasets.Table{}, err
		}
		s.assume(what.Level, true)
		s.only, s.colourLabel = nil, cmp.Or(s.colourLabel, "predicted")
		return datasets.Table{IDs: what.IDs, Columns: lists.Map(picked, func(p eval.Prediction) datasets.Column {
			return datasets.Column{Name: p.Name, Values: p.Predicted, Classes: p.Classes, Simulated: p.Simulated}
		})}, nil
	case map[string]float64:
		ids := slices.Sorted(maps.Keys(what))
		return datasets.Table{IDs: ids, Columns: []datasets.Column{{Values: lists.Map(ids, func(id string) float64 { return what[id] })}}}, nil
	}
	return datasets.Table{}, fmt.Errorf("cannot map a %T: give a target's name, a datasets.Table, a map[string]float64, "+
		"an embedding, clusters or predictions", what)
}

// assume sets the level that a result knows itself to have, unless the caller named one.
func (s *settings) assume(level datasets.Level, known bool) {
	if s.level == "" && known {
		s.level = level
	}
}

func (s settings) chosen(table datasets.Table) ([]datasets.Column, error) {
	columns, err := pick(table.Columns, columnName, s.only, "column")
	for _, column := range columns {
		if len(column.Values) != len(table.IDs) {
			return nil, fmt.Errorf("column %q has %s for %s", column.Name, count(len(column.Values), "value"), count(len(table.IDs), "id"))
		}
	}
	return columns, err
}

// joined returns the units that what a caller wants mapped names, and its chosen columns in their order.
func (s *settings) joined(city *datasets.City, what any) (units, []datasets.Column, error) {
	table, err := s.tableOf(city, what)
	if err != nil {
		return units{}, nil, err
	}
	columns, err := s.chosen(table)
	if err != nil {
		return units{}, nil, err
	}
	u, rows, err := s.unitsNamed(city, table.IDs)
	s.notes = append(s.notes, caveats(city.Synthetic, columns...)...)
	return u, lists.Map(columns, func(c datasets.Column) datasets.Column { return takeColumn(c, rows) }), err
}
