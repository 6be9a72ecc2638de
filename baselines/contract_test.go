package baselines_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/baselines"
	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/progress"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// town is small, and has features for its descriptions and photos, so that no pretrained model is needed.
func town() *datasets.City {
	city := datasets.Demo(1, 16)
	for i := range city.Residences {
		city.Residences[i].Features = city.Photos[i].Features
	}
	return city
}

// quickEncoders leave out POIs, whose category names only a pretrained model can read.
var quickEncoders = []curegraph.Option{
	curegraph.Without(curegraph.POIs), curegraph.K(4), curegraph.FineTune(false), curegraph.PhotoWidth(8), curegraph.PhotoStage(curegraph.Schedule{Epochs: 1}),
}

type subject struct {
	name  string
	level datasets.Level
	embedding.Method
}

// subjects are all nine methods, in each recipe and at each level.
func subjects() []subject {
	all := []subject{
		{"m3g", datasets.Region, m3g.Method(m3g.Width(16))},
		{"m3g paper", datasets.Region, m3g.Method(m3g.Paper(), m3g.Width(16), m3g.Epochs(2))},
		{"curegraph", datasets.Circle, curegraph.Method(curegraph.Width(16), curegraph.Epochs(2))},
		{"curegraph paper", datasets.Circle, curegraph.Method(append(quickEncoders, curegraph.Paper(), curegraph.Width(16), curegraph.Epochs(2))...)},
	}
	quick, encoding := []baselines.Option{baselines.Width(16), baselines.Epochs(2)}, baselines.OnCircles(quickEncoders...)
	add := func(method func(...baselines.Option) embedding.Method, level datasets.Level, more ...baselines.Option) {
		m := method(slices.Concat(quick, more)...)
		all = append(all, subject{m.Name() + " " + string(level), level, m})
	}
	for _, method := range []func(...baselines.Option) embedding.Method{baselines.GAE, baselines.LINE, baselines.Node2Vec, baselines.MVGJR} {
		add(method, datasets.Region)
		add(method, datasets.Circle, encoding)
	}
	for _, method := range []func(...baselines.Option) embedding.Method{baselines.Urban2Vec, baselines.MuseCL} {
		add(method, datasets.Region)
		add(method, datasets.Circle, baselines.OnCircles())
	}
	add(baselines.GAT, datasets.Circle, encoding)
	return all
}

// trial is a method with its vectors of the town under seed 1.
type trial struct {
	subject
	city    *datasets.City
	vectors *embedding.Embedding
	home    string // the store that holds them
}

func (s subject) afresh(t *testing.T, city *datasets.City, seed uint64) *embedding.Embedding {
	t.Helper()
	testkit.FreshStore(t)
	vectors, err := s.Embed(t.Context(), city, seed)
	if err != nil {
		t.Fatal(err)
	}
	return vectors
}

func same(a, b *embedding.Embedding) bool {
	return slices.Equal(a.IDs, b.IDs) && slices.Equal(a.Values, b.Values)
}

