package datasets

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/cityvec/cityvec/internal/testkit"
)

// Training depends on nothing but what assertSame compares, so these all give identical vectors.
func TestARealCityIsTheSameInEveryFormatOfShapes(t *testing.T) {
	const convert = `import sys, geopandas
tracts = geopandas.read_file(sys.argv[1])
for name in ("a.shp", "a.shp.zip", "a.gpkg"):
    tracts.to_file(f"{sys.argv[2]}/{name}")
tracts.to_parquet(f"{sys.argv[2]}/a.parquet")
tracts.set_geometry(tracts.force_3d(9)).to_csv(f"{sys.argv[2]}/wkt.csv")
tracts.to_wkb(hex=True).to_csv(f"{sys.argv[2]}/wkb.csv")`
	washington, folder := testkit.Shared(t, "cities", "washington"), t.TempDir()
	command := exec.Command(testkit.Python(t, "geopandas", "pyarrow"), "-c", convert, filepath.Join(washington, "regions.geojson"), folder)
	if command.Stderr = os.Stderr; command.Run() != nil {
		t.Fatal("GeoPandas failed")
	}
	want := loaded(t, washington)
	for _, name := range []string{"a.shp", "a.shp.zip", "a.gpkg", "a.parquet", "wkt.csv", "wkb.csv"} {
		t.Run(name, func(t *testing.T) {
			assertSame(t, loaded(t, washington, With(Files{Regions: Source{File: filepath.Join(folder, name)}})), want)
		})
	}
}
