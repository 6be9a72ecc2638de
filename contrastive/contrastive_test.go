package contrastive_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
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
		rng := rand.New(rand.NewPCG(1, 2))
		for range draws {
			_, c, n := sampler.Draw(rng)
			contexts[c] += 1.0 / draws
			negatives[n] += 1.0 / draws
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
