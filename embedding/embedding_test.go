package embedding_test

import (
	"context"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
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

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error that says %q", err, want)
	}
}

func second[T any](_ T, err error) error { return err }

func TestNewRefusesWhatCannotBeJoined(t *testing.T) {
	two := matrix.NewDense(2, 1)
	wantError(t, second(embedding.New(datasets.Region, []string{"a"}, two)), "1 ids for 2 vectors")
	wantError(t, second(embedding.New(datasets.Region, []string{"a", "a"}, two)), `both have the id "a"`)
	wantError(t, second(embedding.New("tract", []string{"a", "b"}, two)), `"tract"`)
	wantError(t, second(embedding.New(datasets.Region, nil, matrix.Dense{})), "no vectors")
	two.Values[1] = float32(math.NaN())
	wantError(t, second(embedding.New(datasets.Region, []string{"a", "b"}, two)), `"b" has a missing`)
}

func TestPoolAveragesWhatIsCentredInAUnit(t *testing.T) {
	circles := vectors(datasets.Circle, []string{"d", "c", "b", "a"}, 100, 8, 3, 1)
	circles.Blocks, circles.Provenance.Method = []embedding.Block{{Name: "text", To: 1}}, "mine"
	circles.Variants = map[string]*embedding.Embedding{embedding.Untrained: vectors(datasets.Circle, []string{"a", "b"}, 10, 20)}
	regions := must(circles.Pool(town(), datasets.Region))
	equal(t, "ids", regions.IDs, []string{"01", "02"})
	equal(t, "means", regions.Values, []float32{2, 8})
	equal(t, "variant", must(regions.Variant(embedding.Untrained)).Values, []float32{15})
	equal(t, "blocks", regions.Blocks, circles.Blocks)
	equal(t, "summary", regions.String(), "mine: 2 regions × 1\n  pooled from 3 of 4 circles onto 2 of 3 regions")
	equal(t, "the input's notes", circles.Provenance.Notes, nil)
	equal(t, "circles by district", must(circles.Pool(town(), datasets.District)).Values, []float32{4})
	equal(t, "regions by district", must(regions.Pool(town(), datasets.District)).Values, []float32{5})
	wantError(t, second(regions.Pool(town(), datasets.Circle)), "finer")
	wantError(t, second(vectors(datasets.Circle, []string{"z"}, 1).Pool(town(), datasets.Region)), `"z"`)

	bare := &datasets.City{Regions: []datasets.Area{{ID: "01"}, {ID: "02"}}}
	equal(t, "regions as their own circles", must(vectors(datasets.Circle, []string{"02", "01"}, 2, 1).Pool(bare, datasets.Region)).Values, []float32{1, 2})
	wantError(t, second(regions.Pool(bare, datasets.District)), "shapes")
}

func TestPartsNameWhatThereIs(t *testing.T) {
	wantError(t, second(model().Block("poi")), "text, photo")
	wantError(t, second(model().Variant("best")), "untrained")
	wantError(t, second(model().Vector("1")), `like "01"`)
	wantError(t, second(model().Similar("01", 0)), "at least 1")
	wantError(t, second(vectors(datasets.Region, []string{"a/1", "b/1"}, 1, 2).Within("c")), "a, b")
	if !must(model().Variant(embedding.Untrained)).Provenance.Synthetic {
		t.Error("a variant forgot that its data is synthetic")
	}
}

func TestMethodFuncHidesLabelsAndIsStoredByVersion(t *testing.T) {
	testkit.FreshStore(t)
	city, calls := town(), 0
	city.Targets = datasets.Table{IDs: []string{"01"}, Columns: []datasets.Column{{Name: "income", Values: []float64{1}}}}
	embed := func(_ context.Context, city *datasets.City, _ uint64) (*embedding.Embedding, error) {
		calls++
		equal(t, "labels", city.Targets, datasets.Table{})
		return model(), nil
	}
	for _, step := range []struct {
		version string
		seed    uint64
		calls   int
	}{{"", 1, 1}, {"", 1, 2}, {"v1", 1, 3}, {"v1", 1, 3}, {"v1", 2, 4}, {"v2", 2, 5}} {
		e := must(embedding.MethodFunc("mine", step.version, embed).Embed(t.Context(), city, step.seed))
		equal(t, "calls", calls, step.calls)
		equal(t, "provenance", []any{e.Provenance.Method, e.Provenance.Seed}, []any{"mine", step.seed})
	}
}

func TestPublishedVectorsMatchTheTidyCopies(t *testing.T) {
	t.Setenv("CITYVEC_MIRROR", testkit.Shared(t, "mirror"))
	for _, city := range []string{"chicago", "nyc"} {
		for _, name := range embedding.PublishedNames(city) {
			got, want := must(embedding.Published(t.Context(), city, name)), must(embedding.Load(testkit.Shared(t, "cities", city, "authors", name+".csv")))
			sixDigits := func(a, b float32) bool { return math.Abs(float64(a-b)) <= 1e-5*math.Abs(float64(b)) }
			if !slices.Equal(got.IDs, want.IDs) || !slices.EqualFunc(got.Values, want.Values, sixDigits) {
				t.Errorf("%s %s: got %v, which differs from %v", city, name, got, want)
			}
		}
	}
}
