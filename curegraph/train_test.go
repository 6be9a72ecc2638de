package curegraph

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/progress"
)

func smallCity() *datasets.City { return datasets.Demo(1, 24) }

// picturedCity is a tiny demo whose photos are images, with no precomputed features.
func picturedCity() *datasets.City {
	city := datasets.Demo(1, 2)
	for k := range city.Photos {
		city.Photos[k].Features = nil
	}
	return city
}

// eachRecipe gives check small settings of both recipes.
func eachRecipe(t *testing.T, check func(t *testing.T, train func(*datasets.City, ...Option) *embedding.Embedding)) {
	for name, base := range map[string][]Option{"default": {Width(16), Epochs(2)}, "paper": quickPaper()} {
		t.Run(name, func(t *testing.T) {
			check(t, func(city *datasets.City, opts ...Option) *embedding.Embedding {
				t.Helper()
				vectors, err := TrainCureGraph(t.Context(), city, slices.Concat(base, opts)...)
				if err != nil {
					t.Fatal(err)
				}
				return vectors
			})
		})
	}
}

func quickPaper(more ...Option) []Option {
	return append([]Option{Paper(), FineTune(false), Width(16), PhotoWidth(8), Epochs(2), PhotoStage(Schedule{Epochs: 2}), ReviewStage(Schedule{Epochs: 2})}, more...)
}

func blockNames(vectors *embedding.Embedding) (names []string) {
	for _, block := range vectors.Blocks {
		names = append(names, block.Name)
	}
	return names
}

func TestSameSeedGivesSameVectorsWhateverTheOrderCoresAndLabels(t *testing.T) {
	eachRecipe(t, func(t *testing.T, train func(*datasets.City, ...Option) *embedding.Embedding) {
		city := smallCity()
		before := store.Digest(city)
		first := train(city)
		if store.Digest(city) != before {
			t.Error("training changed the city")
		}
		if slices.Equal(first.Values, train(city, Seed(1)).Values) || slices.Equal(first.Values, first.Variants[embedding.Untrained].Values) {
			t.Error("the seed or the training changed nothing")
		}
		slices.Reverse(city.Residences)
		slices.Reverse(city.POIs)
		slices.Reverse(city.Photos)
		city.Targets, city.ResidenceValues = datasets.Table{}, datasets.Table{}
		testkit.FreshStore(t)
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		again, tolerance := train(city), 0.0
		if first.Provenance.Recipe == "paper" {
			tolerance = 1e-4 // the last bit of the encoded POIs varies with the number of cores
		}
		if testkit.Close(t, "vectors", again.Values, first.Values, tolerance); !reflect.DeepEqual(again.Provenance, first.Provenance) {
			t.Error("the same data and seed gave another provenance")
		}
	})
}

func TestBothRecipesLowerTheirLossOnEachBackend(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, _ compute.Backend) {
		eachRecipe(t, func(t *testing.T, train func(*datasets.City, ...Option) *embedding.Embedding) {
			vectors := train(smallCity(), Epochs(8))
			if losses := vectors.Losses[len(vectors.Losses)-1].Losses; len(losses) != 8 || losses[7] >= losses[0] {
				t.Errorf("the graph stage's losses are %v", losses)
			}
			if got := blockNames(vectors); !slices.Equal(got, allModalities()) || vectors.Cols != 48 || vectors.Variants[Fused].Cols != 16 {
				t.Errorf("got the blocks %v in %d columns", got, vectors.Cols)
			}
		})
	})
}

func TestASwitchEqualsACityWithoutThatLayer(t *testing.T) {
	eachRecipe(t, func(t *testing.T, train func(*datasets.City, ...Option) *embedding.Embedding) {
		bare := smallCity()
		bare.Photos, bare.POIs, bare.POICounts = nil, nil, nil
		lacking := train(bare)
		if !slices.Equal(train(smallCity(), Only(Text)).Values, lacking.Values) || !strings.Contains(lacking.String(), "no photos and no pois") {
			t.Errorf("text alone differs, or is not declared: %v", lacking)
		}
		for _, name := range allModalities() {
			if got := blockNames(train(smallCity(), Without(name))); len(got) != 2 || slices.Contains(got, name) {
				t.Errorf("without %s, the blocks are %v", name, got)
			}
		}
		if slices.Equal(train(smallCity(), WithoutTopK()).Values, train(smallCity()).Values) {
			t.Error("the top-K changes nothing")
		}
	})
}

