package geofile

import (
	"testing"

	"github.com/cityvec/cityvec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestReadsRealTracts(t *testing.T) {
	layer, err := Read(testkit.Shared(t, "cities", "chicago", "regions.geojson"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if len(layer.Rows) != 1318 || layer.Rows[0][0] != "17031010100" || layer.Geometries[0].Dimensions() != 2 {
		t.Errorf("got %d rows, starting with %q", len(layer.Rows), layer.Rows[0])
	}
}
