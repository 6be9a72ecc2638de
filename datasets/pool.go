package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/paulmach/orb"
)

// Pooling says how the labels of the points in a region become the region's label.
type Pooling string

// The poolings. Missing values are left out of each.
const (
	Mean   Pooling = "mean" // of a class label, the commonest class
	Median Pooling = "median"
	Sum    Pooling = "sum"   // 0 in a region with no points
	Number Pooling = "count" // how many points there are
)

func (p Pooling) validate() error {
	if !slices.Contains([]Pooling{Mean, Median, Sum, Number}, p) {
		return fmt.Errorf("pool is %q, but must be mean, median, sum or count", p)
	}
	return nil
}

// PoolTargets turns labels at points into labels of the regions. Each column has one value per
// point; for Number, it needs only a name. Points outside all regions count for none.
func (c *City) PoolTargets(points []orb.Point, how Pooling, columns ...Column) (Table, error) {
	if err := how.validate(); err != nil {
		return Table{}, err
	}
	if !hasShapes(c.Regions) {
		return Table{}, errors.New("the city has no regions with shapes to pool onto")
	}
	if err := checkInside(points, newFinder(c.Regions).covers); len(points) > 0 && err != nil {
		return Table{}, err
	}
	return pool(c.ids(Region), c.Locate(Region, points), how, columns)
}

// pool takes the row of ids that each point lies in, or -1.
func pool(ids []string, rows []int, how Pooling, columns []Column) (Table, error) {
	pooled := Table{IDs: ids}
	for _, column := range columns {
		if how == Number {
			column.Values, column.Classes = make([]float64, len(rows)), nil
		}
		if len(column.Values) != len(rows) {
			return Table{}, fmt.Errorf("%q has %d values for %d points", column.Name, len(column.Values), len(rows))
		}
		if len(column.Classes) > 0 && how != Mean {
			return Table{}, fmt.Errorf("%q holds classes, which have no %s: pool them by mean, which takes the commonest", column.Name, how)
		}
		if err := column.check(make([]string, len(rows))); err != nil {
			return Table{}, fmt.Errorf("column %q: %w", column.Name, err)
		}
		column.Values = slices.Clone(column.Values)
		column.sortClasses()
		groups := make([][]float64, len(ids))
		for i, row := range rows {
			if row >= 0 && !math.IsNaN(column.Values[i]) {
				groups[row] = append(groups[row], column.Values[i])
			}
		}
		column.Values = lists.Each(groups, func(group *[]float64) float64 { return how.of(*group, len(column.Classes) > 0) })
		pooled.Columns = append(pooled.Columns, column)
	}
	return pooled, nil
}

func (p Pooling) of(values []float64, areClasses bool) float64 {
	slices.Sort(values) // so that rounding does not depend on the order of rows
	n, sum := len(values), 0.0
	for _, v := range values {
		sum += v
	}
	switch {
	case p == Number:
		return float64(n)
	case p == Sum:
		return sum
	case n == 0:
		return math.NaN()
	case areClasses:
		return commonest(values)
	case p == Median:
		return (values[(n-1)/2] + values[n/2]) / 2
	}
	return sum / float64(n)
}

// commonest takes sorted values, and gives a tie to the lowest.
func commonest(values []float64) (best float64) {
	longest := 0
	for i, v := range values {
		if i >= longest && values[i-longest] == v {
			best, longest = v, longest+1
		}
	}
	return best
}
