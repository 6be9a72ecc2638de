package curegraph

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
)

// randomCircles has shared centres, empty circles, and streets of very different sizes.
func randomCircles(t *testing.T, rng *rand.Rand, n, streets, k int) *Circles {
	c := &Circles{streets: make([][]int, streets)}
	counts := matrix.NewDense(n, 4)
	for i := range n {
		c.IDs, c.Centres = append(c.IDs, fmt.Sprintf("%04d", i)), append(c.Centres, at(float64(rng.IntN(30)), float64(rng.IntN(30))/3))
		street := rng.IntN(1 + rng.IntN(streets))
		c.streets[street] = append(c.streets[street], i)
		for range rng.IntN(4) {
			counts.Row(i)[rng.IntN(4)]++
		}
	}
	c.streets = slices.DeleteFunc(c.streets, func(street []int) bool { return len(street) == 0 })
	c.profiles = (&run{weights: model{}}).tfidf("idf", sparseRows(t.Context(), n, 4, func(i int, add func(int, float32)) {
		for j, count := range counts.Row(i) {
			add(j, count)
		}
	}))
	c.top = c.findTop(t.Context(), k)
	return c
}

func TestTopKEqualsAFullSearchOfTheStreet(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		k := rapid.IntRange(0, 12).Draw(r, "k")
		c := randomCircles(t, fit.Random(rapid.Uint64().Draw(r, "seed"), ""), rapid.IntRange(1, 90).Draw(r, "n"), rapid.IntRange(1, 5).Draw(r, "streets"), k)
		profiles := c.profiles.Dense()
		for _, street := range c.streets {
			for _, i := range street {
				var all []link
				for _, j := range street {
					if km := spatial.Km(c.Centres[i], c.Centres[j]); j != i {
						all = append(all, link{j, km, c.cosine(profiles.Row(i), j) * closeness(km)})
					}
				}
				slices.SortFunc(all, func(a, b link) int { return cmp.Or(cmp.Compare(b.S, a.S), cmp.Compare(a.Km, b.Km), a.To-b.To) })
				if want := all[:min(k, len(all))]; !slices.Equal(c.top[i], want) {
					r.Fatalf("circle %d has %v, want %v", i, c.top[i], want)
				}
			}
		}
	})
}

func TestPackedBlocksHoldExactlyTheGraph(t *testing.T) {
	b := must(backend.Choice{Name: backend.Go}.Open())
	for seed := range uint64(4) {
		rng := fit.Random(seed, "")
		const n, m, size = 150, 2, 3
		c, nodes, present := randomCircles(t, rng, n, 1+3*int(seed), 15), fit.Normal(rng, n, m*5, 1), matrix.NewDense(n, m)
		for node := range present.Values {
			if present.Values[node] = float32(min(1, rng.IntN(6))); present.Values[node] == 0 {
				clear(nodes.Values[5*node : 5*node+5])
			}
		}
		between := []matrix.Sparse{must(c.Graph(nodes.Columns(0, 5))), must(c.Graph(nodes.Columns(5, 10)))}
		batches := newBatcher(c, present, size, 2, seed)
		dealt := batches.deal(1)
		if all := slices.Concat(dealt...); !slices.Equal(slices.Sorted(slices.Values(all)), lists.Indices(n)) {
			t.Fatalf("an epoch holds the circles %v, want each once", all)
		}
		for _, circles := range dealt {
			adjacency := writtenOut(b, batches, circles, matrix.Dense{Rows: m * len(circles), Cols: 5, Values: nodes.Take(circles).Values})[0]
			want := matrix.NewDense(adjacency.Rows, adjacency.Cols)
			for x := range m * len(circles) {
				for y := range m * len(circles) {
					i, j := circles[x/m], circles[y/m]
					if x%m == y%m {
						want.Row(x)[y] = between[x%m].At(i, j)
					}
					if i == j && present.Row(i)[x%m]*present.Row(i)[y%m] == 1 {
						want.Row(x)[y] = float32(1 - math.Acos(min(1, cosineOf(nodes.Row(i)[x%m*5:][:5], nodes.Row(i)[y%m*5:][:5])))/math.Pi)
					}
				}
			}
			testkit.Close(t, "adjacency", adjacency.Values, want.Values, 1e-4)
		}
	}
}

