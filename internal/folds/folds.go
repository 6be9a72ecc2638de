// Package folds splits units into training and test sets, as scikit-learn does.
package folds

import (
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/stats"
)

// Fold lists the units to fit on and those to score, each ascending.
type Fold struct{ Train, Test []int }

// Splits is ShuffleSplit: count independent draws of a share of the units.
func Splits(units []int, count int, share float64, seed uint64) []Fold {
	random, tested := stats.NewRandom(seed), int(math.Ceil(share*float64(len(units))))
	splits := make([]Fold, count)
	for i := range splits {
		splits[i] = cut(lists.Take(units, random.Permutation(len(units))), 0, tested)
	}
	return splits
}

// Shuffled is KFold with shuffling.
func Shuffled(units []int, count int, seed uint64) []Fold {
	return Consecutive(lists.Take(units, stats.NewRandom(seed).Permutation(len(units))), count)
}

// Consecutive is KFold without shuffling. There are never more folds than units.
func Consecutive(units []int, count int) []Fold {
	folds := make([]Fold, min(count, len(units)))
	size, larger := len(units)/count, len(units)%count
	for i := range folds {
		folds[i] = cut(units, i*size+min(i, larger), (i+1)*size+min(i+1, larger))
	}
	return folds
}

// Grouped holds out the units whose group, modulo count, is 0, then 1, and so on. group is indexed
// by unit. Folds with nothing to test are left out.
func Grouped(units, group []int, count int) []Fold {
	folds := make([]Fold, count)
	for _, unit := range slices.Sorted(slices.Values(units)) {
		for i := range folds {
			if group[unit]%count == i {
				folds[i].Test = append(folds[i].Test, unit)
			} else {
				folds[i].Train = append(folds[i].Train, unit)
			}
		}
	}
	return slices.DeleteFunc(folds, func(f Fold) bool { return len(f.Test) == 0 })
}

func cut(units []int, from, to int) Fold {
	fold := Fold{slices.Concat(units[:from], units[to:]), slices.Clone(units[from:to])}
	slices.Sort(fold.Train)
	slices.Sort(fold.Test)
	return fold
}
