package embedding_test

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func square(id string, west, side float64) datasets.Area {
	return datasets.Area{ID: id, Shape: orb.MultiPolygon{orb.Bound{Min: orb.Point{west, 0}, Max: orb.Point{west + side, side}}.ToPolygon()}}
}

// town has three regions in a row, a district over the first two, and a residence outside them all.
func town() *datasets.City {
	return &datasets.City{
		Name:      "town",
		Regions:   []datasets.Area{square("01", 0, 1), square("02", 1, 1), square("03", 2, 1)},
		Districts: []datasets.Area{square("west", 0, 2)},
		Residences: []datasets.Residence{
			{ID: "a", Point: orb.Point{0.2, 0.5}}, {ID: "b", Point: orb.Point{0.8, 0.5}},
			{ID: "c", Point: orb.Point{1.5, 0.5}}, {ID: "d", Point: orb.Point{9, 9}},
		},
	}
}

func vectors(level datasets.Level, ids []string, values ...float32) *embedding.Embedding {
	return must(embedding.New(level, ids, matrix.Dense{Rows: len(ids), Cols: len(values) / len(ids), Values: values}))
}

// model uses every field. testdata/v1.cityvec holds it, so it must not change.
func model() *embedding.Embedding {
	ids := []string{"01", "02", "03"}
	e := vectors(datasets.Region, ids, 0.1, -2.5e-9, 3, 1.0/3, 3.4e38, 0, 7, 8, 9)
	e.Blocks = []embedding.Block{{Name: "text", From: 0, To: 2}, {Name: "photo", From: 2, To: 3}}
	e.Variants = map[string]*embedding.Embedding{embedding.Untrained: vectors(datasets.Region, ids, 1, 2, 3)}
	e.Variants[embedding.Untrained].Provenance = embedding.Provenance{}
	e.Weights = map[string]matrix.Dense{"layer/0": {Rows: 1, Cols: 2, Values: []float32{0.5, -0.25}}, "none": {Cols: 4}}
	e.Losses = []embedding.Curve{{Stage: "edges", Losses: []float64{0.9, 1.0 / 3}}}
	e.Provenance = embedding.Provenance{Method: "M3G", Recipe: "paper", City: "town", Synthetic: true, Inputs: "abc",
		Options: map[string]string{"epochs": "2"}, Seed: 1<<63 + 1, Version: "0.1.0", Backend: "go", Notes: []string{"a note"}}
	return e
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func TestModelReloadsExactly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.cityvec")
	if err := model().Save(path, embedding.Shapes(town())); err != nil {
		t.Fatal(err)
	}
	equal(t, "model", must(embedding.Load(path)), model())
}
