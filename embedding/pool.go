package embedding

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/matrix"
)

// Pool returns one vector per unit of a coarser level: the mean of the circles or regions whose
// centres lie in it. Rows go by id. A unit that holds no centre gets no row, and the provenance
// counts what was left out. Variants are pooled too. At its own level, e is returned as it is.
func (e *Embedding) Pool(city *datasets.City, level datasets.Level) (*Embedding, error) {
	if err := errors.Join(e.checkShape(), checkLevel(level)); err != nil {
		return nil, err
	}
	if level == e.Level {
		return e, nil
	}
	city, err := city.Tidy()
	if err != nil {
		return nil, err
	}
	return e.pool(city, level)
}

func (e *Embedding) pool(city *datasets.City, level datasets.Level) (*Embedding, error) {
	if err := e.checkShape(); err != nil || level == e.Level {
		return e, err
	}
	owners, units, err := e.owners(city, level)
	if err != nil {
		return nil, err
	}
	members, placed := map[string][]int{}, 0
	for row, owner := range owners {
		if owner != "" {
			members[owner] = append(members[owner], row)
			placed++
		}
	}
	if placed == 0 {
		return nil, fmt.Errorf("none of the %d %ss has its centre in a %s: check that both layers have the right coordinate system", e.Rows, e.Level, level)
	}
	note := fmt.Sprintf("pooled from %d of %d %ss onto %d of %d %ss", placed, e.Rows, e.Level, len(members), units, level)
	pooled := e.derive(note, func(variant *Embedding) (*Embedding, error) { return variant.pool(city, level) })
	pooled.Level, pooled.IDs, pooled.Dense = level, slices.Sorted(maps.Keys(members)), matrix.NewDense(len(members), e.Cols)
	for i, id := range pooled.IDs {
		e.mean(pooled.Row(i), members[id])
	}
	return pooled, nil
}

// owners returns the id of the unit that holds each row, or "", and how many units there are.
func (e *Embedding) owners(city *datasets.City, level datasets.Level) (owners []string, units int, err error) {
	ids, centres := city.Centres(e.Level)
	rows, err := rowsOf(e.IDs, ids, e.Level)
	if err != nil {
		return nil, 0, err
	}
	areas := city.Regions
	switch {
	case len(city.Residences) == 0 && e.Level != datasets.District && level != datasets.District:
		return e.IDs, len(ids), nil // each region is its own circle
	case slices.Index(levels, level) < slices.Index(levels, e.Level):
		return nil, 0, fmt.Errorf("vectors of %ss cannot be pooled onto %ss, which are finer", e.Level, level)
	case level == datasets.District:
		areas = city.Districts
	}
	if len(areas) == 0 || len(areas[0].Shape) == 0 || centres == nil {
		return nil, 0, fmt.Errorf("pooling needs the shapes of %ss and the places of %ss, which the city does not have", level, e.Level)
	}
	owners = make([]string, len(rows))
	for i, area := range city.Locate(level, lists.Take(centres, rows)) {
		if area >= 0 {
			owners[i] = areas[area].ID
		}
	}
	return owners, len(areas), nil
}

// mean sums in order of id, so that rounding does not depend on the order of rows.
func (e *Embedding) mean(into []float32, rows []int) {
	slices.SortFunc(rows, func(a, b int) int { return strings.Compare(e.IDs[a], e.IDs[b]) })
	sum := make([]float64, e.Cols)
	for _, row := range rows {
		for j, v := range e.Row(row) {
			sum[j] += float64(v)
		}
	}
	for j := range into {
		into[j] = float32(sum[j] / float64(len(rows)))
	}
}

// rowsOf finds each of ids among the sorted ids of a tidy city's level.
func rowsOf(ids, known []string, level datasets.Level) ([]int, error) {
	rows := make([]int, len(ids))
	for i, id := range ids {
		var found bool
		if rows[i], found = slices.BinarySearch(known, id); !found {
			return nil, fmt.Errorf("%w %q: no %s of the city has it, so this may be another city or level", datasets.ErrUnknownID, id, level)
		}
	}
	return rows, nil
}
