package plotting

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/testkit"
)

func square(lon, lat, side float64) orb.Ring {
	return orb.Ring{{lon, lat}, {lon + side, lat}, {lon + side, lat + side}, {lon, lat + side}, {lon, lat}}
}

// threeSquares lies at 60° north, where a degree east is half as long as a degree north.
func threeSquares() *datasets.City {
	city := &datasets.City{Name: "squares"}
	for i, id := range []string{"west", "middle", "east"} {
		city.Regions = append(city.Regions, datasets.Area{ID: id, Shape: orb.MultiPolygon{{square(10+0.1*float64(i), 60, 0.1)}}})
	}
	city.Targets = datasets.Table{IDs: []string{"east", "west"}, Columns: []datasets.Column{{Name: "y", Values: []float64{9, 1}}}}
	return city
}

// patch returns the extent and the number of the pixels of one colour, less thin lines of it.
func patch(picture image.Image, want color.NRGBA) (extent image.Rectangle, pixels int) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if color.NRGBAModel.Convert(picture.At(x, y)) == want && picture.At(x+1, y+1) == picture.At(x, y) {
				extent, pixels = extent.Union(image.Rect(x, y, x+1, y+1)), pixels+1
			}
		}
	}
	return extent, pixels
}

// mapPixels leaves out the legend.
func mapPixels(f *Figure) image.Image {
	picture := must(png.Decode(bytes.NewReader(must(f.PNG())))).(*image.Paletted)
	return picture.SubImage(image.Rect(0, 0, picture.Rect.Dx(), int(2*(f.height+margin))))
}

func TestMapJoinsByIDAndKeepsProportions(t *testing.T) {
	picture := mapPixels(must(Map(threeSquares(), "y", Title(""))))
	low, _ := patch(picture, viridis[0])
	missing, _ := patch(picture, noValue)
	high, _ := patch(picture, viridis[len(viridis)-1])
	if low.Empty() || low.Max.X > missing.Min.X || missing.Max.X > high.Min.X {
		t.Errorf("west is at %v, the region with no value at %v, and east at %v", low, missing, high)
	}
	if ratio := float64(low.Dx()) / float64(low.Dy()); math.Abs(ratio-0.5) > 0.01 {
		t.Errorf("a square of degrees is %.3f times as wide as tall", ratio)
	}
}

func TestNorthIsUpAndHolesAreEmptyWhicheverWayTheyWind(t *testing.T) {
	for _, reversed := range []bool{false, true} {
		hole := square(0.01, 0.05, 0.04)
		if reversed {
			hole.Reverse()
		}
		city := &datasets.City{Regions: []datasets.Area{
			{ID: "ring", Shape: orb.MultiPolygon{{square(0, 0, 0.1), hole}}}, {ID: "north", Shape: orb.MultiPolygon{{square(0, 0.1, 0.05)}}},
		}}
		picture := mapPixels(must(Map(city, map[string]float64{"ring": 0, "north": 1})))
		ring, pixels := patch(picture, viridis[0])
		north, _ := patch(picture, viridis[len(viridis)-1])
		if share := float64(pixels) / float64(ring.Dx()*ring.Dy()); math.Abs(share-0.84) > 0.02 || north.Max.Y > ring.Min.Y {
			t.Errorf("the ring at %v is %.2f full, and north is at %v", ring, share, north)
		}
	}
}

func TestScaleBarIsTrue(t *testing.T) {
	f := must(Map(threeSquares(), "y", Title("")))
	var km, end float64
	for _, label := range f.page().Labels {
		if number, found := strings.CutSuffix(label.Text, " km"); found {
			km, end = must(strconv.ParseFloat(number, 64)), label.Box.Left-4
		}
	}
	region, _ := patch(mapPixels(f), viridis[0])
	got := float64(region.Dy()) / 2 / (end - margin) * km
	if want := geo.DistanceHaversine(orb.Point{10, 60}, orb.Point{10, 60.1}) / 1000; math.Abs(got/want-1) > 0.015 {
		t.Errorf("by the scale bar a region is %.2f km tall, not %.2f", got, want)
	}
}

