package eval

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/matrix"
)

var fineToCoarse = []datasets.Level{datasets.Circle, datasets.Region, datasets.District}

func byCoarseness(a, b datasets.Level) int {
	return slices.Index(fineToCoarse, a) - slices.Index(fineToCoarse, b)
}

// placement ties rows that carry ids to the units of one level of a city.
type placement struct {
	level   datasets.Level
	rows    []int // by unit: its row, or -1
	unknown int   // rows of no unit
}

// place finds the level that ids belong to: the expected one if it is sure and has any of them,
// else the one that has most. Levels may number their units alike, so a tie goes to a level whose
// units are all there, and then to the expected one.
func place(city *datasets.City, ids []string, expected datasets.Level, sure bool) (placement, error) {
	if expected == "" || expected == datasets.Circle && len(city.Residences) == 0 {
		expected = datasets.Region
	}
	if expected == datasets.Region && len(city.Regions) == 0 {
		expected = datasets.Circle
	}
	best, failure := placeAt(city, ids, expected)
	if failure == nil && (sure || best.unknown == 0 && best.complete()) {
		return best, nil
	}
	for _, level := range []datasets.Level{datasets.Region, datasets.District, datasets.Circle} {
		other, err := placeAt(city, ids, level)
		if err == nil && (other.unknown < best.unknown || other.unknown == best.unknown && other.complete() && !best.complete()) {
			best, failure = other, nil
		}
	}
	return best, failure
}

// placeAt counts the unknown ids even if it fails, so that a damaged id is reported rather than
// passed over for a level that has a few of the ids by chance.
func placeAt(city *datasets.City, ids []string, level datasets.Level) (placement, error) {
	rows, unknown, err := city.Join(level, ids)
	return placement{level, rows, unknown}, err
}

func (p placement) complete() bool { return len(p.rows) > 0 && !slices.Contains(p.rows, -1) }

// gather returns a matrix with a row for each unit of a level, the same or a coarser one, and a 1
// for each row that lies in it.
func (p placement) gather(city *datasets.City, level datasets.Level) (matrix.Sparse, error) {
	units, homes := len(p.rows), []int(nil)
	if level != p.level {
		_, points := city.Centres(p.level)
		ids, centres := city.Centres(level)
		if points == nil || centres == nil {
			return matrix.Sparse{}, fmt.Errorf("%ss cannot be gathered into %ss, because %s lacks the shapes to say which lies in which", p.level, level, city.Name)
		}
		units, homes = len(ids), city.Locate(level, points)
	}
	var entries []matrix.Entry
	for unit, row := range p.rows {
		if homes != nil {
			unit = homes[unit]
		}
		if unit >= 0 && row >= 0 {
			entries = append(entries, matrix.Entry{Row: int32(unit), Col: int32(row), Value: 1})
		}
	}
	return matrix.NewSparse(units, len(p.rows)+p.unknown, entries), nil
}

// gatherLabel combines the known values of each unit's members: by sum, by mean, or by vote for a class.
func gatherLabel(column datasets.Column, members matrix.Sparse, units []int, sum bool) []float64 {
	values, votes := make([]float64, len(units)), make([]float64, len(column.Classes))
	for i, unit := range units {
		rows, _ := members.Row(unit)
		total, known := 0.0, 0.0
		clear(votes)
		for _, row := range rows {
			if v := column.Values[row]; !math.IsNaN(v) {
				if total, known = total+v, known+1; len(votes) > 0 {
					votes[int(v)]++
				}
			}
		}
		switch {
		case known == 0:
			values[i] = math.NaN()
		case len(votes) > 0:
			values[i] = float64(floats.MaxIdx(votes))
		case sum:
			values[i] = total
		default:
			values[i] = total / known
		}
	}
	return values
}

// inOrder checks vectors and returns their ids and rows in order of id, so that no sum over them
// depends on how they were given.
func inOrder(vectors *embedding.Embedding) ([]string, matrix.Dense, error) {
	switch {
	case vectors == nil || len(vectors.IDs) == 0 || vectors.Cols < 1:
		return nil, matrix.Dense{}, errors.New("there are no vectors: train or load some first")
	case vectors.Rows != len(vectors.IDs) || len(vectors.Values) != vectors.Rows*vectors.Cols:
		return nil, matrix.Dense{}, fmt.Errorf("the vectors have %d ids, %d rows of %d and %d values, which do not agree", len(vectors.IDs), vectors.Rows, vectors.Cols, len(vectors.Values))
	}
	ids, order := slices.Sorted(slices.Values(vectors.IDs)), make([]int, len(vectors.IDs))
	for row, id := range vectors.IDs {
		at, _ := slices.BinarySearch(ids, id)
		if order[at] = row; at+1 < len(ids) && ids[at+1] == id {
			return nil, matrix.Dense{}, fmt.Errorf("the id %q has two vectors: keep one", id)
		}
		if !(matrix.Dense{Values: vectors.Row(row)}).Finite() {
			return nil, matrix.Dense{}, fmt.Errorf("the vector of %q holds NaN or infinity: leave out units that have no vector", id)
		}
	}
	return ids, takeRows(vectors.Dense, order), nil
}
