package datasets

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/download"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/internal/testkit"
)

// serveMirror stands a loopback server in for the upstream host, with nothing downloaded yet.
func serveMirror(t *testing.T) *httptest.Server {
	server := httptest.NewServer(http.FileServer(http.Dir(testkit.Shared(t, "mirror"))))
	t.Cleanup(server.Close)
	t.Setenv("CITYVEC_MIRROR", server.URL)
	testkit.FreshStore(t)
	return server
}

// assertClose compares values of any shape. The folders keep six digits of a label, and six
// decimals of a degree.
func assertClose(t *testing.T, where string, got, want any) {
	t.Helper()
	if difference := differ(reflect.ValueOf(got), reflect.ValueOf(want), 1e-5); difference != "" {
		t.Errorf("%s%s", where, difference)
	}
}

func differ(got, want reflect.Value, share float64) string {
	if got.Type() == reflect.TypeFor[orb.Point]() {
		share = 3e-8
	}
	switch kind := got.Kind(); {
	case got.CanFloat() && (math.Abs(got.Float()-want.Float()) <= share*math.Abs(want.Float()) || math.IsNaN(got.Float()) && math.IsNaN(want.Float())):
	case kind == reflect.Struct:
		for i := range got.NumField() {
			if difference := differ(got.Field(i), want.Field(i), share); difference != "" {
				return "." + got.Type().Field(i).Name + difference
			}
		}
	case (kind == reflect.Slice || kind == reflect.Array) && got.Len() != want.Len():
		return fmt.Sprintf(": got %d items, want %d", got.Len(), want.Len())
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range got.Len() {
			if difference := differ(got.Index(i), want.Index(i), share); difference != "" {
				return fmt.Sprintf("[%d]%s", i, difference)
			}
		}
	case !got.Equal(want):
		return fmt.Sprintf(": got %v, want %v", got, want)
	}
	return ""
}

// outlines describes areas in a way that rounding their vertices does not change.
func outlines(areas []Area) (ids []string, bounds []orb.Bound, km2 []float64) {
	for _, area := range areas {
		ids, bounds, km2 = append(ids, area.ID+strings.ToLower(area.Name)), append(bounds, area.Shape.Bound()), append(km2, 1000+spatial.AreaKm2(area.Shape))
	}
	return ids, bounds, km2
}

// byFile orders photos by the names of their files, and forgets where those lie.
func byFile(photos []Photo) []Photo {
	photos = lists.Each(photos, func(p *Photo) Photo { return Photo{Point: p.Point, Path: filepath.Base(p.Path), Features: p.Features} })
	slices.SortStableFunc(photos, func(a, b Photo) int { return strings.Compare(a.Path, b.Path) })
	return photos
}

func TestCatalogueMatchesTheTidyFolders(t *testing.T) {
	serveMirror(t)
	for name, folder := range map[string]string{"us-county:11001": "washington", "us-county:13121": "atlanta", "chicago": "chicago", "nyc": "nyc", "shanghai": "shanghai"} {
		got := loaded(t, name)
		want := loaded(t, testkit.Shared(t, "cities", folder), With(Files{Reviews: Source{Skip: true}}))
		for _, level := range []Level{Region, District} {
			ids, bounds, km2 := outlines(got.areas(level))
			wantIDs, wantBounds, wantKm2 := outlines(want.areas(level))
			assertClose(t, name+" ids", ids, wantIDs)
			assertClose(t, name+" bounds", bounds, wantBounds)
			assertClose(t, name+" areas", km2, wantKm2)
		}
		assertClose(t, name+" photos", byFile(got.Photos), byFile(want.Photos))
		assertClose(t, name+" POIs", got.POIs, want.POIs)
		assertClose(t, name+" counts", got.POICounts, want.POICounts)
		assertClose(t, name+" flows", got.Flows, want.Flows)
		assertClose(t, name+" targets", got.Targets, want.Targets)
		if name == "shanghai" {
			assertClose(t, "estates", got.Residences, want.Residences)
			assertClose(t, "their values", got.ResidenceValues, want.ResidenceValues)
			if joined := reportOn(t, got, layerResidences).Joined; joined < 14080 || joined > 14088 {
				t.Errorf("%d estates fall in a street, not about 14,084", joined)
			}
		} else if len(got.Residences) > 0 || slices.ContainsFunc(got.POIs, func(poi POI) bool { return len(poi.Reviews) > 0 }) {
			t.Errorf("%s carries texts that people wrote about themselves", name)
		}
		if !strings.Contains(got.Report.String(), "(no licence stated)") {
			t.Errorf("%s credits no source:\n%v", name, got.Report)
		}
	}
}