func TestAwkwardCitiesGiveFiniteVectors(t *testing.T) {
	edits := map[string]func(*datasets.City){
		"one centre": func(c *datasets.City) {
			for i := range c.Residences {
				c.Residences[i].Point = c.Residences[0].Point
			}
		},
		"one circle": func(c *datasets.City) { c.Residences = c.Residences[:1] },
		"one photo": func(c *datasets.City) {
			c.Photos = []datasets.Photo{{Residence: c.Residences[0].ID, Features: []float32{1}}}
		},
		"no residences": func(c *datasets.City) { c.Residences, c.Photos = nil, nil },
		"only counts":   func(c *datasets.City) { c.Residences, c.Photos, c.POIs, c.Districts = nil, nil, nil, nil },
		"bare POIs": func(c *datasets.City) {
			for k, poi := range c.POIs {
				c.POIs[k] = datasets.POI{Point: poi.Point}
			}
		},
		"no words": func(c *datasets.City) {
			for i := range c.Residences {
				c.Residences[i].Text = "..."
			}
		},
	}
	eachRecipe(t, func(t *testing.T, train func(*datasets.City, ...Option) *embedding.Embedding) {
		for name, edit := range edits {
			t.Log(name)
			city := smallCity()
			city.ResidenceValues = datasets.Table{}
			city.Photos = slices.DeleteFunc(city.Photos, func(p datasets.Photo) bool { return p.Residence != "" })
			edit(city)
			vectors := train(city)
			if ids, _ := city.Centres(datasets.Circle); !slices.Equal(vectors.IDs, ids) || !vectors.Finite() || !vectors.Variants[Fused].Finite() {
				t.Errorf("%s: got %v", name, vectors)
			}
		}
	})
}

func TestAnEmptyCircleAloneInItsStreet(t *testing.T) {
	city := smallCity()
	city.Residences = append(city.Residences, datasets.Residence{ID: "remote", Point: at(0, 0)})
	eachRecipe(t, func(t *testing.T, train func(*datasets.City, ...Option) *embedding.Embedding) {
		vectors := train(city)
		if !vectors.Finite() || vectors.Provenance.Recipe == "paper" && !isZero(must(vectors.Vector("remote"))) {
			t.Errorf("its vector is %v", must(vectors.Vector("remote")))
		}
	})
}

func TestASavedModelEmbedsAChangedCityWithoutTraining(t *testing.T) {
	eachRecipe(t, func(t *testing.T, train func(*datasets.City, ...Option) *embedding.Embedding) {
		city, other := smallCity(), datasets.Demo(2, 6)
		other.Name, other.Photos = "other", nil
		city = must(datasets.Merge(city, other))
		path := filepath.Join(t.TempDir(), "model.cityvec")
		must(0, train(city, K(5)).Save(path))
		trained := must(embedding.Load(path))
		same := must(Apply(t.Context(), trained, city))
		testkit.Close(t, "the same city", same.Values, trained.Values, 1e-5)
		testkit.Close(t, "its e", same.Variants[Fused].Values, trained.Variants[Fused].Values, 1e-5)

		home := city.Residences[0]
		city.POIs = append(city.POIs, datasets.POI{Point: home.Point, Categories: []string{"park", "zoo"}, Reviews: []datasets.Review{{Rating: 5, Text: "Lovely."}}})
		city.Residences = append(city.Residences, datasets.Residence{ID: "new", Point: home.Point, Text: home.Text})
		edited := must(Apply(t.Context(), trained, city))
		if slices.Equal(must(edited.Vector(home.ID)), must(trained.Vector(home.ID))) || len(edited.Losses) > 0 || !strings.Contains(edited.String(), "such as zoo") {
			t.Errorf("the park went unnoticed, or its new category unreported: %v", edited)
		}
		if cosine := cosineOf(must(edited.Vector("new")), must(edited.Vector(home.ID))); cosine < 0.9 {
			t.Errorf("a residence and its twin have the cosine %.2f", cosine)
		}
		testkit.Close(t, "far circles", must(edited.Within("other")).Values, must(trained.Within("other")).Values, 1e-5)

		empty := &datasets.City{Residences: []datasets.Residence{{ID: "a"}}}
		if got := must(Apply(t.Context(), trained, empty)); got.Cols != trained.Cols {
			t.Errorf("a city with no layers gets %d columns, want %d", got.Cols, trained.Cols)
		}
		empty.Photos = []datasets.Photo{{Features: []float32{1, 2}}}
		if _, err := Apply(t.Context(), trained, empty); err == nil || !strings.Contains(err.Error(), "have 2 features") {
			t.Errorf("features of another width gave: %v", err)
		}
	})
}

