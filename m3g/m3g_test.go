package m3g_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/progress"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// brief is the paper recipe cut down for tests.
func brief(opts ...m3g.Option) []m3g.Option {
	return append([]m3g.Option{m3g.Paper(), m3g.Width(16), m3g.Epochs(3), m3g.Triplets(100)}, opts...)
}

// train also says whether any training took place.
func train(t *testing.T, city *datasets.City, opts ...m3g.Option) (vectors *embedding.Embedding, trained bool) {
	t.Helper()
	ctx := progress.WithHook(t.Context(), func(e progress.Event) { trained = trained || len(e.Losses) > 0 })
	vectors, err := m3g.TrainM3G(ctx, must(m3g.BuildMultigraph(city)), opts...)
	if err != nil {
		t.Fatal(err)
	}
	return vectors, trained
}

func TestEveryStageLowersItsLoss(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, _ compute.Backend) {
		vectors, _ := train(t, datasets.Demo(1, 80), brief()...)
		var stages []string
		for _, curve := range vectors.Losses {
			if stages = append(stages, curve.Stage); curve.Losses[len(curve.Losses)-1] >= curve.Losses[0] {
				t.Errorf("the loss of %s did not fall: %v", curve.Stage, curve.Losses)
			}
		}
		if !slices.Equal(stages, []string{"images", "words", "edges"}) || vectors.Cols != 32 || vectors.Provenance.Backend != os.Getenv("CITYVEC_BACKEND") {
			t.Errorf("stages %v, %d columns, backend %s", stages, vectors.Cols, vectors.Provenance.Backend)
		}
	})
}

func TestBackendsAgree(t *testing.T) {
	for _, opts := range [][]m3g.Option{nil, brief()} {
		var losses []float64
		testkit.EachBackend(t, func(t *testing.T, _ compute.Backend) {
			vectors, _ := train(t, datasets.Demo(1, 60), opts...)
			got := vectors.Losses[len(vectors.Losses)-1].Losses
			if losses != nil {
				testkit.Close(t, "the last stage's losses", got, losses, testkit.Float32)
			}
			losses = got
		})
	}
}

func TestOnlyAChangeRetrains(t *testing.T) {
	for _, opts := range [][]m3g.Option{{m3g.Seed(0)}, brief()} {
		testkit.FreshStore(t)
		city := datasets.Demo(2, 60)
		first, _ := train(t, city, opts...)
		city.Targets.Columns[0].Values[0]++
		if again, trained := train(t, city, opts...); trained || !slices.Equal(again.Values, first.Values) {
			t.Error("a change of targets trained again")
		}
		if _, trained := train(t, city, append(opts, m3g.Epochs(2))...); !trained {
			t.Error("a change of option did not train again")
		}
		flows := city.Flows.Records()
		flows[len(flows)/2].Weight += 500
		city.Flows = datasets.NewLinks(flows...)
		if edited, _ := train(t, city, opts...); slices.Equal(edited.Values, first.Values) {
			t.Error("an edited flow left the vectors as they were")
		}
	}
}

func TestRowOrderDoesNotMatter(t *testing.T) {
	for _, opts := range [][]m3g.Option{nil, brief()} {
		want, _ := train(t, datasets.Demo(3, 60), opts...)
		city, flows := datasets.Demo(3, 60), datasets.Demo(3, 60).Flows.Records()
		shuffle(city.Regions)
		shuffle(city.POIs)
		shuffle(city.POICounts)
		shuffle(city.Photos)
		shuffle(flows)
		city.Flows = datasets.NewLinks(flows...)
		testkit.FreshStore(t)
		if got, _ := train(t, city, opts...); !slices.Equal(got.IDs, want.IDs) || !slices.Equal(got.Values, want.Values) {
			t.Errorf("%s recipe: shuffled rows gave other vectors", got.Provenance.Recipe)
		}
	}
}

func shuffle[T any](rows []T) {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
}

