package regress

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/testkit"
)

// oracleCase puts the test rows into the data too, so the training set has to subtract them.
func oracleCase(in testkit.Fields) (t Training, test *mat.Dense, unscaled []float64) {
	n, width := len(in.Rows("x")), len(in.Rows("x")[0])
	all := slices.Concat(in.Flat("x"), in.Flat("x_test"))
	data := newData(all, width)
	return data.Train(lists.Indices(n)), data.Rows(lists.Indices(len(all) / width)[n:]), slices.Repeat([]float64{1}, width)
}

func checkLinear(t *testing.T, model Linear, test *mat.Dense, want testkit.Fields) {
	testkit.Close(t, "predicted", model.Predict(test)[0], want.Flat("predicted"), testkit.Float64)
	if want["coef"] != nil {
		testkit.Close(t, "coef", model.coefficients.RawRowView(0), want.Flat("coef"), testkit.Float64)
	}
}

func TestOracle(t *testing.T) {
	testkit.Oracle(t, "pca", func(t *testing.T, in, want testkit.Fields) {
		training, test, unscaled := oracleCase(in)
		c := training.components(int(in.Number("k")), unscaled)
		testkit.Close(t, "components", c.axes.RawMatrix().Data, want.Flat("components"), testkit.Float64)
		testkit.Close(t, "scores", c.Scores(test).RawMatrix().Data, want.Flat("scores_test"), testkit.Float64)
		floats.Scale(1/float64(len(training.rows)-1), c.squares)
		testkit.Close(t, "variance", c.squares, want.Flat("variance"), testkit.Float64)
	})
	testkit.Oracle(t, "least_squares", func(t *testing.T, in, want testkit.Fields) {
		training, test, unscaled := oracleCase(in)
		c := training.components(len(unscaled), unscaled)
		if in["k"] != nil {
			c = training.Components(int(in.Number("k")))
		}
		checkLinear(t, training.LeastSquares(c, [][]float64{in.Flat("y")}), test, want)
	})
	testkit.Oracle(t, "ridge", func(t *testing.T, in, want testkit.Fields) {
		training, test, _ := oracleCase(in)
		model, err := training.Ridge(in.Number("alpha"), [][]float64{in.Flat("y")})
		if err != nil {
			t.Fatal(err)
		}
		checkLinear(t, model, test, want)
	})
}

// Tall or wide, the tuned ridge must equal refitting without each row for each penalty.
func TestTuneEqualsBruteForce(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		n, width := rapid.IntRange(5, 12).Draw(r, "rows"), rapid.IntRange(2, 14).Draw(r, "columns")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "seed"), 0))
		x, y := mat.NewDense(n+2, width, nil), make([]float64, n+2)
		x.Apply(func(_, j int, _ float64) float64 { return 100 + float64(j)*random.NormFloat64() }, x)
		x.Set(n, 0, -7) // column 0 is constant in training only
		scaled := mat.NewDense(n+2, width, nil)
		for j := 1; j < width; j++ {
			column := mat.Col(nil, j, x)
			floats.Scale(1/stat.PopStdDev(column[:n], nil), column)
			scaled.SetCol(j, column)
		}
		for i := range y {
			y[i] = x.At(i, 1) + random.NormFloat64()/2
		}
		data, plain, train := newData(x.RawMatrix().Data, x.RawMatrix().Cols), newData(scaled.RawMatrix().Data, x.RawMatrix().Cols), lists.Indices(n)
		refit := func(penalty float64, rows []int, unit int) float64 {
			model, _ := plain.Train(rows).Ridge(penalty, [][]float64{y})
			return model.Predict(plain.Rows([]int{unit}))[0][0]
		}
		without := func(i int) []int { return slices.Concat(train[:i], train[i+1:]) }
		penalties, losses := floats.LogSpan(make([]float64, 13), 0.1, 1e5), make([]float64, 13)
		for p, penalty := range penalties {
			for i := range n {
				miss := y[i] - refit(penalty, without(i), i)
				losses[p] += miss * miss
			}
		}
		best, tuned := penalties[floats.MinIdx(losses)], data.Train(train).Tune([][]float64{y})
		leftOut := tuned.LeftOut(data.Rows(slices.Repeat([]int{n}, n)))[0]
		testkit.Close(t, "predictions", []float64{tuned.Predict(data.Rows([]int{n}))[0][0], leftOut[2]},
			[]float64{refit(best, train, n), refit(best, without(2), n)}, 1e-8)
	})
}

func TestEveryRowOfAProductIsSummedAlike(t *testing.T) {
	random, x := rand.New(rand.NewPCG(1, 1)), mat.NewDense(162, 200, nil)
	x.Apply(func(int, int, float64) float64 { return random.Float64() }, x)
	odd := mat.DenseCopyOf(x.Slice(0, 161, 0, 200))
	for range 10 {
		if !slices.Equal(dots(odd, odd).RawRowView(160), dots(x, odd).RawRowView(160)) {
			t.Fatal("the last of 161 rows depends on how the work was shared")
		}
	}
}
