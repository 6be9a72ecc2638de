package datasets

import (
	"bytes"
	"fmt"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/internal/testkit"
)

// richDemo has further layers too.
func richDemo(seed uint64, regions int) *City {
	city := Demo(seed, regions)
	first, last := city.Regions[0].ID, city.Regions[regions-1].ID
	city.PointLayers = []PointLayer{
		{"trees", []Item{{Point: city.Residences[0].Point, Word: "oak"}, {Region: last, Word: "elm", Count: 2}}},
		{"sky/night", []Item{{Region: first, Features: []float32{0.1, 2}}}},
	}
	city.LinkLayers = []LinkLayer{{"friends", true, NewLinks(Link{last, first, 0.1}, Link{first, last, 0.2}, Link{first, last, 0.7})}}
	return city
}

func tidied(t testing.TB, city *City) *City {
	t.Helper()
	tidy, err := city.Tidy()
	if err != nil {
		t.Fatal(err)
	}
	return tidy
}

func shuffled[T any](rng *rand.Rand, items []T) []T { return lists.Take(items, rng.Perm(len(items))) }

func scrambled(rng *rand.Rand, city City) *City {
	city.Regions = appendWith(nil, shuffled(rng, city.Regions), func(a *Area) {
		ring := a.Shape[0][0]
		start := rng.IntN(len(ring) - 1)
		ring = slices.Concat(ring[start:len(ring)-1], ring[:start+rng.IntN(2)]) // open or closed
		if a.Shape = (orb.MultiPolygon{{ring}}); rng.IntN(2) == 0 {
			ring.Reverse()
		}
	})
	city.Districts, city.Residences = shuffled(rng, city.Districts), shuffled(rng, city.Residences)
	city.POIs = appendWith(nil, shuffled(rng, city.POIs), func(poi *POI) { poi.Reviews = shuffled(rng, poi.Reviews) })
	city.POICounts, city.Photos = shuffled(rng, city.POICounts), shuffled(rng, city.Photos)
	city.Flows = NewLinks(shuffled(rng, city.Flows.Records())...)
	city.PointLayers = appendWith(nil, shuffled(rng, city.PointLayers), func(l *PointLayer) { l.Items = shuffled(rng, l.Items) })
	city.LinkLayers = appendWith(nil, city.LinkLayers, func(l *LinkLayer) { l.Links = NewLinks(shuffled(rng, l.Records())...) })
	rows := rng.Perm(len(city.Targets.IDs))
	city.Targets = Table{lists.Take(city.Targets.IDs, rows), appendWith(nil, city.Targets.Columns, func(c *Column) { c.Values = lists.Take(c.Values, rows) })}
	return &city
}

func TestTidyUndoesAnyOrder(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		seed := rapid.Uint64().Draw(r, "seed")
		city := richDemo(seed, rapid.IntRange(1, 12).Draw(r, "regions"))
		messy := scrambled(rand.New(rand.NewPCG(seed, 1)), *city)
		before := store.Digest(messy)
		tidy := tidied(t, messy)
		if assertSame(t, tidy, tidied(t, city)); store.Digest(messy) != before {
			r.Fatal("Tidy changed its input")
		}
		if again := tidied(t, tidy); !same(again.POIs, tidy.POIs) || !same(again.Regions, tidy.Regions) || !same(again.Flows.Weight, tidy.Flows.Weight) {
			r.Fatal("a tidy city was copied")
		}
	})
}

func TestTidyNamesFaults(t *testing.T) {
	for want, spoil := range map[string]func(*City){
		`regions: "r1" appears twice`:     func(c *City) { c.Regions[1].ID = "r1" },
		"only one has a shape":            func(c *City) { c.Regions[1].Shape = nil },
		"a polygon is empty":              func(c *City) { c.Regions[1].Shape = orb.MultiPolygon{{}} },
		"is not a position":               func(c *City) { c.POIs[0].Point[0] = math.NaN() },
		`flows: unknown id "x"`:           func(c *City) { c.Flows = NewLinks(Link{"r1", "x", 1}) },
		"the weight -1 is negative":       func(c *City) { c.Flows.Weight[0] = -1 },
		"points at entry 9":               func(c *City) { c.Flows.To[0] = 9 },
		"not a usable number":             func(c *City) { c.Flows = NewLinks(Link{"r1", "r2", 3e38}, Link{"r1", "r2", 3e38}) },
		"features where others have":      func(c *City) { c.Photos[1].Features = []float32{1} },
		`targets: unknown id "x"`:         func(c *City) { c.Targets.IDs[0] = "x" },
		"2 values for 3 ids":              func(c *City) { c.Targets.Columns[0].Values = []float64{1, 2} },
		"not an index into its 3 classes": func(c *City) { c.Targets.Columns[4].Values[0] = 3 },
		"neither regions nor residences":  func(c *City) { *c = City{} },
	} {
		city := Demo(1, 3)
		spoil(city)
		_, err := city.Tidy()
		assertError(t, err, want)
	}
}

