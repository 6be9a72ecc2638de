package datasets

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/progress"
)

func assertPrints(t testing.TB, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("\n got %v\nwant %s", got, want)
	}
}

func TestTheTownIsReadAsWritten(t *testing.T) {
	city := loaded(t, folderOf(t, town))
	assertPrints(t, city.POIs[1], "{ Café Été [-87.65 41.85]  [cafe bakery] 4.5 2 []}")
	assertPrints(t, city.Flows.Records(), "[{06001000100 06001000200 3} {06001000200 06001000100 1} {06001000300 06001000300 2}]")
	assertPrints(t, city.Targets.Columns, "[{income [51200 NaN 1200] [] false} {age [30.5 41 28.25] [] false}]")
	assertPrints(t, city.ResidenceValues, "{[h1 h2] [{price [1200.5 NaN] [] false}]}")
	assertPrints(t, reportOn(t, city, layerPOIs), "{pois pois.csv 4 3 1 []}")
	covered, _ := city.Report.Coverage.Column(layerPOIs)
	assertPrints(t, covered.Values, "[2 0 1]") // the border counts once, and the hole for none
}

func TestDropsAreCountedAndAnnounced(t *testing.T) {
	folder := folderOf(t, town, spellings()["raw trips"])
	for range 2 { // computed, then stored
		var notes string
		city, err := Load(progress.WithHook(t.Context(), func(e progress.Event) { notes += e.Note }), folder)
		if err != nil {
			t.Fatal(err)
		}
		assertPrints(t, reportOn(t, city, layerFlows), "{flows flows.csv 6 4 0 [{it has no position 1 line 7} {it starts or ends outside all regions 1 line 6}]}")
		if !strings.Contains(notes, "2 of 6 in flows.csv") {
			t.Errorf("the notes are %q", notes)
		}
	}
}

func TestGapsAreReported(t *testing.T) {
	city := loaded(t, folderOf(t, contents{"poi.csv": "x", "poi_counts.csv": "id,category,count\na,bank,1\n", "regions.csv": `id,wkt
a,"POLYGON ((0 0,2 0,2 2,0 2,0 0))"
b,"POLYGON ((2 0.5,3 0.5,3 1,2 0.5))"
c,"POLYGON ((5 0,6 0,6 1,5 0))"
d,"POLYGON ((0 0,1 0,1 1,0 0))"`}))
	for _, want := range []string{"no data (3): b, c, d", "touch no other area (1): c", "areas overlap, such as a and d", "no layer uses: poi.csv"} {
		if !strings.Contains(city.Report.String(), want) {
			t.Errorf("the report lacks %q:\n%v", want, city.Report)
		}
	}
}

func TestAStoredCityFollowsItsFiles(t *testing.T) {
	folder, reads := folderOf(t, town), 0
	load := func() *City {
		city, err := Load(progress.WithHook(t.Context(), func(e progress.Event) {
			if e.Done == 0 {
				reads++
			}
		}), folder)
		if err != nil {
			t.Fatal(err)
		}
		return city
	}
	if assertSame(t, load(), load()); reads != 1 {
		t.Errorf("the files were read %d times, want once", reads)
	}
	path := filepath.Join(folder, "flows.csv")
	before, _ := os.Stat(path)
	// One byte changes, and neither the size nor the time.
	if err := errors.Join(os.WriteFile(path, []byte(strings.Replace(town["flows.csv"], ",3\n", ",4\n", 1)), 0o666), os.Chtimes(path, before.ModTime(), before.ModTime())); err != nil {
		t.Fatal(err)
	}
	assertPrints(t, load().Flows.Weight, "[4 1 2]")
}

func TestLoadHonoursCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Load(progress.WithHook(ctx, func(progress.Event) { cancel() }), folderOf(t, town)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestGoCallsMatchSettings(t *testing.T) {
	files := contents{"pois.csv": "", "shops.csv": strings.Replace(town["pois.csv"], "category", "trade", 1)}
	shops, folder := Source{File: "shops.csv", Columns: map[string]string{"category": "trade"}}, folderOf(t, town, files)
	want := loaded(t, folderOf(t, town))
	assertSame(t, loaded(t, folder, With(Files{POIs: shops})), want)
	t.Chdir(folder)
	city, err := Read(t.Context(), Files{Regions: Source{File: "regions.geojson"}, POIs: shops})
	if err != nil {
		t.Fatal(err)
	}
	assertSame(t, city, &City{Name: "city", Regions: want.Regions, POIs: want.POIs, Flows: Links{IDs: want.Flows.IDs}})
}

func TestProjectedColumns(t *testing.T) {
	// PROJ's answer for (-87.65, 41.85) in UTM zone 16N.
	city := loaded(t, folderOf(t, town, contents{"pois.csv": "X,Y\n446042.179,4633326.322\n", settingsFile: "pois: {crs: 32616}"}))
	if km := spatial.Km(city.POIs[0].Point, orb.Point{-87.65, 41.85}); km > 0.0001 {
		t.Errorf("the point is %v km off", km)
	}
}

func TestReviewsFindTheirPOIs(t *testing.T) {
	city := loaded(t, folderOf(t, town, contents{
		"pois.csv":    "id,lon,lat\np1,-87.65,41.85\n",
		"reviews.csv": "poi,lon,lat,category,rating,text\np1,,,,5,Great\n,-87.55,41.85,pub,4,Good\n,-87.55,41.85,Pub|bar,,Hm\n",
	}))
	assertPrints(t, city.POIs, "[{p1  [-87.65 41.85]  [] 0  [{5 Great []}]} {  [-87.55 41.85]  [bar pub] 0  [{0 Hm []} {4 Good []}]}]")
}

func TestIDsWithoutShapes(t *testing.T) {
	files := contents{"regions.geojson": "", "residences.csv": "", "regions.csv": "id\n06001000100\n06001000200\n06001000300\n",
		"photo_features.csv": "GEOID,sky,tree\n06001000200,0.5,0.25\n"}
	_, err := Load(t.Context(), folderOf(t, town, files))
	assertError(t, err, "pois.csv", "the regions have no shapes")
	city := loaded(t, folderOf(t, town, files), With(Files{POIs: Source{Skip: true}}))
	if ids, points := city.Centres(Region); len(ids) != 3 || points != nil || city.Flows.Len() != 3 {
		t.Errorf("got %v at %v, with %d flows", ids, points, city.Flows.Len())
	}
	assertPrints(t, []any{city.Photos[0].Region, city.Photos[0].Features}, "[06001000200 [0.5 0.25]]")
}

func TestTargetsArePooledFromPoints(t *testing.T) {
	sales := contents{"targets.csv": "lon,lat,price,kind\n-87.65,41.85,1,flat\n-87.66,41.85,2,house\n-87.67,41.85,9,house\n-87.45,41.85,NA,flat\n0,0,5,flat\n"}
	for pool, want := range map[Pooling]string{
		"":     "[{price [4 NaN NaN] [] false} {kind [1 NaN 0] [flat house] false}]",
		Median: "[{price [2 NaN NaN] [] false}]", Sum: "[{price [12 0 0] [] false}]", Number: "[{targets [3 0 1] [] false}]",
	} {
		city := loaded(t, folderOf(t, town, sales), With(Files{Targets: Sources{{Pool: pool}}}))
		assertPrints(t, city.Targets.Columns, want)
		assertPrints(t, reportOn(t, city, layerTargets), "{targets targets.csv 5 4 0 [{it lies outside all regions 1 line 6}]}")
	}
}

func TestLabelColumns(t *testing.T) {
	folder := folderOf(t, contents{"a.csv": "id,name,zone,code,lon,lat,empty\nd,Dale,north,2,1,1,\nc,Cove,south,1,1,1,\nb,Bay,NA,2,1,1,\na,Ash,north,1,1,1,\n"})
	labels, err := ReadTable(filepath.Join(folder, "a.csv"))
	assertPrints(t, []any{labels, err}, "[{[a b c d] [{zone [0 NaN 1 0] [north south] false} {code [1 2 1 2] [] false}]} <nil>]")
	city := &City{Regions: []Area{{ID: "b"}, {ID: "a"}}}
	source := Source{File: filepath.Join(folder, "a.csv"), Values: []string{"code"}, Classes: []string{"code"}, Simulated: true}
	_, err = city.ReadTargets(t.Context(), source)
	assertError(t, err, `unknown id "d"`)
	source.DropUnknown = true
	labels, err = city.ReadTargets(t.Context(), source)
	assertPrints(t, []any{labels, err}, "[{[a b] [{code [0 1] [1 2] true}]} <nil>]")
}

func TestTheSameFolderOnAGrid(t *testing.T) {
	folder := folderOf(t, town, spellings()["raw trips"])
	for _, grid := range []Option{OnTiles(2000), OnHexagons(2000)} {
		city := loaded(t, folder, grid)
		if n := len(city.Regions); n < 80 || n > 160 || city.Flows.Len() != 4 || len(city.POICounts)+len(city.Targets.Columns) > 0 {
			t.Errorf("got %d cells and:\n%v", n, city.Report)
		}
		assertPrints(t, reportOn(t, city, layerCounts).Dropped, "[{"+offGrid+" 3 line 2}]")
	}
}

func TestTheTemplateWorks(t *testing.T) {
	assertSame(t, loaded(t, folderOf(t, town, contents{settingsFile: SettingsTemplate})), loaded(t, folderOf(t, town)))
	city := loaded(t, folderOf(t, contents{
		settingsFile:     regexp.MustCompile("(?m)^#").ReplaceAllString(SettingsTemplate, ""),
		"tracts.geojson": strings.ReplaceAll(town["regions.geojson"], `"id"`, `"tract_code"`),
		"shops.csv":      "east;north;trade\n-87,65;41,85;caf\xe9\n;;bar\n",
		"commutes.csv":   "lives_in,works_in,people\n06001000100,06001000200,3\nx,y,1\n",
		"census.csv":     "id,income,zoning,other\n06001000100,5,1,0\n",
		"incidents.csv":  "lon,lat\n-87.55,41.85\n",
		"trees.csv":      "lon,lat,species\n-87.55,41.85,oak\n",
		"friends.csv":    "from,to,weight\n06001000200,06001000100,2\n06001000100,06001000200,1\n",
	}))
	assertPrints(t, []any{city.Name, city.POIs[0].Categories, city.Flows.Weight}, "[my-city [café] [3]]")
	assertPrints(t, city.Targets.Columns, "[{income [5 NaN NaN] [] false} {zoning [0 NaN NaN] [1] false} {incidents [0 1 0] [] false}]")
	assertPrints(t, city.PointLayers, "[{trees [{[-87.55 41.85]  oak 1 []}]}]")
	assertPrints(t, []any{city.LinkLayers[0].Reciprocal, city.LinkLayers[0].Records()}, "[true [{06001000100 06001000200 3}]]")
}

func TestAFolderOfPhotos(t *testing.T) {
	geotagged, err := os.ReadFile(testkit.Root("internal", "exif", "testdata", "chicago.jpg"))
	if err != nil {
		t.Fatal(err)
	}
	city := loaded(t, folderOf(t, town, contents{
		"photo_features.csv": "", "photos/day 1/a.JPG": string(geotagged), "photos/._a.JPG": "x", "photos/b.jpg": "\xff\xd8\xff\xd9", "photos/notes.txt": "x",
	}))
	if at := city.Photos[0].Point; math.Hypot(at[0]+87.65, at[1]-41.85) > 1e-9 || !filepath.IsAbs(city.Photos[0].Path) {
		t.Errorf("got %v", city.Photos)
	}
	assertPrints(t, reportOn(t, city, layerPhotos), "{photos photos 2 1 0 [{"+errNoEXIF.Error()+" 1 b.jpg}]}")
}

func TestRealCities(t *testing.T) {
	for name, want := range map[string]struct {
		layer        string
		read, joined int // GeoPandas joins the same number of points in Chicago and New York
	}{
		"chicago": {layerPOIs, 12433, 12374}, "nyc": {layerPhotos, 1445, 705}, "shanghai": {layerResidences, 14363, 14085},
		"washington": {layerFlows, 16638, 16638}, "atlanta": {layerCounts, 1882, 1882}, "cleveland": {layerTargets, 446, 446},
	} {
		city := loaded(t, testkit.Shared(t, "cities", name))
		if got := reportOn(t, city, want.layer); got.Read != want.read || got.Joined != want.joined {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
		if _, points := city.Centres(Circle); slices.Contains(points, orb.Point{}) {
			t.Errorf("%s has a circle with no centre", name)
		}
	}
}