func TestBenchmarkCities(t *testing.T) {
	serveMirror(t)
	// The expected values were read from the arrays with NumPy: row 10's crimes and trips to row 2.
	for name, want := range map[string]struct {
		regions       int
		crimes, trips float64
	}{"nyc": {180, 187, 453}, "chicago": {77, 99, 234}, "sf": {175, 263, 0}} {
		city := loaded(t, "benchmark:"+name)
		crimes, _ := city.Targets.Column("crimes")
		if len(city.Regions) != want.regions || hasShapes(city.Regions) != (name != "sf") || len(city.PointLayers[0].Items) == 0 {
			t.Errorf("%s:\n%v", name, city.Report)
		}
		if crimes.Values[slices.Index(city.Targets.IDs, "10")] != want.crimes || slices.Contains(city.Flows.Records(), Link{"10", "2", want.trips}) != (want.trips > 0) {
			t.Errorf("%s: row 10 has other values than %v", name, want)
		}
		if name == "chicago" && city.Regions[0].Name != "Rogers Park" {
			t.Errorf("community area 1 is %q", city.Regions[0].Name)
		}
	}
}

func TestAFetchedCityNeedsNoNetwork(t *testing.T) {
	server := serveMirror(t)
	if err := Fetch(t.Context(), "us-county:11001"); err != nil {
		t.Fatal(err)
	}
	server.Close()
	first := loaded(t, "us-county:11001")
	if err := os.RemoveAll(download.Dir()); err != nil { // so only the store can answer
		t.Fatal(err)
	}
	if store.Digest(loaded(t, "us-county:11001")) != store.Digest(first) {
		t.Error("the stored city differs")
	}
}

func TestOptionsApplyToACatalogueCity(t *testing.T) {
	serveMirror(t)
	t.Chdir(folderOf(t, contents{"mine.csv": "id,rent\n11001000100,7\n"}))
	mine := With(Files{Targets: Sources{{File: "mine.csv"}}})
	for _, rent := range []float64{7, 8} {
		if city := loaded(t, "us-county:11001", mine); city.Targets.Columns[0].Values[0] != rent || city.Flows.Len() == 0 || city.Name != "us-county:11001" {
			t.Errorf("got %v", city.Targets)
		}
		if err := os.WriteFile("mine.csv", []byte("id,rent\n11001000100,8\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if tiled := loaded(t, "benchmark:nyc", OnTiles(1000)); math.Abs(spatial.AreaKm2(tiled.Regions[0].Shape)-1) > 0.02 {
		t.Errorf("a tile covers %v km²", spatial.AreaKm2(tiled.Regions[0].Shape))
	}
}

func TestCatalogueErrors(t *testing.T) {
	serveMirror(t)
	for name, want := range map[string]string{"paris": "benchmark:sf", "us-county:6075": "leading zero", "us-county:99999": "may not be one of them"} {
		_, err := Load(t.Context(), name)
		assertError(t, err, want)
	}
	if city := loaded(t, "us-county:36085"); city.Flows.Len() > 0 || !strings.Contains(city.Report.String(), "has no flows") {
		t.Errorf("a county without flows:\n%v", city.Report)
	}
	t.Setenv("CITYVEC_MIRROR", t.TempDir())
	_, err := Load(t.Context(), "shanghai")
	assertError(t, err, "cityvec fetch shanghai", download.Dir(), "https://raw.githubusercontent.com/")
}

func ExampleCatalogue() {
	for _, entry := range Catalogue()[:3] {
		fmt.Println(entry.Name)
	}
	// Output:
	// chicago
	// nyc
	// shanghai
}

func ExampleFetch() {
	fmt.Println(Fetch(context.Background(), "us-county:6075"))
	// Output: "6075" is not a county's FIPS code, which has five digits, leading zero included, as in us-county:06075
}
