package stats_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/stats"
	"github.com/cityvec/cityvec/internal/testkit"
)

func TestMeasuresMatchTheOracle(t *testing.T) {
	check := func(t *testing.T, want testkit.Fields, got map[string]float64) {
		for name, value := range got {
			testkit.Close(t, name, []float64{value}, want.Flat(name), testkit.Float64)
		}
	}
	testkit.Oracle(t, "metrics", func(t *testing.T, in, want testkit.Fields) {
		y, guess := in.Flat("truth"), in.Flat("predicted")
		check(t, want, map[string]float64{"r2": stats.R2(y, guess), "mae": stats.MAE(y, guess), "rmse": stats.RMSE(y, guess)})
	})
	testkit.Oracle(t, "kendall", func(t *testing.T, in, want testkit.Fields) {
		check(t, want, map[string]float64{"tau": stats.Kendall(in.Flat("x"), in.Flat("y"))})
	})
	testkit.Oracle(t, "pearson", func(t *testing.T, in, want testkit.Fields) {
		r, p := stats.Pearson(in.Flat("x"), in.Flat("y"))
		check(t, want, map[string]float64{"r": r, "p": p})
	})
}

func TestKendallEqualsCountingEveryPair(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		var x, y []float64
		for _, v := range rapid.SliceOf(rapid.IntRange(0, 29)).Draw(r, "pairs") {
			x, y = append(x, float64(v%5)), append(y, float64(v/5))
		}
		var agreement, untiedX, untiedY float64
		for i := range x {
			for j := range i {
				a, b := max(-1, min(1, x[i]-x[j])), max(-1, min(1, y[i]-y[j]))
				agreement, untiedX, untiedY = agreement+a*b, untiedX+a*a, untiedY+b*b
			}
		}
		got, want := stats.Kendall(x, y), agreement/math.Sqrt(untiedX*untiedY)
		if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-12 {
			r.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestClassMeasures(t *testing.T) {
	truth, predicted := []float64{0, 0, 0, 1, 1, 4}, []float64{0, 0, 1, 1, 2, 0}
	testkit.Close(t, "accuracy and F1", []float64{stats.Accuracy(truth, predicted), stats.MacroF1(truth, predicted)},
		[]float64{0.5, (2.0/3 + 0.5 + 0 + 0) / 4}, testkit.Float64)
}

func TestMoranAgreesWithShufflingTheValues(t *testing.T) {
	random, values, neighbours := rand.New(rand.NewPCG(1, 1)), make([]float64, 60), make([][]int, 60)
	alternating := make([]float64, 60)
	for i := range values {
		values[i], alternating[i] = random.ExpFloat64()+math.Sin(float64(i)/5)/2, float64(i%2)
		neighbours[i] = []int{(i + 1) % 60, (i + 59) % 60, (i + 3) % 60}
	}
	if i, _ := stats.Moran(alternating, neighbours); math.Abs(i+1) > 1e-12 {
		t.Errorf("alternating values have I = %v, want -1", i)
	}
	observed, p := stats.Moran(values, neighbours)
	shuffled := make([]float64, 20000)
	for k := range shuffled {
		shuffled[k], _ = stats.Moran(lists.Take(values, random.Perm(60)), neighbours)
	}
	mean, sd := stat.MeanStdDev(shuffled, nil)
	testkit.Close(t, "z", []float64{math.Sqrt2 * math.Erfcinv(p)}, []float64{math.Abs(observed-mean) / sd}, 0.01)
}

func TestMarginOfAMeanIsStudents(t *testing.T) {
	values := []float64{3, 1, 4, 1, 5}
	var leftOut []float64
	for i := range values {
		leftOut = append(leftOut, stat.Mean(slices.Concat(values[:i], values[i+1:]), nil))
	}
	want := 2.776445105 * stat.StdDev(values, nil) / math.Sqrt(5)
	testkit.Close(t, "from units, and from seeds", []float64{stats.Margin(leftOut, []float64{1}), stats.Margin([]float64{2, 2}, values)}, []float64{want, want}, 1e-7)
}

func TestSeedsOfAnySizeDrawAsNumPyDoes(t *testing.T) {
	for seed, want := range map[uint64][]int{
		7:         {2, 5, 0, 6, 3, 1, 4, 7}, // RandomState(7).permutation(8)
		5<<32 | 7: {6, 3, 0, 2, 1, 7, 5, 4}, // RandomState([7, 5]).permutation(8)
	} {
		if got := stats.NewRandom(seed).Permutation(8); !slices.Equal(got, want) {
			t.Errorf("seed %d gives %v", seed, got)
		}
	}
}