func shuffle[T any](items []T) {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

var contract = []struct {
	name  string
	check func(t *testing.T, tr trial)
}{
	{"gives each unit a finite vector", func(t *testing.T, tr trial) {
		ids, _ := tr.city.Centres(tr.level)
		if e := tr.vectors; !slices.Equal(e.IDs, ids) || e.Level != tr.level || e.Rows != len(ids) || !e.Finite() || slices.Equal(e.Row(0), e.Row(e.Rows-1)) {
			t.Errorf("got %v", e)
		}
	}},
	{"says how the vectors were made", func(t *testing.T, tr trial) {
		if p := tr.vectors.Provenance; !strings.HasPrefix(strings.ToLower(tr.name), p.Method) || p.Method == "" || p.Seed != 1 || !p.Synthetic || p.Inputs == "" || p.Backend == "" {
			t.Errorf("got %+v", p)
		}
		untrained, err := tr.vectors.Variant(embedding.Untrained)
		if err != nil || !slices.Equal(untrained.IDs, tr.vectors.IDs) || !untrained.Finite() || same(untrained, tr.vectors) {
			t.Errorf("the untrained variant is %v: %v", untrained, err)
		}
	}},
	{"leaves its input unchanged", func(t *testing.T, tr trial) {
		if store.Digest(tr.city) != store.Digest(town()) {
			t.Error("the city changed")
		}
	}},
	{"repeats itself with a seed, whatever the targets", func(t *testing.T, tr trial) {
		city := town()
		city.Targets = datasets.Table{}
		shuffle(city.ResidenceValues.Columns[0].Values)
		if again := tr.afresh(t, city, 1); !same(again, tr.vectors) || again.Provenance.Inputs != tr.vectors.Provenance.Inputs {
			t.Error("the vectors or the digest of the inputs differ")
		}
	}},
	{"keeps vectors with their ids when rows are shuffled", func(t *testing.T, tr trial) {
		city := town()
		shuffle(city.Regions)
		shuffle(city.Districts)
		shuffle(city.Residences)
		shuffle(city.POIs)
		shuffle(city.POICounts)
		shuffle(city.Photos)
		shuffle(city.Flows.From) // each of these three in the same way
		shuffle(city.Flows.To)
		shuffle(city.Flows.Weight)
		if !same(tr.afresh(t, city, 1), tr.vectors) {
			t.Error("the vectors differ")
		}
	}},
	{"is stored under its seed", func(t *testing.T, tr trial) {
		t.Setenv("CITYVEC_HOME", tr.home)
		var trained atomic.Bool
		ctx := progress.WithHook(t.Context(), func(e progress.Event) { trained.CompareAndSwap(false, e.Unit == "epochs") })
		if again, err := tr.Embed(ctx, town(), 1); err != nil || trained.Load() || !same(again, tr.vectors) {
			t.Errorf("a second call trained or differs: %v", err)
		}
		if other, err := tr.Embed(ctx, town(), 2); err != nil || other.Provenance.Seed != 2 || trained.Load() && same(other, tr.vectors) {
			t.Errorf("another seed changes nothing: %v", err)
		}
	}},
	{"reloads exactly", func(t *testing.T, tr trial) {
		path := filepath.Join(t.TempDir(), "model.cityvec")
		if err := tr.vectors.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded, err := embedding.Load(path)
		if err != nil || !same(loaded, tr.vectors) || loaded.String() != tr.vectors.String() || len(loaded.Losses) != len(tr.vectors.Losses) {
			t.Fatalf("got %v: %v", loaded, err)
		}
		for name, variant := range tr.vectors.Variants {
			if loaded.Variants[name] == nil || !same(loaded.Variants[name], variant) {
				t.Errorf("the variant %s differs", name)
			}
		}
		for name, weights := range tr.vectors.Weights {
			if !reflect.DeepEqual(loaded.Weights[name], weights) {
				t.Errorf("the weights %s differ", name)
			}
		}
	}},
	{"refuses bad input by name", func(t *testing.T, tr trial) {
		twins, lost, infinite := town(), town(), town()
		twins.Regions[1].ID = twins.Regions[0].ID
		lost.Residences[0].Point = orb.Point{math.NaN(), 0}
		infinite.Flows.Weight[0] = float32(math.Inf(1))
		for city, cause := range map[*datasets.City]string{nil: "city", {}: "regions", twins: twins.Regions[0].ID, lost: "residences", infinite: "flows"} {
			if _, err := tr.Embed(t.Context(), city, 1); err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "computation failed") {
				t.Errorf("got %v, want an error about %s", err, cause)
			}
		}
	}},
	{"stops when cancelled, and ends alike when run again", func(t *testing.T, tr trial) {
		for _, midway := range []bool{false, true} {
			if midway && len(tr.vectors.Losses) == 0 {
				continue // it has no steps to stop between
			}
			testkit.FreshStore(t)
			ctx, cancel := context.WithCancel(t.Context())
			if !midway {
				cancel()
			}
			_, err := tr.Embed(progress.WithHook(ctx, func(e progress.Event) {
				if e.Unit == "epochs" {
					cancel()
				}
			}), town(), 1)
			if cancel(); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		}
		if again, err := tr.Embed(t.Context(), town(), 1); err != nil || !same(again, tr.vectors) {
			t.Errorf("the vectors differ: %v", err)
		}
	}},
}

func TestEveryMethodKeepsTheContract(t *testing.T) {
	t.Setenv("CITYVEC_BACKEND", "go") // which compiles at once
	for _, s := range subjects() {
		t.Run(s.name, func(t *testing.T) {
			tr := trial{subject: s, city: town()}
			tr.vectors, tr.home = s.afresh(t, tr.city, 1), store.Home()
			for _, term := range contract {
				t.Run(term.name, func(t *testing.T) { term.check(t, tr) })
			}
		})
	}
}