func TestABorderGoesToTheLowestID(t *testing.T) {
	city := loaded(t, folderOf(t, town))
	points := []orb.Point{{-87.6, 41.85}, {-87.5, 41.9}, {-87.69, 41.815}, {-87.685, 41.815}}
	assertPrints(t, city.Locate(Region, points), "[0 1 0 -1]")
	slices.Reverse(city.Regions)
	assertPrints(t, city.Locate(Region, points), "[2 1 2 -1]")
}

func TestUnlabelledHidesLabels(t *testing.T) {
	city, relabelled := Demo(1, 5), Demo(1, 5)
	relabelled.Targets.Columns[0].Values[0]++
	relabelled.ResidenceValues.Columns[0].Values[0]++
	relabelled.Report, relabelled.Photos[0].Source = Report{}, "photos.csv, line 2"
	if store.Digest(city.Unlabelled()) != store.Digest(relabelled.Unlabelled()) || relabelled.Photos[0].Source == "" {
		t.Error("labels reach the inputs, or the original changed")
	}
}

func TestMerge(t *testing.T) {
	a, b := richDemo(1, 4), loaded(t, folderOf(t, town))
	b.Photos = nil // its features are of another width
	whole, err := Merge(b, a)
	if err != nil {
		t.Fatal(err)
	}
	assertPrints(t, []any{whole.Name, whole.Synthetic, whole.Regions[0].ID, whole.Regions[4].City}, "[demo+town true demo/r1 town]")
	assertPrints(t, whole.Flows.Records()[a.Flows.Len()], "{town/06001000100 town/06001000200 3}")
	age, _ := whole.Targets.Column("age")
	income, _ := whole.Targets.Column("income")
	assertPrints(t, []any{age.Values, income.Values[0], income.Values[4]}, fmt.Sprint([]any{"[NaN NaN NaN NaN 30.5 41 28.25]", a.Targets.Columns[0].Values[0], 51200}))
	_, err = Merge(a, a)
	assertError(t, err, "a Name of its own")
	b.Name, b.Photos = "twin", nil
	years, err := Merge(loaded(t, folderOf(t, town)), b)
	if err != nil || !years.Overlaid {
		t.Fatalf("twins on the same ground are not overlaid: %v", err)
	}
	assertError(t, years.Save(t.TempDir()), "overlap")
}

func TestAnOverlaidCityKeepsEachPOIWithItsOwnRegion(t *testing.T) {
	before, after := Demo(1, 20), Demo(1, 20)
	before.Name, after.Name = "a", "b"
	years, err := Merge(before, after)
	if err != nil {
		t.Fatal(err)
	}
	report, err := years.Check()
	if err != nil {
		t.Fatal(err)
	}
	if reviews, _ := report.Coverage.Column(layerReviews); !slices.Equal(reviews.Values[:20], reviews.Values[20:]) {
		t.Errorf("the same reviews cover the two years differently: %v", reviews.Values)
	}
	if later, err := years.WithRegions(years.Regions[20:]); err != nil || len(later.POIs) != len(after.POIs) {
		t.Errorf("the later year does not keep just its own POIs: %v", err)
	}
}

