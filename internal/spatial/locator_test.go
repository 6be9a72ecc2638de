package spatial

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/testkit"
)

func box(west, south, east, north float64) orb.Ring {
	return orb.Bound{Min: orb.Point{west, south}, Max: orb.Point{east, north}}.ToRing()
}

// star returns a jagged ring around a centre.
func star(rng *rand.Rand, centre orb.Point, radius float64, vertices int) (ring orb.Ring) {
	for i := range vertices {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(vertices))
		reach := radius * (0.5 + 0.5*rng.Float64())
		ring = append(ring, orb.Point{centre[0] + reach*cos, centre[1] + reach*sin})
	}
	return append(ring, ring[0])
}

func TestLocatorAgreesWithOrb(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		shapes := make([]orb.MultiPolygon, 6)
		for i := range shapes {
			for range 1 + rng.IntN(2) {
				centre := orb.Point{4 * rng.Float64(), 4 * rng.Float64()}
				shapes[i] = append(shapes[i], orb.Polygon{star(rng, centre, 1, 8+rng.IntN(300)), star(rng, centre, 0.3, 5)})
			}
		}
		points := make([]orb.Point, 100)
		for i := range points {
			points[i] = orb.Point{4 * rng.Float64(), 4 * rng.Float64()}
		}
		for i, got := range lists.Map(points, NewLocator(shapes).Locate) {
			if want := slices.IndexFunc(shapes, func(s orb.MultiPolygon) bool { return planar.MultiPolygonContains(s, points[i]) }); got != want {
				t.Fatalf("%v is in shape %d, want %d", points[i], got, want)
			}
		}
	})
}

func TestLocatorOnBorders(t *testing.T) {
	locator := NewLocator([]orb.MultiPolygon{
		{{box(0, 0, 6, 6), box(1, 1, 2, 2), box(3, 3, 4, 4)}},
		{{box(6, 0, 9, 6)}},
		{{box(3, 3, 4, 4)}}, // fills the second hole
		{{box(20, 20, 21, 21)}},
		nil,
	})
	for at, want := range map[orb.Point]int{
		{6, 3}: 0, {6, 6}: 0, {9, 6}: 1, {7, 6}: 1, {7, 0}: 1, {0, 0}: 0,
		{1, 1.5}: 0, {1.5, 2}: 0, {1.5, 1.5}: -1, {3, 3.5}: 0, {3.5, 3.5}: 2,
		{-1, 6}: -1, {10, 0}: -1, {math.NaN(), 1}: -1,
	} {
		if got := locator.Locate(at); got != want {
			t.Errorf("%v is in shape %d, want %d", at, got, want)
		}
	}
	if got := locator.Isolated(); !slices.Equal(got, []int{3}) {
		t.Errorf("isolated shapes are %v, want [3]", got)
	}
	if got := NewLocator(nil).Locate(orb.Point{}); got != -1 {
		t.Errorf("an empty locator found shape %d", got)
	}
}

func TestNoPointSlipsThroughASlantedBorder(t *testing.T) {
	a, b := orb.Point{-87.61234567, 41.7123}, orb.Point{-87.59876543, 41.7987}
	locator := NewLocator([]orb.MultiPolygon{{{{a, b, {-88, 41.75}, a}}}, {{{b, a, {-87, 41.75}, b}}}})
	for i := 1.0; i < 5000; i++ {
		if at := (orb.Point{a[0] + i/5000*(b[0]-a[0]), a[1] + i/5000*(b[1]-a[1])}); locator.Locate(at) < 0 {
			t.Fatalf("%v is in neither polygon", at)
		}
	}
}

func TestLatticeCoversItsBoundary(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	boundary := orb.MultiPolygon{{star(rng, orb.Point{10.7, 59.9}, 0.05, 40)}, {box(10.9, 59.9, 10.9001, 59.9001)}}
	for want, lattice := range map[float64]Lattice{0.25: Squares(0.5), 0.25 * math.Sqrt(3) / 2: Hexagons(0.5)} {
		cells, err := lattice.Cover(boundary)
		if err != nil {
			t.Fatal(err)
		}
		var shapes []orb.MultiPolygon
		for _, cell := range cells {
			shapes = append(shapes, orb.MultiPolygon{{cell.Outline}})
			if area := AreaKm2(shapes[len(shapes)-1]); math.Abs(area/want-1) > 0.005 {
				t.Fatalf("a cell has %v km², want %v", area, want)
			}
		}
		if total, needed := want*float64(len(cells)), AreaKm2(boundary); total > 1.7*needed {
			t.Errorf("%v km² of cells cover %v km²", total, needed)
		}
		points := []orb.Point{{10.90005, 59.90005}}
		for range 20_000 {
			points = append(points, orb.Point{10.65 + 0.1*rng.Float64(), 59.85 + 0.1*rng.Float64()})
		}
		locator := NewLocator(shapes)
		for _, at := range points {
			cell := locator.Locate(at)
			if cell < 0 && planar.MultiPolygonContains(boundary, at) || cell >= 0 && locator.LocateExcept(at, cell) >= 0 {
				t.Fatalf("%v is not in exactly one cell", at)
			}
		}
	}
}

func TestLatticeRefusesTooManyCells(t *testing.T) {
	for km, want := range map[float64]string{0.001: "past the limit", -1: "metres across", math.Inf(1): "metres across"} {
		if _, err := Squares(km).Cover(orb.MultiPolygon{{box(0, 0, 1, 1)}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("cells of %v km gave %v, want %q", km, err, want)
		}
	}
}