func TestAblationsReuseTheEncoders(t *testing.T) {
	testkit.FreshStore(t)
	must(Encode(t.Context(), smallCity(), quickPaper()...))
	tasks := map[string]bool{}
	ctx := progress.WithHook(t.Context(), func(e progress.Event) { tasks[e.Task] = tasks[e.Task] || len(e.Losses) > 0 })
	must(TrainCureGraph(ctx, smallCity(), quickPaper(WithoutTopK(), Lambda(0.9))...))
	for task, trained := range tasks {
		if trained != (task == "CureGraph graph") {
			t.Errorf("%q trained: %v", task, trained)
		}
	}
}

func TestEveryOptionOfThePaperRecipeHasAnEffect(t *testing.T) {
	city := smallCity()
	usual := must(TrainCureGraph(t.Context(), city, quickPaper()...))
	for k, option := range []Option{
		Radius(500), K(2), Margin(0), MaxTokens(5), ReviewShare(0.5), ViewDropout(0), TextStage(Schedule{Temperature: 0.1}),
		Layers(1), Alpha(0.5), Eta(1), SigmoidLayers(), EdgeGradients(), Dropout(0), Lambda(0), Rate(0.01), Decay(1), Scored(5),
	} {
		changed := must(TrainCureGraph(t.Context(), city, quickPaper(option)...))
		if slices.Equal(changed.Values, usual.Values) || len(changed.Provenance.Options) <= len(usual.Provenance.Options) {
			t.Errorf("option %d changed nothing, or went unrecorded in %v", k, changed.Provenance.Options)
		}
	}
}

func TestPOIsAreAveragedWithinCategoriesAndSummedOverThem(t *testing.T) {
	poi := func(x float64, categories string, reviews ...float32) datasets.POI {
		p := datasets.POI{Point: at(x, 0), Categories: strings.Fields(categories)}
		for _, value := range reviews {
			p.Reviews = append(p.Reviews, datasets.Review{Rating: 3, Features: []float32{value}})
		}
		return p
	}
	city := &datasets.City{
		Residences: []datasets.Residence{{ID: "a"}, {ID: "b", Point: at(5, 0)}, {ID: "c", Point: at(10, 0)}},
		POIs:       []datasets.POI{poi(0.1, "food", 1, 3), poi(0.2, "food sport", 10), poi(0.3, "food"), poi(0.4, "", 100), poi(1.1, "food", 1000), poi(5, "food"), poi(10, "sport")},
	}
	city.POIs[0].Reviews = append(city.POIs[0].Reviews, datasets.Review{Features: []float32{9999}})
	got := must(Encode(t.Context(), city))
	want := []float32{(2+10+0)/3 + 10 + 100}
	for j := 1; j < got.Cols; j++ {
		want = append(want, got.Row(1)[j]+got.Row(2)[j])
	}
	testkit.Close(t, "c_p", got.Row(0), want, 1e-5)
}

func TestACorruptPhotoIsNamedAndTheRestAreUsed(t *testing.T) {
	city := picturedCity()
	path := filepath.Join(t.TempDir(), "broken.jpg")
	must(0, os.WriteFile(path, []byte("no picture"), 0o600))
	whole := must(TrainCureGraph(t.Context(), city, Epochs(1)))
	city.Photos = append(city.Photos, datasets.Photo{Point: city.Residences[0].Point, Path: path, Source: "photos.csv, line 7"})
	got := must(TrainCureGraph(t.Context(), city, Epochs(1)))
	if testkit.Close(t, "vectors", got.Values, whole.Values, 1e-3); !strings.Contains(got.String(), "photos.csv, line 7") {
		t.Errorf("the notes do not name it: %v", got)
	}
}

func TestImagesAndPrecomputedPhotosAreBothUsed(t *testing.T) {
	mixed := func() *datasets.City {
		city := must(datasets.Demo(1, 4).Tidy())
		city.Photos = slices.Clone(city.Photos)
		for k := range 3 {
			city.Photos[k].Point, city.Photos[k].Residence, city.Photos[k].Features = city.Residences[k].Point, "", nil
		}
		return city
	}
	eachRecipe(t, func(t *testing.T, train func(*datasets.City, ...Option) *embedding.Embedding) {
		trained := train(mixed(), Only(Photos))
		if !strings.Contains(trained.String(), "3 photos are images") {
			t.Errorf("the notes do not name the kinds: %v", trained)
		}
		testkit.Close(t, "the same city", must(Apply(t.Context(), trained, mixed())).Values, trained.Values, 1e-5)
		noImages, noFeatures := mixed(), mixed()
		noImages.Photos, noFeatures.Photos = noImages.Photos[3:], noFeatures.Photos[:3]
		for _, city := range []*datasets.City{noImages, noFeatures} {
			if slices.Equal(must(Apply(t.Context(), trained, city)).Values, trained.Values) {
				t.Errorf("%d photos alone give the same vectors", len(city.Photos))
			}
			oneKind := train(city, Only(Photos))
			testkit.Close(t, "a model of one kind", must(Apply(t.Context(), oneKind, mixed())).Values, oneKind.Values, 1e-5)
		}
	})
}

