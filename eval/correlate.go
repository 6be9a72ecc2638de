package eval

import (
	"fmt"
	"math"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/stats"
)

// Correlate returns Pearson's r between a column of one table and a column of another, over the
// ids that have both. Its p treats units as independent, which flatters values that are smooth on the map.
func Correlate(city *datasets.City, xTable datasets.Table, xName string, yTable datasets.Table, yName string) (*Correlation, error) {
	city, err := city.Tidy()
	if err != nil {
		return nil, err
	}
	ids := slices.Sorted(slices.Values(xTable.IDs))
	x, err := columnOn(ids, xTable, xName)
	if err != nil {
		return nil, err
	}
	y, err := columnOn(ids, yTable, yName)
	if err != nil {
		return nil, err
	}
	where, err := place(city, ids, "", false)
	if err != nil {
		return nil, err
	}
	if len(x.Classes)+len(y.Classes) > 0 {
		return nil, fmt.Errorf("a correlation needs numbers, and %q or %q holds classes", xName, yName)
	}
	both := slices.DeleteFunc(lists.Indices(len(ids)), func(i int) bool { return math.IsNaN(x.Values[i] + y.Values[i]) })
	c := &Correlation{
		Origin: Origin{City: city.Name, Level: where.level, Synthetic: city.Synthetic},
		XName:  xName, YName: yName,
		IDs: lists.Take(ids, both), X: lists.Take(x.Values, both), Y: lists.Take(y.Values, both),
	}
	for _, column := range []datasets.Column{x, y} {
		if column.Simulated && !slices.Contains(c.Simulated, column.Name) {
			c.Simulated = append(c.Simulated, column.Name)
		}
	}
	if c.R, c.P = stats.Pearson(c.X, c.Y); math.IsNaN(c.R) {
		return nil, fmt.Errorf("%d units have both %q and %q: a correlation needs 3, and both must vary", len(both), xName, yName)
	}
	return c, nil
}
