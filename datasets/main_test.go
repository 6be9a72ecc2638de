package datasets

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// contents maps the names of files to what they hold. A blank one is left out.
type contents map[string]string

// folderOf writes a city folder in which later files replace earlier ones.
func folderOf(t testing.TB, layers ...contents) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "town")
	for _, files := range layers {
		for name, content := range files {
			path := filepath.Join(folder, name)
			err := os.MkdirAll(filepath.Dir(path), 0o777)
			if err == nil && content == "" {
				err = os.RemoveAll(path)
			} else if err == nil {
				err = os.WriteFile(path, []byte(content), 0o666)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	return folder
}

func loaded(t testing.TB, folder string, options ...Option) *City {
	t.Helper()
	city, err := Load(t.Context(), folder, options...)
	if err != nil {
		t.Fatal(err)
	}
	return city
}

// assertSame compares all that training and scoring see, layer by layer.
func assertSame(t testing.TB, got, want *City) {
	t.Helper()
	parts := func(c *City) map[string]any {
		u := c.Unlabelled()
		return map[string]any{
			"regions": u.Regions, "districts": u.Districts, "residences": u.Residences, "POIs": u.POIs, "counts": u.POICounts,
			"photos": u.Photos, "flows": u.Flows, "point layers": u.PointLayers, "link layers": u.LinkLayers,
			"targets": c.Targets, "residence values": c.ResidenceValues, "inputs": u,
		}
	}
	wanted := parts(want)
	for name, part := range parts(got) {
		if store.Digest(part) != store.Digest(wanted[name]) {
			t.Errorf("the %s differ:\n got %.400s\nwant %.400s", name, fmt.Sprint(part), fmt.Sprint(wanted[name]))
		}
	}
}

func assertError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func reportOn(t testing.TB, city *City, layer string) LayerReport {
	t.Helper()
	for _, report := range city.Report.Layers {
		if report.Name == layer {
			return report
		}
	}
	t.Fatalf("the report has no %s:\n%v", layer, city.Report)
	return LayerReport{}
}

// town has three tracts in a row. The first has a hole, and the last has two parts.
var town = contents{
	"regions.geojson": `{"type":"FeatureCollection","features":[
{"type":"Feature","properties":{"id":"06001000100"},"geometry":{"type":"Polygon","coordinates":[[[-87.7,41.8],[-87.6,41.8],[-87.6,41.9],[-87.7,41.9],[-87.7,41.8]],[[-87.69,41.81],[-87.69,41.82],[-87.68,41.82],[-87.68,41.81],[-87.69,41.81]]]}},
{"type":"Feature","properties":{"id":"06001000200"},"geometry":{"type":"Polygon","coordinates":[[[-87.6,41.8],[-87.5,41.8],[-87.5,41.9],[-87.6,41.9],[-87.6,41.8]]]}},
{"type":"Feature","properties":{"id":"06001000300"},"geometry":{"type":"MultiPolygon","coordinates":[[[[-87.5,41.8],[-87.4,41.8],[-87.4,41.9],[-87.5,41.9],[-87.5,41.8]]],[[[-87.3,41.8],[-87.2,41.8],[-87.2,41.9],[-87.3,41.8]]]]}}
]}`,
	"pois.csv": `lon,lat,name,category,rating,price
-87.65,41.85,Café Été,cafe|bakery,4.5,2
-87.6,41.85,"Border, Bar",bar,,
-87.45,41.82,Far East,,3,1
-87.685,41.815,In the Hole,bar,2,1
`,
	"poi_counts.csv":     "id,category,count\n06001000100,bank,2\n06001000100,school,1\n06001000300,bank,1200\n",
	"flows.csv":          "from,to,weight\n06001000100,06001000200,3\n06001000200,06001000100,1\n06001000300,06001000300,2\n",
	"residences.csv":     "id,lon,lat,text,price\nh1,-87.66,41.86,Quiet flat,1200.5\nh2,-87.55,41.85,Loud loft,\n",
	"photo_features.csv": "lon,lat,f0,f1\n-87.65,41.84,0.5,1\n-87.55,41.84,0.25,-2\n",
	"targets.csv":        "id,income,age\n06001000100,51200,30.5\n06001000200,,41\n06001000300,1200,28.25\n",
}
