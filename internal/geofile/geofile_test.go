package geofile

import (
	"archive/zip"
	"bytes"
	"encoding/hex"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkb"
	orbwkt "github.com/paulmach/orb/encoding/wkt"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

var triangle = orb.Polygon{{{1, 2}, {3, 2}, {3, 4}, {1, 2}}}

const cleanGeoJSON = `{"type":"FeatureCollection","features":[
{"type":"Feature","properties":{"id":12345678901234567890,"name":"Zoë"},
"geometry":{"type":"Polygon","coordinates":[[[1,2],[3,2],[3,4],[1,2]]]}}]}`

// readFiles writes files, given as names and contents, and reads the first.
func readFiles(t *testing.T, options Options, files ...string) (*Layer, error) {
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(folder, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Read(filepath.Join(folder, files[0]), options)
}

func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanGeoJSON) }

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error that says %q", err, want)
	}
}

func TestSpellingsOfGeoJSONAgree(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanGeoJSON)
	for name, text := range map[string]string{
		"clean":           cleanGeoJSON,
		"byte order mark": "\ufeff" + cleanGeoJSON,
		"UTF-16":          wide,
		"heights":         edited("2]", "2,9]", "4]", "4,null]"),
		"open ring":       edited(",[1,2]]]", "]]"),
		"empty hole":      edited("]]]", "]],[]]"),
		"type last":       edited(`"type":"Polygon",`, "", "]]]", `]]],"type":"Polygon"`),
		"one feature":     edited(`{"type":"FeatureCollection","features":[`, "", "}}]}", "}}\n"),
		"legacy crs":      edited(`"features"`, `"crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::4269"}},"features"`),
		"older crs":       edited("}}]}", `}}],"crs":{"type":"EPSG","properties":{"code":4326}}}`),
	} {
		layer, err := readFiles(t, Options{}, "a.geojson", text)
		if err != nil || !reflect.DeepEqual(layer.Rows, [][]string{{"12345678901234567890", "Zoë"}}) || !orb.Equal(layer.Geometries[0], triangle) {
			t.Errorf("%s: got %+v, %v", name, layer, err)
		}
	}
}

func TestAnIDStoredAsAFloatKeepsItsDigits(t *testing.T) {
	for text, want := range map[string]string{"17031010100.000": "17031010100", "1.70310101000E+10": "17031010100", "1.7E+10": "1.7E+10", "100": "100", "-0.50": "-0.5", "0.0": "0"} {
		if layer, err := readFiles(t, Options{}, "a.json", edited("12345678901234567890", text)); err != nil || layer.Rows[0][0] != want {
			t.Errorf("%s: got %+v, %v", text, layer, err)
		}
	}
}

func TestFeatureIDsDoNotHideRealOnes(t *testing.T) {
	for id, want := range map[string][]string{`"0"`: {"GEOID", "name", "fid"}, `"way/7"`: {"GEOID", "name", "id"}} {
		layer, err := readFiles(t, Options{}, "a.json", edited(`"id"`, `"GEOID"`, `"properties"`, `"id":`+id+`,"properties"`))
		if err != nil || !reflect.DeepEqual(layer.Columns, want) {
			t.Errorf("id %s: got %+v, %v", id, layer, err)
		}
	}
}

func TestBadGeoJSONNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		edited("[3,2]", "[null,2]"):                   "line 3 (feature 1): a vertex is null",
		edited("[3,2]", "null"):                       "a vertex is null",
		edited("[3,2]", "[3]"):                        "two numbers",
		edited("[3,2]", "[41,-120]"):                  "swapped",
		edited("[3,2]", "[440000,4600000]"):           "looks projected",
		edited("Polygon", "MultiPolygon"):             "4 brackets deep, not 3",
		edited("Polygon", "Circle"):                   `"Circle"`,
		edited("ë", "\xeb"):                           "declare its encoding",
		edited(`"name":`, `name:`):                    "line 2 (feature 1): this is not valid JSON",
		edited("[[[", strings.Repeat("[", 5000)):      "limit",
		edited(`"features"`, `"crs":"x","features"`):  `"x" is not supported`,
		edited(`"features"`, `"crs":3857,"features"`): "look like longitude and latitude",
		cleanGeoJSON[:120]:                            "ends too early",
		"":                                            "ends too early",
		`{"type":"Topology","arcs":[]}`:               "no GeoJSON features",
	} {
		_, err := readFiles(t, Options{}, "a.geojson", text)
		wantError(t, err, want)
	}
}

