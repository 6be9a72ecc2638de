package folds_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/paulmach/orb"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/folds"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/testkit"
)

func tests(cut []folds.Fold) (units [][]int) {
	for _, fold := range cut {
		units = append(units, fold.Test)
	}
	return units
}

// The expected folds are scikit-learn's.
func TestFoldsAreScikitLearns(t *testing.T) {
	for want, cut := range map[string][]folds.Fold{
		"[[10 11 14 21] [4 7 17 22] [12 15 18 19]]": folds.Splits(lists.Indices(23), 3, 0.15, 0),
		"[[2 6 7 10] [1 3 4 5] [0 8 9]]":            folds.Shuffled(lists.Indices(11), 3, 2024),
	} {
		if got := fmt.Sprint(tests(cut)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEachUnitIsHeldOutOnceAndNeverTrainedOnThen(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		units := rapid.SliceOfNDistinct(rapid.IntRange(0, 99), 1, 60, rapid.ID).Draw(r, "units")
		count, sorted := rapid.IntRange(2, 25).Draw(r, "folds"), slices.Sorted(slices.Values(units))
		for _, cut := range [][]folds.Fold{folds.Shuffled(units, count, 1), folds.Consecutive(units, count), folds.Grouped(units, lists.Indices(100), count)} {
			lists := [][]int{slices.Concat(tests(cut)...)}
			for _, fold := range cut {
				lists = append(lists, slices.Concat(fold.Train, fold.Test))
			}
			for _, list := range lists {
				if !slices.Equal(slices.Sorted(slices.Values(list)), sorted) {
					r.Fatalf("%v do not divide %v", cut, sorted)
				}
			}
		}
	})
}

func TestBlocksKeepDistantPlacesApart(t *testing.T) {
	for _, places := range [][2]orb.Point{{{-87.6, 41.8}, {121.4, 31.2}}, {{151, -33.8}, {151.3, -33.9}}, {{179.9995, -17}, {178, -17}}} {
		var points []orb.Point
		for i := range 20 {
			points = append(points, orb.Point{places[i/10][0] - float64(i%10)/1000, places[i/10][1]})
		}
		blocks, err := folds.Blocks(t.Context(), points, 2, 0)
		if err != nil || len(slices.Compact(slices.Clone(blocks))) != 2 || blocks[9] == blocks[10] {
			t.Errorf("%v: got %v, %v", places, blocks, err)
		}
	}
}
