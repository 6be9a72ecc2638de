package geofile_test

import (
	"math"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"github.com/paulmach/orb/planar"
	"github.com/paulmach/orb/project"

	"github.com/cityvec/cityvec/internal/table"
	"github.com/cityvec/cityvec/internal/testkit"
)

// readAll goes through package table, which is how GeoParquet reaches this one.
func readAll(t *testing.T, path string, options table.Options) (rows [][]string, shapes []orb.Geometry, err error) {
	r, err := table.Open(t.Context(), path, options)
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	for r.Next() {
		var row []string
		for i, name := range r.Columns {
			if name != "fid" {
				row = append(row, r.Cell(i))
			}
		}
		rows, shapes = append(rows, row), append(shapes, r.Shape())
	}
	return rows, shapes, r.Err()
}

// offGrid returns how many metres a shape's furthest vertex is from the grid that it was drawn on.
func offGrid(shape orb.Geometry) (metres float64) {
	project.Geometry(shape, func(p orb.Point) orb.Point {
		metres = max(metres, geo.Distance(p, orb.Point{math.Round(p[0]*200) / 200, math.Round(p[1]*200) / 200}))
		return p
	})
	return metres
}

func TestReadsWhatGeoPandasWrites(t *testing.T) {
	folder := t.TempDir()
	if out, err := exec.Command(testkit.Python(t, "geopandas", "pyarrow"), testkit.Root("bench", "geofile_cases.py"), folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.*"))
	paths = slices.DeleteFunc(paths, func(path string) bool { return !slices.Contains(table.Extensions(), filepath.Ext(path)) })
	if len(paths) != 26 {
		t.Fatalf("there are %d files", len(paths))
	}
	worst := 0.0
	for _, path := range paths {
		rows, shapes, err := readAll(t, path, table.Options{})
		if want := [][]string{{"007", "徐汇", "17031010100"}, {"010", `Zoë's, "x"`, "0.25"}, {"011", "", ""}}; err != nil || !reflect.DeepEqual(rows, want) {
			t.Errorf("%s: got %q, %v", path, rows, err)
			continue
		}
		lake, _ := shapes[1].(orb.MultiPolygon)
		if len(lake) != 2 || len(lake[0]) != 2 || len(lake[1]) != 2 || math.Abs(planar.Area(lake)*1e4-19) > 1e-3 || shapes[2] != nil {
			t.Errorf("%s: the shapes are %v", path, shapes)
		}
		worst = max(worst, offGrid(shapes[0]), offGrid(lake), geo.Distance(shapes[0].Bound().Min, orb.Point{-87.7, 41.8}))
	}
	if t.Logf("largest error: %.4f m", worst); !(worst < 1) {
		t.Error("that is more than a metre")
	}

	other := func(name string) string { return filepath.Join(folder, "other", name) }
	for _, name := range []string{"points.shp", "points.gpkg"} {
		if _, shapes, err := readAll(t, other(name), table.Options{}); err != nil || geo.Distance(shapes[0].(orb.Point), orb.Point{-87.7, 41.8}) > 1 {
			t.Errorf("%s: got %v, %v", name, shapes, err)
		}
	}
	if rows, _, err := readAll(t, other("layers.gpkg"), table.Options{Layer: "second"}); err != nil || rows[0][0] != "second" {
		t.Errorf("the second layer: got %q, %v", rows, err)
	}
	for name, want := range map[string]string{"layers.gpkg": "first, second", "nad27.shp": "NAD_1927_UTM_Zone_16N", "arrow.parquet": "multipolygon"} {
		if _, _, err := readAll(t, other(name), table.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a refusal that says %q", name, err, want)
		}
	}
}
