package contrastive_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func TestLossesMatchTheOracle(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		testkit.OracleLoss(t, b, "triplet", []string{"anchor", "positive", "negative"}, func(in testkit.Fields, x []*Node) *Node {
			return contrastive.Triplet(x[0], x[1], x[2], in.Number("margin"))
		})
		testkit.OracleLoss(t, b, "infonce", []string{"a", "b"}, func(in testkit.Fields, x []*Node) *Node {
			return contrastive.InfoNCE(x[0], x[1], in.Number("tau"))
		})
		testkit.OracleLoss(t, b, "supcon", []string{"x"}, func(in testkit.Fields, x []*Node) *Node {
			return contrastive.SupCon(x[0], Const(x[0].Graph(), in.Flat("labels")), in.Number("tau"))
		})
	})
}

func TestBagSamplerFollowsItsWeights(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		bag := rapid.SliceOfN(rapid.SampledFrom([]float32{0, 0, 1, 2, 7}), 1, 12).Draw(t, "bag")
		weights := rapid.SliceOfN(rapid.SampledFrom([]float64{0.5, 1, 9}), len(bag), len(bag)).Draw(t, "negative weights")
		var entries []matrix.Entry
		var inside, outside float64
		for j, count := range bag {
			entries = append(entries, matrix.Entry{Col: int32(j), Value: count})
			if inside += float64(count); count == 0 {
				outside += weights[j]
			}
		}
		sampler := contrastive.BagSampler(matrix.NewSparse(1, len(bag), entries), weights)
		if usable := inside > 0 && outside > 0; usable != slices.Equal(sampler.Anchors(), []int32{0}) {
			t.Fatalf("anchors are %v", sampler.Anchors())
		} else if !usable {
			return
		}
		const draws = 10000
		contexts, negatives := make([]float64, len(bag)), make([]float64, len(bag))
		drawn, err := sampler.Draw(1, draws)
		if err != nil {
			t.Fatal(err)
		}
		for k := range draws {
			contexts[drawn.Contexts[k]] += 1.0 / draws
			negatives[drawn.Negatives[k]] += 1.0 / draws
		}
		for j, count := range bag {
			got, want, never := contexts[j], float64(count)/inside, negatives[j]
			if count == 0 {
				got, want, never = negatives[j], weights[j]/outside, contexts[j]
			}
			if never > 0 || math.Abs(got-want) > 0.025 {
				t.Fatalf("item %d has share %v, want %v, and %v on the wrong side", j, got, want, never)
			}
		}
	})
}

func TestEveryBackendDrawsTheSameTriplets(t *testing.T) {
	var entries []matrix.Entry
	weights := make([]float64, 300)
	for j := range weights {
		weights[j] = float64(j % 7)
		entries = append(entries, matrix.Entry{Row: int32(j * j % 40), Col: int32(j), Value: float32(1 + j%5)})
	}
	sampler := contrastive.BagSampler(matrix.NewSparse(40, len(weights), entries), weights)
	want, err := sampler.Draw(1<<63+5, 1000)
	if err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(want.Negatives, func(j int32) bool { return weights[j] == 0 }) {
		t.Error("an item of weight 0 was drawn as a negative")
	}
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		exec := MustNewExec(b, func(table, seed *Node) (_, _, _ *Node) { return sampler.Sample(table, seed, 1000) })
		defer exec.Finalize()
		got := exec.MustCall(sampler.Table(), uint64(1<<63+5))
		for k, part := range [][]int32{want.Anchors, want.Contexts, want.Negatives} {
			if !slices.Equal(tensors.MustCopyFlatData[int32](got[k]), part) {
				t.Errorf("part %d of the triplets differs from Draw's", k)
			}
		}
	})
}

func TestLayersTakeTurnsUnlessIdle(t *testing.T) {
	edge := func(from, to int32) matrix.Sparse {
		return matrix.NewSparse(3, 3, []matrix.Entry{{Row: from, Col: to, Value: 1}})
	}
	sampler := contrastive.EdgeSampler(edge(0, 1), edge(1, 1), edge(2, 1))
	got, err := sampler.Draw(0, 3)
	want := contrastive.Triplets{Anchors: []int32{0, 2, 0}, Contexts: []int32{1, 1, 1}, Negatives: []int32{2, 0, 2}}
	if err != nil || !reflect.DeepEqual(got, want) || !slices.Equal(sampler.Idle(), []int{1}) {
		t.Errorf("drew %v with error %v and idle layers %v, want %v", got, err, sampler.Idle(), want)
	}
	for want, sampler := range map[string]*contrastive.Sampler{
		"no triplets": contrastive.EdgeSampler(), "the same nodes": contrastive.EdgeSampler(edge(0, 1), matrix.NewSparse(2, 2, nil)),
	} {
		if _, err := sampler.Draw(0, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAStoredZeroIsNoWeight(t *testing.T) {
	bags := matrix.Sparse{Rows: 2, Cols: 2, Starts: []int{0, 1, 3}, Columns: []int32{0, 0, 1}, Values: []float32{0, 0, 3}}
	got, err := contrastive.BagSampler(bags, nil).Draw(0, 1)
	if want := (contrastive.Triplets{Anchors: []int32{1}, Contexts: []int32{1}, Negatives: []int32{0}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("drew %v with error %v, want %v", got, err, want)
	}
}