func TestGroundKeepsDistancesAnywhere(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		a := orb.Point{rapid.Float64Range(-180, 180).Draw(t, "lon"), rapid.Float64Range(-85, 85).Draw(t, "lat")}
		metres := rapid.Float64Range(100, 100_000).Draw(t, "metres")
		b := geo.PointAtBearingAndDistance(a, rapid.Float64Range(0, 360).Draw(t, "bearing"), metres)
		b[0] = math.Remainder(b[0], 360)
		g := groundOver(nil, []orb.Point{a, b})
		if got := 1000 * math.Hypot(g.km(a)[0]-g.km(b)[0], g.km(a)[1]-g.km(b)[1]); math.Abs(got/metres-1) > 0.002 {
			t.Fatalf("%g m became %g m", metres, got)
		}
	})
}

func TestMapIgnoresTheOrderOfRowsAndOneOutlier(t *testing.T) {
	city := demo().city
	column := city.Targets.Columns[0]
	table := datasets.Table{IDs: slices.Clone(city.Targets.IDs), Columns: []datasets.Column{{Name: column.Name, Values: slices.Clone(column.Values)}}}
	values := table.Columns[0].Values
	slices.Reverse(table.IDs)
	slices.Reverse(values)
	values[slices.Index(values, slices.Max(values))] *= 1e6
	if !bytes.Equal(must(must(Map(city, table)).PNG()), must(must(Map(city, column.Name)).PNG())) {
		t.Error("the map changed")
	}
}

func TestMapDeclaresWhatItLeavesOutOrMakesUp(t *testing.T) {
	city := threeSquares()
	city.Targets.Columns[0].Simulated = true
	for i := range 100 {
		city.Residences = append(city.Residences, datasets.Residence{ID: strconv.Itoa(i), Point: orb.Point{10.1, 60.05}})
	}
	city.Residences[7].Point = orb.Point{}
	for want, f := range map[string]*Figure{
		"Simulated, not observed: y.":     must(Map(city, "y")),
		"Left out: 1 id not in the city.": must(Map(city, map[string]float64{"west": 1, "nowhere": 2})),
		"Beyond the map's edge: 1 circle": must(Map(city, map[string]float64{"6": 1, "7": 2})),
		"no data":                         must(Map(city, map[string]float64{"west": math.Inf(1)})),
	} {
		if !strings.Contains(textOf(f), want) {
			t.Errorf("%q is not in %q", want, textOf(f))
		}
	}
}

func TestMappedFoldsAreThoseThatEvalScoresOn(t *testing.T) {
	r := demo()
	target := r.city.Targets.Columns[0]
	for _, protocol := range []eval.Protocol{eval.Ridge, eval.Blocks} {
		folds := must(eval.Folds(t.Context(), r.city, datasets.Region, protocol)).Columns[0].Values
		missed := 0.0 // by the mean of the other folds, which is eval's first control
		for i, y := range target.Values {
			others := take(target.Values, keep(lists.Indices(len(folds)), func(j int) bool { return folds[j] != folds[i] }), 0)
			missed += math.Abs(y-floats.Sum(others)/float64(len(others))) / float64(len(folds))
		}
		if want := r.scores.Sheet(protocol).Row(eval.MeanControl).Targets[0].Value(eval.MAE); math.Abs(missed/want-1) > 1e-9 {
			t.Errorf("%s: the mean misses by %g on the mapped folds, and by %g in the scores", protocol, missed, want)
		}
	}
}

func TestTinyRegionsOfACountryKeepTheirColoursAndAreas(t *testing.T) {
	city, values := &datasets.City{}, map[string]float64{}
	for i := range 75_000 {
		id, lon, lat := strconv.Itoa(i), -120+0.1*float64(i%375), 28+0.1*float64(i/375)
		city.Regions = append(city.Regions, datasets.Area{ID: id, Shape: orb.MultiPolygon{{square(lon, lat, 0.1)}}})
		values[id] = math.Floor(lon / 100)
	}
	picture := mapPixels(must(Map(city, values, Title(""))))
	var west, east, other float64
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			switch c := color.NRGBAModel.Convert(picture.At(x, y)).(color.NRGBA); {
			case c.G < viridis[0].G+16:
				west++
			case c.R > 240 && c.B < viridis[len(viridis)-1].B+16:
				east++
			case c != white:
				other++
			}
		}
	}
	if math.Abs(west/(west+east)-20/37.5) > 0.01 || other > 0.03*(west+east) {
		t.Errorf("the west has %g pixels, the east %g, and seams and edges %g", west, east, other)
	}
}
