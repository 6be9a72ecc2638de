package crs

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/testkit"
)

type projCase struct {
	Notations []string
	From, To  []orb.Point
}

// projCases reads what bench/crs_cases.py printed. CITYVEC_CRS_CASES names a longer list.
func projCases(t testing.TB) (cases []projCase) {
	file, err := os.Open(cmp.Or(os.Getenv("CITYVEC_CRS_CASES"), "testdata/proj.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	for decoder := json.NewDecoder(unpacked); err == nil && decoder.More(); {
		cases = append(cases, projCase{})
		err = decoder.Decode(&cases[len(cases)-1])
	}
	if err != nil || len(cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	return cases
}

func TestAgreesWithPROJ(t *testing.T) {
	worst := 0.0
	for _, c := range projCases(t) {
		for k, notation := range c.Notations {
			transform, err := Parse(notation)
			if err != nil {
				t.Errorf("%s, notation %d: %v", c.Notations[0], k, err)
				continue
			}
			metres := 0.0
			for i, p := range c.From {
				metres = max(metres, geo.DistanceHaversine(transform(p), c.To[i]))
			}
			if worst = max(worst, metres); !(metres < 1) {
				t.Errorf("%s, notation %d: off by %.2f m", c.Notations[0], k, metres)
			}
		}
	}
	t.Logf("largest difference: %.4f m", worst)
}

func TestSpellingsOfACode(t *testing.T) {
	for _, name := range []string{"32616", "epsg:32616", " EPSG 32616\n", "urn:ogc:def:crs:EPSG::32616", "urn:ogc:def:crs:EPSG:6.6:32616",
		"http://www.opengis.net/def/crs/EPSG/0/32616", "+init=epsg:32616", "UTM 16N", "WGS 84 / UTM zone 16N"} {
		transform, err := Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := transform(orb.Point{500000, 0}); geo.Distance(got, orb.Point{-87, 0}) > 0.001 {
			t.Errorf("%q puts the origin at %v", name, got)
		}
	}
}

func TestRefusesByName(t *testing.T) {
	const nad27 = `GEOGCS["GCS_North_American_1927",DATUM["D_North_American_1927",SPHEROID["Clarke_1866",6378206.4,294.9786982]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]`
	const wgs = `GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],UNIT["degree",0.0174532925199433]]`
	for text, want := range map[string]string{
		"EPSG:26716": "NAD27 / UTM zone 16N",
		"EPSG:4214":  "Beijing 1954",
		"EPSG:27572": "NTF (Paris)",
		"EPSG:1":     "EPSG:1",
		"火星":         "火星",
		nad27:        "D_North_American_1927",
		nad27[:70]:   "incomplete",
		`PROJCS["World",` + wgs + `,PROJECTION["Robinson"],UNIT["Meter",1]]`:                           "Robinson",
		`PROJCS["Odd",` + wgs + `,PROJECTION["Mercator"],PARAMETER["Height",9],UNIT["Meter",1]]`:       "Height",
		`GEOGCS["x",DATUM["Local",SPHEROID["GRS80",6378137,298.257222101]],UNIT["deg",0.01745329252]]`: "Local",
		`LOCAL_CS["Site grid",UNIT["Meter",1]]`:                                                        "Site grid",
		strings.Repeat("A[", 100000):                                                                   "damaged",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want a refusal that names %q", text, err, want)
		}
	}
}

// The expected values are those that ports of the coordtransform library test against.
func TestChineseOffsets(t *testing.T) {
	beijing := orb.Point{116.404, 39.915}
	if got := toGCJ02(beijing); geo.Distance(got, orb.Point{116.41024449916938, 39.91640428150164}) > 0.01 {
		t.Errorf("GCJ-02: got %v", got)
	}
	if got := gcj02ToBD09(beijing); geo.Distance(got, orb.Point{116.41036949371029, 39.92133699351021}) > 0.01 {
		t.Errorf("BD-09: got %v", got)
	}
	testkit.Property(t, func(t *rapid.T) {
		p := orb.Point{rapid.Float64Range(74, 135).Draw(t, "lon"), rapid.Float64Range(18, 53).Draw(t, "lat")}
		if metres := geo.Distance(fromBD09(gcj02ToBD09(toGCJ02(p))), p); metres > 0.01 {
			t.Fatalf("the way back misses by %g m", metres)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, c := range projCases(f)[:4] {
		for _, notation := range c.Notations {
			f.Add(notation)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if transform, err := Parse(text); err == nil {
			if p := transform(orb.Point{10, 20}); math.Abs(p.Lon()) > 180 || math.Abs(p.Lat()) > 90.001 {
				t.Errorf("a position went to %v, which is neither on Earth nor NaN", p)
			}
		}
	})
}