// meanNetwork gives each node the mean of its neighbours, times a matrix.
type meanNetwork struct{}

func (meanNetwork) Weights(rng *rand.Rand, width int) map[string]matrix.Dense {
	return map[string]matrix.Dense{"w": fit.Linear(rng, width, width)}
}

func (meanNetwork) Forward(weights map[string]*Node, nodes *Node, edges Edges, _ func(*Node) *Node) *Node {
	edges = edges.Weighted(func(b Blocks) *Node { return Sign(b.Factors) })
	return MatMul(Div(edges.Propagate(nodes), MaxScalar(edges.Degrees(), 1)), weights["w"])
}

func TestAnotherNetworkTrainsInSMGCNsPlace(t *testing.T) {
	train := func(epochs int) matrix.Dense {
		return must(TrainCureGraph(t.Context(), smallCity(), quickPaper(UsingNetwork("", meanNetwork{}), Epochs(epochs))...)).Weights["graph/network/w"]
	}
	if before, after := train(0), train(2); linalg.SumSquares(after.Values) == 0 || slices.Equal(before.Values, after.Values) {
		t.Error("its weights were not trained")
	}
}

func TestMistakesAreNamed(t *testing.T) {
	city, shapeless := smallCity(), &datasets.City{Regions: []datasets.Area{{ID: "a"}}}
	train := func(city *datasets.City, opts ...Option) error {
		_, err := TrainCureGraph(t.Context(), city, opts...)
		return err
	}
	simulate := func(column, district string, rate float64) error {
		_, err := SimulateCases(city, column, map[string]Census{district: {2, 0.2, true}}, Prevalence{MCI, rate, rate})
		return err
	}
	_, noModel := Apply(t.Context(), &embedding.Embedding{}, city)
	_, noCircle := must(BuildCircles(t.Context(), city)).TopK("nowhere")
	for want, err := range map[string]error{
		"neither regions nor residences": train(nil),
		"need positions":                 train(shapeless),
		"hold no text, photos or POIs":   train(&datasets.City{Residences: []datasets.Residence{{ID: "a"}}}),
		"nothing to embed":               train(city, Without(Text, Photos, POIs)),
		`no modality "poi"`:              train(city, Only("poi")),
		"radius in metres is 1,":         train(city, Radius(1)),
		"alpha is NaN":                   train(city, Paper(), Alpha(math.NaN())),
		"add curegraph.Paper()":          train(city, Layers(2)),
		"belongs to the default recipe":  train(city, Paper(), Rings(1)),
		"no CureGraph model":             noModel,
		"no circle has it":               noCircle,
		`no column "homes"`:              simulate("homes", "", 0.1),
		"no district of the city":        simulate("units", "Atlantis", 0.1),
		"write 5% as 0.05":               simulate("units", "", 15),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAnInterruptedRunStoresNothingWrong(t *testing.T) {
	want := must(TrainCureGraph(t.Context(), smallCity(), Epochs(2)))
	for checks := 0; ; checks += 1 + checks {
		testkit.FreshStore(t)
		_, err := TrainCureGraph(newExpiring(t.Context(), checks), smallCity(), Epochs(2))
		if err == nil {
			return
		}
		if again := must(TrainCureGraph(t.Context(), smallCity(), Epochs(2))); !errors.Is(err, context.Canceled) || !slices.Equal(again.Values, want.Values) {
			t.Fatalf("an interrupt after %d checks gave %v, or changed the next run", checks, err)
		}
	}
}

// expiring is a context that ends after it has been asked so many times.
type expiring struct {
	context.Context
	left *atomic.Int64
}

func newExpiring(ctx context.Context, checks int) expiring {
	e := expiring{ctx, new(atomic.Int64)}
	e.left.Store(int64(checks))
	return e
}

func (e expiring) Err() error {
	if e.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestSimulatedCasesFollowEachDistrictsCensus(t *testing.T) {
	city := syntheticStreets(3)
	city.ResidenceValues = datasets.Table{IDs: []string{"0-0", "1-0", "2-0"}, Columns: []datasets.Column{{Name: "units", Values: []float64{100, 200, 300}}}}
	cases := must(SimulateCases(city, "units", map[string]Census{"0": {2, 0.25, true}, "1": {3, 0.5, false}}, Prevalence{MDD, 0.5, 0.25}))
	if got := fmt.Sprint(lists.Take(must(cases.Column(MDD)).Values, []int{0, 1, 25, 50})); got != "[25 NaN 75 NaN]" {
		t.Errorf("got %s", got)
	}
}