func TestCitiesShareASpaceButNoEdges(t *testing.T) {
	early, late := datasets.Demo(1, 40), datasets.Demo(1, 50) // on the same ground
	early.Name, late.Name = "early", "late"
	if !must(datasets.Merge(early, late)).Overlaid {
		t.Fatal("the two cities should overlap")
	}
	both := must(m3g.BuildMultigraph(early, late))
	for _, layer := range both.Edges {
		for _, edge := range layer.Weights.Entries() {
			if both.Cities[edge.Row] != both.Cities[edge.Col] {
				t.Fatalf("%s links %s to %s", layer.Name, both.IDs[edge.Row], both.IDs[edge.Col])
			}
		}
	}
	for k, layer := range must(m3g.BuildMultigraph(late)).Points {
		column := func(l m3g.PointLayer, from int) (counts []float32) {
			for i := from; i < l.Bags.Rows; i++ {
				counts = append(counts, l.Bags.At(i, slices.Index(l.Words, "rating:4")))
			}
			return counts
		}
		if layer.Name == m3g.Photos && !slices.Equal(layer.Bags.RowSums(), both.Points[k].Bags.RowSums()[40:]) ||
			layer.Name == m3g.POIs && (!slices.Equal(column(layer, 0), column(both.Points[k], 40)) || slices.Max(column(layer, 0)) == 0) {
			t.Errorf("the later city's %s did not stay with its own regions", layer.Name)
		}
	}
	for _, opts := range [][]m3g.Option{nil, brief()} {
		if vectors := must(must(m3g.TrainM3G(t.Context(), both, opts...)).Within("late")); vectors.Rows != 50 {
			t.Errorf("got %d rows", vectors.Rows)
		}
	}
}

func TestAnyLayersTrainWithoutGeometry(t *testing.T) {
	city := &datasets.City{Name: "ring", PointLayers: []datasets.PointLayer{{Name: "uses"}, {Name: "satellite"}}}
	var roads, calls []datasets.Link
	for i := range 12 {
		id := fmt.Sprintf("r%02d", i)
		city.Regions = append(city.Regions, datasets.Area{ID: id})
		roads = append(roads, datasets.Link{From: id, To: fmt.Sprintf("r%02d", (i+1)%12), Weight: 1})
		calls = append(calls, datasets.Link{From: id, To: fmt.Sprintf("r%02d", i%3), Weight: 5})
		city.PointLayers[0].Items = append(city.PointLayers[0].Items, datasets.Item{Region: id, Word: fmt.Sprint("use", i%4), Count: 1e9})
		city.PointLayers[1].Items = append(city.PointLayers[1].Items, datasets.Item{Region: id, Features: []float32{float32(i), 1}})
	}
	city.Regions = append(city.Regions, datasets.Area{ID: "unknown"})
	city.LinkLayers = []datasets.LinkLayer{{Name: "roads", Reciprocal: true, Links: datasets.NewLinks(roads...)}, {Name: "calls", Links: datasets.NewLinks(calls...)}}
	for _, opts := range [][]m3g.Option{nil, brief()} {
		vectors, _ := train(t, city, opts...)
		if !vectors.Finite() || vectors.Rows != 13 || !strings.HasSuffix(strings.Join(vectors.Provenance.Notes, ""), ": unknown") {
			t.Errorf("%s, with notes %q", vectors, vectors.Provenance.Notes)
		}
	}
	if roads := must(m3g.BuildMultigraph(city)).Edges[1]; roads.Weights.At(1, 0) != 1 || roads.Weights.At(0, 1) != 1 {
		t.Errorf("%s is not reciprocal", roads.Name)
	}
}

func TestRawPhotosAndFeaturesTrainSideBySide(t *testing.T) {
	city := datasets.Demo(1, 6)
	for i := 0; i < len(city.Photos); i += 4 {
		city.Photos[i].Features = nil
	}
	vectors, _ := train(t, city, brief(m3g.Edges(), m3g.Without(m3g.POIs))...)
	if len(vectors.Losses) != 2 || vectors.Provenance.Options["layers"] != "photos,photo_features" {
		t.Errorf("trained %d stages on %v", len(vectors.Losses), vectors.Provenance.Options)
	}
}

