package kmeans_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/cityvec/cityvec/internal/kmeans"
	"github.com/cityvec/cityvec/internal/stats"
	"github.com/cityvec/cityvec/internal/testkit"
)

// The expected values are KMeans(8, n_init=4, random_state=1) on RandomState(7).random_sample((200, 3)).
func TestClustersAreScikitLearns(t *testing.T) {
	random, x := stats.NewRandom(7), mat.NewDense(200, 3, nil)
	x.Apply(func(int, int, float64) float64 { return random.Uniform() }, x)
	clusters, err := kmeans.Fit(t.Context(), x, 8, 4, 1)
	if err != nil {
		t.Fatal(err)
	}
	got := []float64{clusters.Inertia}
	for _, label := range clusters.Labels[:12] {
		got = append(got, float64(label))
	}
	testkit.Close(t, "inertia and labels", got, []float64{12.069994238105208, 5, 4, 6, 4, 6, 2, 2, 2, 2, 7, 0, 1}, testkit.Float64)
}

func TestRowsBeyondTheSampleAreClusteredToo(t *testing.T) {
	x := mat.NewDense(30_000, 1, nil)
	x.Apply(func(i, _ int, _ float64) float64 { return float64(i/10_000*100 + i%2) }, x)
	clusters, err := kmeans.Fit(t.Context(), x, 3, 2, 0)
	if err != nil || len(clusters.Labels) != 30_000 {
		t.Fatal(len(clusters.Labels), err)
	}
	testkit.Close(t, "inertia", []float64{clusters.Inertia}, []float64{30_000 * 0.25}, 1e-6)
}
