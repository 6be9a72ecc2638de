package datasets

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/lists"
)

// Table holds named columns of labels, one row per id.
type Table struct {
	IDs     []string
	Columns []Column
}

// Column is one label. Values follows the table's IDs, with NaN where the label is missing.
type Column struct {
	Name      string
	Values    []float64
	Classes   []string // set for a class label, whose Values then index it
	Simulated bool     // not observed, which every figure and table of it must say
}

// Column returns the column of that name.
func (t Table) Column(name string) (Column, error) {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		if names[i] = column.Name; column.Name == name {
			return column, nil
		}
	}
	return Column{}, fmt.Errorf("there is no column %q, only: %s", name, some(names))
}

// Sorted checks the table and returns a copy with its rows in order of id and its classes in order of name.
func (t Table) Sorted() (Table, error) { return t.tidy(nil) }

// tidy sorts rows by id and classes by name. Unless known is nil, it must accept each id.
func (t Table) tidy(known func(id string) error) (Table, error) {
	for i, column := range t.Columns {
		if err := column.check(t.IDs); err != nil {
			return t, fmt.Errorf("column %q: %w", column.Name, err)
		}
		if slices.ContainsFunc(t.Columns[:i], func(c Column) bool { return c.Name == column.Name }) {
			return t, fmt.Errorf("two columns are named %q: rename one", column.Name)
		}
	}
	order := orderOf(t.IDs)
	tidy := Table{IDs: lists.Take(t.IDs, order)}
	for i, id := range tidy.IDs {
		if i > 0 && id == tidy.IDs[i-1] {
			return t, fmt.Errorf("the id %q appears twice: keep one row for each", id)
		}
		if known != nil {
			if err := known(id); err != nil {
				return t, err
			}
		}
	}
	for _, column := range t.Columns {
		column.Values = lists.Take(column.Values, order)
		column.sortClasses()
		tidy.Columns = append(tidy.Columns, column)
	}
	return tidy, nil
}

func (c Column) check(ids []string) error {
	if len(c.Values) != len(ids) {
		return fmt.Errorf("it has %d values for %d ids", len(c.Values), len(ids))
	}
	for i, v := range c.Values {
		if math.IsInf(v, 0) {
			return fmt.Errorf("the value of %q is infinite: use NaN for a missing label", ids[i])
		}
		if len(c.Classes) > 0 && !math.IsNaN(v) && (v < 0 || v >= float64(len(c.Classes)) || v != math.Trunc(v)) {
			return fmt.Errorf("the value of %q, %v, is not an index into its %d classes", ids[i], v, len(c.Classes))
		}
	}
	return nil
}

// sortClasses also joins classes of one name. It rewrites Values in place.
func (c *Column) sortClasses() {
	if len(c.Classes) == 0 {
		return
	}
	classes := slices.Compact(slices.Sorted(slices.Values(c.Classes)))
	for i, v := range c.Values {
		if !math.IsNaN(v) {
			class, _ := slices.BinarySearch(classes, c.Classes[int(v)])
			c.Values[i] = float64(class)
		}
	}
	c.Classes = classes
}

// stack puts the rows of another table below those of t, and matches columns by name.
func (t *Table) stack(other Table) error {
	above := len(t.IDs)
	t.IDs = append(t.IDs, other.IDs...)
	for _, column := range other.Columns {
		i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == column.Name })
		if i < 0 {
			i, t.Columns = len(t.Columns), append(t.Columns, Column{Name: column.Name, Values: missing(above)})
		} else if (len(column.Classes) == 0) != (len(t.Columns[i].Classes) == 0) {
			return fmt.Errorf("%q holds numbers in one city and classes in another: rename one", column.Name)
		}
		whole := &t.Columns[i]
		for _, v := range column.Values {
			whole.Values = append(whole.Values, v+float64(len(whole.Classes)))
		}
		whole.Classes = append(whole.Classes, column.Classes...)
		whole.Simulated = whole.Simulated || column.Simulated
	}
	for i, column := range t.Columns {
		t.Columns[i].Values = append(column.Values, missing(len(t.IDs)-len(column.Values))...)
	}
	return nil
}

// filled counts the labels of a row that are not missing.
func (t Table) filled(row int) (n float64) {
	for _, column := range t.Columns {
		if !math.IsNaN(column.Values[row]) {
			n++
		}
	}
	return n
}

func missing(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// orderOf returns the rows of ids in ascending order of id.
func orderOf(ids []string) []int {
	order := lists.Indices(len(ids))
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(ids[a], ids[b]), a-b) })
	return order
}