func TestASavedCityLoadsBack(t *testing.T) {
	observed := richDemo(2, 40)
	observed.Name, observed.Synthetic, observed.Targets.Columns[0].Simulated = "real", false, false
	observed.Targets.Columns, observed.ResidenceValues = observed.Targets.Columns[:3], Table{}
	merged, err := Merge(Demo(1, 40), tidied(t, &City{Name: "b", Synthetic: true, Regions: Demo(2, 2).Regions}))
	if err != nil {
		t.Fatal(err)
	}
	for _, city := range []*City{richDemo(1, 40), observed, merged} {
		folder := filepath.Join(t.TempDir(), "saved")
		if err := city.Save(folder); err != nil {
			t.Fatal(err)
		}
		back := loaded(t, folder)
		for i, photo := range back.Photos {
			back.Photos[i].Image, _ = os.ReadFile(photo.Path)
			back.Photos[i].Path = ""
		}
		assertSame(t, back, tidied(t, city))
		assertError(t, city.Save(folder), "is not empty")
	}
}

func TestWithRegions(t *testing.T) {
	city := Demo(1, 20)
	part, err := city.WithRegions(city.Regions[:5])
	if err != nil {
		t.Fatal(err)
	}
	flows := reportOn(t, part, layerFlows)
	if len(part.Targets.IDs) != 5 || len(part.POIs) != len(city.POIs) || flows.Joined != part.Flows.Len() || flows.Read != city.Flows.Len() || flows.Joined > 25 {
		t.Errorf("got\n%v", part.Report)
	}
}

func TestACutCityKeepsItsNotes(t *testing.T) {
	const credit = "source: the town's open data"
	city := Demo(1, 20)
	regions := city.Regions
	city.Report.Notes = []string{credit}
	twice, err := city.WithRegions(append(regions[:5:5], Area{ID: "twin", Shape: regions[0].Shape}))
	if err != nil {
		t.Fatal(err)
	}
	if notes := twice.Report.Notes; len(notes) != 2 || notes[0] != credit || !strings.Contains(notes[1], "areas overlap") {
		t.Errorf("on overlapping regions, the notes are %q", notes)
	}
	if sample, err := twice.SampleResidences(2, 1); err != nil || len(sample.Report.Notes) != 3 {
		t.Errorf("a sample gives %v, %v", sample, err)
	}
	if apart, err := twice.WithRegions(regions); err != nil || !slices.Equal(apart.Report.Notes, []string{credit}) {
		t.Errorf("on regions that lie apart again, got %v, %v", apart, err)
	}
}

func TestDemoIsSeededAndWhole(t *testing.T) {
	city := loaded(t, "demo")
	if store.Digest(city) != store.Digest(Demo(1, 300)) || store.Digest(city.Targets) == store.Digest(Demo(2, 300).Targets) {
		t.Error("the seed does not decide the city")
	}
	area := func(areas []Area) (km2 float64) {
		for _, a := range areas {
			km2 += spatial.AreaKm2(a.Shape)
		}
		return km2
	}
	if !city.Synthetic || len(city.Regions) != 300 || len(city.Report.Findings()) > 0 || math.Abs(area(city.Regions)/area(city.Districts)-1) > 1e-4 {
		t.Errorf("regions cover %v km² and districts %v:\n%v", area(city.Regions), area(city.Districts), city.Report)
	}
	if _, err := png.Decode(bytes.NewReader(city.Photos[0].Image)); err != nil {
		t.Error(err)
	}
}

func TestDemoLayersCarrySignal(t *testing.T) {
	city := loaded(t, "demo")
	income := city.Targets.Columns[0].Values
	signals := map[string][]float64{"prices": make([]float64, 300), "stars": make([]float64, 300), "banks": make([]float64, 300), "partners": make([]float64, 300)}
	for i, row := range city.Locate(Region, lists.Each(city.POIs, func(p *POI) orb.Point { return p.Point })) {
		signals["prices"][row] += float64(city.POIs[i].Price[0]) - '2' - 0.5
		for _, review := range city.POIs[i].Reviews {
			signals["stars"][row] += review.Rating - 3
		}
	}
	rows := newIDSet("", city.Flows.IDs)
	for _, count := range city.POICounts {
		if count.Category == "bank" {
			signals["banks"][rows.row(count.Region)] = count.Count
		}
	}
	for k, weight := range city.Flows.Weight {
		if from, to := city.Flows.From[k], city.Flows.To[k]; from != to {
			signals["partners"][from] += float64(weight) * (income[to] - 52000)
		}
	}
	for name, signal := range signals {
		if r := stat.Correlation(signal, income, nil); r < 0.4 {
			t.Errorf("%s correlate with income at only %.2f", name, r)
		}
	}
}
