package spatial

import (
	"slices"
	"testing"

	"github.com/paulmach/orb"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/testkit"
)

func TestTheTreeFindsTheBoxesThatAScanFinds(t *testing.T) {
	point := rapid.Custom(func(t *rapid.T) orb.Point { // few values, so that edges and centres coincide
		return orb.Point{float64(rapid.IntRange(-9, 9).Draw(t, "x")), float64(rapid.IntRange(-9, 9).Draw(t, "y"))}
	})
	testkit.Property(t, func(t *rapid.T) {
		boxes := make([]indexedBox, rapid.IntRange(0, 120).Draw(t, "boxes"))
		for i := range boxes {
			boxes[i] = indexedBox{point.Draw(t, "corner").Bound().Extend(point.Draw(t, "opposite")), i}
		}
		tree := newBoxTree(slices.Clone(boxes))
		for _, p := range rapid.SliceOfN(point, 20, 20).Draw(t, "points") {
			var got, want []int
			tree.search(p, func(i int) { got = append(got, i) })
			for i, b := range boxes {
				if b.Contains(p) {
					want = append(want, i)
				}
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("around %v: got %v, want %v", p, got, want)
			}
		}
	})
}
