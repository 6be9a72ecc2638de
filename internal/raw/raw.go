// Package raw turns a city's inputs into features with no model and no labels: the control that an
// embedding has to beat. Each layer gives a view, all views weigh the same, and the features are
// the leading principal components of them all.
package raw

import (
	"math"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/matrix"
)

const (
	viewWidth = 64
	width     = 128
)

// Features returns one row for each unit of a level of a tidy city, with no columns if the city has
// nothing but shapes. What is known per residence is used only if residences is set.
func Features(city *datasets.City, level datasets.Level, residences bool) matrix.Dense {
	var views []matrix.Dense
	if len(city.Regions) > 0 {
		views = move(city, regionViews(city), datasets.Region, level)
	}
	if residences && len(city.Residences) > 0 {
		views = append(views, move(city, circleViews(city), datasets.Circle, level)...)
	}
	if views = slices.DeleteFunc(views, func(view matrix.Dense) bool { return !standardise(view) }); len(views) == 0 {
		return matrix.Dense{}
	}
	// A rotation spreads the variance over the columns, so that a probe's standardising keeps the spectrum.
	scores := linalg.Project(matrix.Beside(views...), width)
	return linalg.Product(linalg.AB, scores, linalg.Rotation(scores.Cols))
}

// standardise centres a view and scales its rows to a mean squared length of 1, which suits a
// probe that does not scale them itself. It reports whether the view varies.
func standardise(view matrix.Dense) bool {
	before := linalg.SumSquares(view.Values)
	linalg.Centre(view)
	squares := linalg.SumSquares(view.Values)
	linalg.Scale(view.Values, math.Sqrt(float64(view.Rows)/squares))
	return squares > 1e-10*before
}

// move carries views to another level: a circle takes its region's row, and a coarser unit the mean of its members'.
func move(city *datasets.City, views []matrix.Dense, from, to datasets.Level) []matrix.Dense {
	if from == to {
		return views
	}
	inner, outer := from, to
	if to == datasets.Circle {
		inner, outer = to, from
	}
	_, points := city.Centres(inner)
	_, centres := city.Centres(outer)
	if points == nil || centres == nil {
		return nil
	}
	members := membership(city.Locate(outer, points), len(centres))
	if to == datasets.Circle {
		members = members.Transposed()
	}
	members = members.Shares()
	for i, view := range views {
		views[i] = members.Times(view)
	}
	return views
}

// membership has a row for each unit, with a 1 for each item whose home it is.
func membership(homes []int, units int) matrix.Sparse {
	var entries []matrix.Entry
	for item, home := range homes {
		if home >= 0 {
			entries = append(entries, matrix.Entry{Row: int32(home), Col: int32(item), Value: 1})
		}
	}
	return matrix.NewSparse(units, len(homes), entries)
}

// meanView averages the vectors of each unit's items. Items without a vector or a home are skipped.
func meanView(vectors [][]float32, homes []int, units int) matrix.Dense {
	var sums matrix.Dense
	counts := make([]float64, units)
	for item, vector := range vectors {
		if home := homes[item]; home >= 0 && len(vector) > 0 {
			if sums.Cols == 0 {
				sums = matrix.NewDense(units, len(vector))
			}
			counts[home]++
			for j, v := range vector {
				sums.Row(home)[j] += v
			}
		}
	}
	if sums.Cols == 0 {
		return matrix.Dense{Rows: units}
	}
	for unit, count := range counts {
		linalg.Scale(sums.Row(unit), 1/max(count, 1))
	}
	return linalg.Project(sums, viewWidth)
}

// countView is the TF-IDF of damped counts.
func countView(counts matrix.Sparse) matrix.Dense {
	return reduce(words.TFIDF(damped(counts), words.IDF(counts)))
}

// damped shares the counts' layout, which is half their memory.
func damped(counts matrix.Sparse) matrix.Sparse {
	counts.Values = lists.Map(counts.Values, func(v float32) float32 { return float32(math.Log1p(float64(v))) })
	return counts
}

func reduce(x matrix.Sparse) matrix.Dense {
	if x.Cols <= viewWidth {
		return x.Dense()
	}
	if len(x.Values) == 0 {
		return matrix.Dense{Rows: x.Rows}
	}
	return x.Times(linalg.SparseAxes(x, viewWidth))
}

// totalsView holds the logarithm of each row's total, which normalised views have lost.
func totalsView(totals ...[]float64) matrix.Dense {
	view := matrix.NewDense(len(totals[0]), len(totals))
	for j, sums := range totals {
		for i, sum := range sums {
			view.Row(i)[j] = float32(math.Log1p(sum))
		}
	}
	return view
}

// rowOf finds an id among the sorted ids of a tidy city.
func rowOf(ids []string, id string) int {
	row, _ := slices.BinarySearch(ids, id)
	return row
}

func photoVectors(city *datasets.City) [][]float32 {
	return lists.Each(city.Photos, func(p *datasets.Photo) []float32 { return p.Features })
}

// photoPoints places each photo at its residence if it names one.
func photoPoints(city *datasets.City) []orb.Point {
	ids := lists.Each(city.Residences, func(r *datasets.Residence) string { return r.ID })
	return lists.Each(city.Photos, func(p *datasets.Photo) orb.Point {
		if p.Residence != "" {
			return city.Residences[rowOf(ids, p.Residence)].Point
		}
		return p.Point
	})
}