func TestParseShape(t *testing.T) {
	for text, want := range map[string]orb.Geometry{
		"POLYGON((1 2,3 2,3 4,1 2))":                                    triangle,
		"srid=4326;polygon Z ( (1 2 0, 3 2 0,\n3 4 0) )":                triangle,
		"MULTIPOLYGON ZM (EMPTY, ((1 2 0 0,3 2 0 0,3 4 0 0,1 2 0 0)))":  orb.MultiPolygon{triangle},
		"GEOMETRYCOLLECTION (POINT (9 9), POLYGON ((1 2,3 2,3 4,1 2)))": orb.MultiPolygon{triangle},
		"POINTZ(1e0 -2 3)":          orb.Point{1, -2},
		"MULTIPOINT ((1 2), (3 4))": orb.MultiPoint{{1, 2}, {3, 4}},
		"POLYGON EMPTY":             nil,
		"01010000A0E6100000000000000000F03F00000000000000400000000000000840":         orb.Point{1, 2}, // PostGIS, with SRID and Z
		"0000000BB93FF0000000000000400000000000000000000000000000000000000000000000": orb.Point{1, 2}, // ISO ZM, big-endian
	} {
		if got, err := ParseShape(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"POLYGON((1 2,3 2,3": "cut it short", "POINT (1 2) x": "WKT", "POINT (NaN 2)": "null", "downtown": "WKT",
		"CURVEPOLYGON(CIRCULARSTRING(0 0,1 1))": "CURVEPOLYGON", "0103000000FFFFFFFF": "damaged",
		strings.Repeat("GEOMETRYCOLLECTION(", 99): "limit", strings.Repeat("010700000001000000", 99): "limit",
	} {
		_, err := ParseShape(text)
		wantError(t, err, want)
	}
}

func TestReadsWhatOrbWrites(t *testing.T) {
	point := rapid.Custom(func(t *rapid.T) orb.Point {
		return orb.Point{rapid.Float64Range(-180, 180).Draw(t, "x"), rapid.Float64Range(-90, 90).Draw(t, "y")}
	})
	ring := rapid.Map(rapid.SliceOfN(point, 3, 6), func(points []orb.Point) orb.Ring { return append(points, points[0]) })
	polygon := rapid.Map(rapid.SliceOfN(ring, 1, 3), func(rings []orb.Ring) orb.Polygon { return rings })
	testkit.Property(t, func(t *rapid.T) {
		want := orb.MultiPolygon(rapid.SliceOfN(polygon, 1, 3).Draw(t, "shape"))
		for _, text := range []string{orbwkt.MarshalString(want), hex.EncodeToString(wkb.MustMarshal(want))} {
			if got, err := ParseShape(text); err != nil || !orb.Equal(got, want) {
				t.Fatalf("%s: got %v, %v", text, got, err)
			}
		}
	})
}

func fixture(t testing.TB, extension string) string {
	content, err := os.ReadFile("testdata/areas." + extension)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestShapefileParts(t *testing.T) {
	shp, dbf := fixture(t, "shp"), fixture(t, "dbf")
	gbk := strings.Replace(dbf, "徐汇", "\xd0\xec\xbb\xe3  ", 1)
	gbk = strings.Replace(gbk, "ë", "e ", 1)
	for _, declared := range [][2]string{{"936", ""}, {"ANSI 936\r\n", ""}, {"UTF-8", "gbk"}} {
		layer, err := readFiles(t, Options{Encoding: declared[1]}, "a.shp", shp, "A.DBF", gbk, "a.cpg", declared[0])
		if err != nil || layer.Rows[0][1] != "徐汇" {
			t.Errorf("%q: got %+v, %v", declared, layer, err)
		}
	}
	if layer, err := readFiles(t, Options{}, "a.shp", shp, "a.dbf", strings.Replace(dbf, " 007", "*007", 1)); err != nil || len(layer.Rows) != 2 || layer.Geometries[1] != nil {
		t.Errorf("with a deleted row: got %+v, %v", layer, err)
	}
	for want, files := range map[string][]string{
		`feature 1: column "name"`: {"a.shp", shp, "a.dbf", gbk},
		"a.dbf, which holds":       {"a.shp", shp},
		"ends too early":           {"a.shp", shp[:300], "a.dbf", dbf, "a.shx", fixture(t, "shx")},
		".dbf file is cut short":   {"a.shp", shp, "a.dbf", dbf[:200]},
		"3 shapes but 2 rows":      {"a.shp", shp, "a.dbf", dbf[:4] + "\x02" + dbf[5:]},
		"not a zip":                {"a.zip", shp},
		"not a GeoPackage":         {"a.gpkg", shp},
		"close it":                 {"a.gpkg", shp, "a.gpkg-wal", "edits"},
	} {
		_, err := readFiles(t, Options{}, files...)
		wantError(t, err, want)
	}
}

func TestRefusesAZipThatUnpacksPastTheLimit(t *testing.T) {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	if _, err := w.CreateRaw(&zip.FileHeader{Name: "a.shp", Method: zip.Deflate, UncompressedSize64: 1 << 30}); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	_, err := readFiles(t, Options{}, "a.zip", packed.String())
	wantError(t, err, "past the limit")
}

// checkSound fails unless a layer keeps the promises of its type.
func checkSound(t *testing.T, l *Layer, err error) {
	if err != nil {
		_ = l.locate(err)
		return
	}
	if len(l.Rows) != len(l.Geometries) {
		t.Fatalf("%d rows, %d geometries", len(l.Rows), len(l.Geometries))
	}
	for i, row := range l.Rows {
		if len(row) != len(l.Columns) {
			t.Fatalf("%d values under %d columns", len(row), len(l.Columns))
		}
		if shape := l.Geometries[i]; shape != nil && shape.Bound().IsEmpty() {
			t.Fatalf("the shape %v is empty", shape)
		}
	}
	_ = l.toWGS84("")
}

func FuzzGeoJSON(f *testing.F) {
	f.Add([]byte(cleanGeoJSON))
	f.Add([]byte(`{"type":"Feature","id":1,"properties":{"a":[1,{}]},"geometry":{"type":"GeometryCollection","geometries":[{"type":"Point","coordinates":[1,2]}]}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		var l Layer
		checkSound(t, &l, l.parseGeoJSON(text))
	})
}

func FuzzShapefile(f *testing.F) {
	f.Add([]byte(fixture(f, "shp")), []byte(fixture(f, "shx")), []byte(fixture(f, "dbf")))
	f.Add([]byte(fixture(f, "shp")), []byte{}, []byte(fixture(f, "dbf")))
	f.Fuzz(func(t *testing.T, shp, shx, dbf []byte) {
		var l Layer
		checkSound(t, &l, l.parseShapefile(shp, shx, dbf, ""))
	})
}

func FuzzWKTAndWKB(f *testing.F) {
	f.Add([]byte("GEOMETRYCOLLECTION Z (MULTIPOINT ((1 2 3)), POLYGON ((1 2,3 2,3 4,1 2)))"))
	f.Add(wkb.MustMarshal(orb.Collection{orb.MultiPolygon{triangle}, orb.Point{1, 2}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		fromText, textErr := ParseShape(string(data))
		checkSound(t, &Layer{Rows: [][]string{nil}, Geometries: []orb.Geometry{fromText}}, textErr)
		fromBinary, binaryErr := parseGeoPackageShape(append([]byte("GP\x00\x01\x00\x00\x00\x00"), data...))
		checkSound(t, &Layer{Rows: [][]string{nil}, Geometries: []orb.Geometry{fromBinary}}, binaryErr)
	})
}