func TestTheShortGradientOfPropagationIsTheAutomaticOne(t *testing.T) {
	rng := fit.Random(1, "")
	c, present := randomCircles(t, rng, 70, 3, 15), matrix.NewDense(70, 2)
	for node := range present.Values {
		present.Values[node] = float32(min(1, rng.IntN(6)))
	}
	batches := newBatcher(c, present, 3, 1, 0)
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		inputs := append(batches.tensors(batches.deal(0)[0]), fit.Tensor(fit.Normal(rng, 2*batches.rows, 5, 1)))
		got := call(b, func(in []*Node) (gradients []*Node) {
			edges, x := edgesOf(in), in[graphInputs]
			p := edges.adjacency(StopGradient(x)).normalised()
			for _, y := range []*Node{p.propagateFixed(x), p.Propagate(x)} {
				gradients = append(gradients, autodiff.Gradient(ReduceAllSum(Exp(y)), x)...)
			}
			return gradients
		}, inputs...)
		testkit.Close(t, "gradient", got[0].Values, got[1].Values, 1e-4)
	})
}

func cosineOf(a, b []float32) float64 {
	var ab, aa, bb float64
	for k := range a {
		x, y := float64(a[k]), float64(b[k])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}

func TestPhotoTripletsKeepToTheAnchorsCircle(t *testing.T) {
	rng, near := fit.Random(1, ""), []spatial.Neighbour{{Index: 0}, {Index: 2}, {Index: 3}}
	drawn := map[[2]int]bool{}
	for range 200 {
		inside, outside := drawPair(rng, 2, near, 6)
		if drawn[[2]int{inside, outside}] = true; !slices.Contains([]int{0, 3}, inside) || !slices.Contains([]int{1, 4, 5}, outside) {
			t.Fatalf("drew %d inside and %d outside", inside, outside)
		}
	}
	if len(drawn) != 6 {
		t.Errorf("drew %d of the 6 possible pairs", len(drawn))
	}
}

func TestSampleHasNoRepeats(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		n, k := rapid.IntRange(1, 30).Draw(r, "n"), rapid.IntRange(1, 40).Draw(r, "k")
		drawn := sample(fit.Random(rapid.Uint64().Draw(r, "seed"), ""), n, k)
		if slices.Sort(drawn); len(slices.Compact(drawn)) != min(n, k) || drawn[0] < 0 || drawn[len(drawn)-1] >= n {
			r.Fatalf("drew %v", drawn)
		}
	})
}

func TestRingsAreCloseToTheExactSums(t *testing.T) {
	city := datasets.Demo(1, 60)
	_, centres := city.Centres(datasets.Circle)
	places := poiPlaces(city)
	want := make([]float64, len(centres))
	for i, centre := range centres {
		for _, place := range places {
			if km := spatial.Km(centre, place); km <= ringReach*0.7 {
				want[i] += math.Exp(-km / 0.7)
			}
		}
	}
	testkit.Close(t, "totals", newRing(t.Context(), centres, places, 0.7).totals().Values, want, 0.04)
}

func TestSeparationMatchesAllPairs(t *testing.T) {
	rng := fit.Random(1, "")
	vectors, stars := fit.Normal(rng, 20, 3, 1), make([]int, 20)
	var sums, pairs [2]float64
	for i := range stars {
		stars[i] = 1 + rng.IntN(5)
		for j := range i {
			differ := min(1, max(stars[i]-stars[j], stars[j]-stars[i]))
			sums[differ] += cosineOf(vectors.Row(i), vectors.Row(j))
			pairs[differ]++
		}
	}
	testkit.Close(t, "separation", []float64{separation(vectors, stars)}, []float64{sums[0]/pairs[0] - sums[1]/pairs[1]}, 1e-6)
}
