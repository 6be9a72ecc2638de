package embedding

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

func namesATotal(id string) bool {
	return slices.Contains([]string{"total", "totals", "grand total", "sum", "all", "average", "mean", "gesamt", "summe", "合计", "总计", "平均"},
		strings.ToLower(strings.TrimRight(id, ": ")))
}

// dropTotals leaves out the rows in which a spreadsheet has summed or averaged the others. The
// name alone does not decide, since a place may bear it.
func (e *Embedding) dropTotals() {
	if !slices.ContainsFunc(e.IDs, namesATotal) {
		return
	}
	sums, sizes, count := make([]float64, e.Cols), make([]float64, e.Cols), 0.0
	for i, id := range e.IDs {
		if !namesATotal(id) {
			count++
			for j, v := range e.Row(i) {
				sums[j], sizes[j] = sums[j]+float64(v), sizes[j]+math.Abs(float64(v))
			}
		}
	}
	addsUp := func(row []float32, times float64) bool {
		const rounding = 0.01
		for j, v := range row {
			if math.Abs(float64(v)*times-sums[j]) > rounding*sizes[j] {
				return false
			}
		}
		return count > 1
	}
	var rows []int
	var ids []string
	for i, id := range e.IDs {
		if namesATotal(id) {
			if addsUp(e.Row(i), 1) || addsUp(e.Row(i), count) {
				e.Provenance = e.Provenance.noting(fmt.Sprintf("the row %q sums up the others, and was left out", id))
				continue
			}
			e.Provenance = e.Provenance.noting(fmt.Sprintf("the row %q is not the sum or mean of the others, so it is taken as a place", id))
		}
		rows, ids = append(rows, i), append(ids, id)
	}
	e.IDs, e.Dense = ids, e.Take(rows)
}
