package spatial

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/testkit"
)

func TestSearchesMatchBruteForce(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		centre := rapid.SampledFrom([]orb.Point{{-87.6, 41.9}, {0, 0}, {179.99, -17}, {20, 89.5}}).Draw(t, "centre")
		cells := rapid.SampledFrom([]int{1, 4, 1000}).Draw(t, "cells") // few cells make many ties
		draw := func() orb.Point {
			offset := func() float64 { return 0.1 * float64(rng.IntN(cells)) / float64(cells) }
			return orb.Point{math.Remainder(centre[0]+offset(), 360), centre[1] + offset()}
		}
		from, points := draw(), make([]orb.Point, rapid.IntRange(0, 300).Draw(t, "points"))
		all := make([]Neighbour, len(points))
		for i := range points {
			points[i] = draw()
			all[i] = Neighbour{i, Km(from, points[i])}
		}
		tree := IndexPoints(points)

		km := rapid.SampledFrom([]float64{0, 0.7, 5, 100}).Draw(t, "km")
		inside := slices.DeleteFunc(slices.Clone(all), func(n Neighbour) bool { return n.Km > km })
		if got := tree.Within(from, km); !slices.Equal(got, inside) {
			t.Fatalf("within: got %v, want %v", got, inside)
		}

		k, every := rapid.IntRange(0, 40).Draw(t, "k"), rapid.IntRange(1, 3).Draw(t, "every")
		squared := func(n Neighbour) float64 { return ToXYZ(from).squaredKm(ToXYZ(points[n.Index])) }
		nearest := slices.DeleteFunc(all, func(n Neighbour) bool { return n.Index%every != 0 })
		slices.SortStableFunc(nearest, func(a, b Neighbour) int { return cmp.Compare(squared(a), squared(b)) })
		nearest = nearest[:min(k, len(nearest))]
		if got := tree.Nearest(from, k, func(i int) bool { return i%every == 0 }); !slices.Equal(got, nearest) {
			t.Fatalf("nearest: got %v, want %v", got, nearest)
		}
	})
}

func TestDistancesAreThoseOverTheGround(t *testing.T) {
	for _, pair := range [][2]orb.Point{{{-87.6, 41.9}, {-87.61, 41.9}}, {{179.9, -17}, {-179.9, -17.1}}, {{116.4, 39.9}, {117.2, 37.5}}} {
		want := geo.DistanceHaversine(pair[0], pair[1]) / orb.EarthRadius * earthKm
		if got := Km(pair[0], pair[1]); math.Abs(got/want-1) > 1e-4 {
			t.Errorf("%v: got %v km, want %v", pair, got, want)
		}
	}
}