func TestStartReplacesThePointStages(t *testing.T) {
	city := datasets.Demo(1, 60)
	start, _ := train(t, city, brief(m3g.Edges())...)
	vectors, _ := train(t, city, brief(m3g.Start(start), m3g.Epochs(0), m3g.OneTable())...)
	if len(vectors.Losses) > 0 || !slices.Equal(vectors.Values, start.Values) {
		t.Errorf("the vectors moved, in %d stages", len(vectors.Losses))
	}
}

func TestWordVectorsReachStageTwo(t *testing.T) {
	city, path := datasets.Demo(1, 60), filepath.Join(t.TempDir(), "glove.txt")
	word := strings.ToLower(city.POIs[0].Categories[0])
	var results [][]float32
	for _, numbers := range []string{" 1 0 0\n", " 0 1 0\n"} {
		if err := os.WriteFile(path, []byte(word+numbers), 0o600); err != nil {
			t.Fatal(err)
		}
		vectors, _ := train(t, city, brief(m3g.Edges(), m3g.WordVectors(path))...)
		results = append(results, vectors.Values)
	}
	if slices.Equal(results[0], results[1]) {
		t.Error("an edited word vector changed nothing")
	}
}

func TestPretrainedNetworksReachThePointStages(t *testing.T) {
	city := datasets.Demo(1, 6)
	for i := range city.Photos {
		city.Photos[i].Features = nil
	}
	short := m3g.ImageStage(m3g.Schedule{Batch: 2, Epochs: 1, Rate: 5e-4})
	for name, c := range map[string]struct{ without, option m3g.Option }{
		"FineTune":  {m3g.Without(m3g.POIs), m3g.FineTune(true)},
		"WordModel": {m3g.Without(m3g.Photos), m3g.WordModel("")},
	} {
		common := []m3g.Option{m3g.Paper(), m3g.Width(16), m3g.Edges(), short, c.without}
		plain, _ := train(t, city, common...)
		if changed, _ := train(t, city, append(common, c.option)...); !changed.Finite() || slices.Equal(changed.Values, plain.Values) {
			t.Errorf("%s left the vectors as they were, or not finite", name)
		}
	}
}

func TestOwnLossIsStoredOnlyUnderAVersion(t *testing.T) {
	loss := func(a, c, _ *graph.Node) *graph.Node { return contrastive.InfoNCE(a, c, 0.5) }
	for version, wantTrained := range map[string]bool{"": true, "v1": false} {
		train(t, datasets.Demo(1, 40), brief(m3g.Loss(version, loss))...)
		if _, trained := train(t, datasets.Demo(1, 40), brief(m3g.Loss(version, loss))...); trained != wantTrained {
			t.Errorf("version %q: trained again is %v", version, trained)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	demo := must(m3g.BuildMultigraph(datasets.Demo(1, 40)))
	strangers, _ := train(t, datasets.Demo(1, 40))
	strangers.IDs = slices.Repeat([]string{"x"}, 40)
	for want, opts := range map[string][]m3g.Option{
		`no edge layer "roads"; it has dist, mob`: {m3g.Edges("roads")},
		`no layer "poi"`:             {m3g.Without("poi")},
		"leave no layer":             {m3g.Edges(), m3g.Without(m3g.POIs, m3g.Photos)},
		"add m3g.Paper()":            {m3g.Nearest(3)},
		"the width is 0":             {m3g.Width(0)},
		"the number of epochs is -1": {m3g.Epochs(-1)},
		"a margin is NaN":            brief(m3g.EdgeStage(m3g.Schedule{Margin: math.NaN()})),
		"M3G edges: the loss became": brief(m3g.EdgeStage(m3g.Schedule{Rate: 1e30})),
		"no id of the starting":      {m3g.Start(strangers)},
	} {
		if _, err := m3g.TrainM3G(context.Background(), demo, opts...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
