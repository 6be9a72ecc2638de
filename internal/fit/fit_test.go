package fit_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/progress"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// pulls draws rows of a table, with repeats, and pulls each row plus a bias towards a target.
func pulls(together int) fit.Problem {
	rng := fit.Random(1, "start")
	return fit.Problem{
		Task: "pulls", Epochs: 6, Steps: 25, Together: together, Decay: 0.1,
		Table:   fit.Normal(rng, 40, 3, 1),
		Weights: map[string]matrix.Dense{"bias": fit.Normal(rng, 1, 3, 1)},
		Rate:    fit.Stepped(0.02, 0.7, 2),
		Draw: func(rng *rand.Rand, _, _ int) fit.Batch {
			rows := [][]int32{{rng.Int32N(4), rng.Int32N(4), rng.Int32N(40)}, {rng.Int32N(4), rng.Int32N(39)}}
			return fit.Batch{Rows: rows, Inputs: []*tensors.Tensor{fit.Tensor(fit.Normal(rng, 5, 3, 1))}}
		},
		Loss: func(s *fit.Scope) *Node {
			return ReduceAllSum(Square(Sub(Add(Concatenate(s.Rows, 0), s.Weights["bias"]), s.Inputs[0])))
		},
	}
}

// textbook trains pulls by dense Adam or SGD, written out in float64. The bias is the last row.
// Each read of the table adds its own square to v.
func textbook(p fit.Problem, batches []fit.Batch) []float64 {
	var w []float64
	for _, v := range slices.Concat(p.Table.Values, p.Weights["bias"].Values) {
		w = append(w, float64(v))
	}
	bias := len(p.Table.Values)
	m, v := make([]float64, len(w)), make([]float64, len(w))
	for t, batch := range batches {
		g, squares, target := make([]float64, len(w)), make([]float64, len(w)), fit.Dense(batch.Inputs[0])
		for k, row := range slices.Concat(batch.Rows...) {
			for c := range 3 {
				d := 2 * (w[3*int(row)+c] + w[bias+c] - float64(target.Row(k)[c]))
				g[3*int(row)+c] += d
				squares[3*int(row)+c] += d * d
				g[bias+c] += d
			}
		}
		rate := p.Rate(t/p.Steps, t%p.Steps)
		for i := range w {
			if i >= bias {
				g[i] += p.Decay * w[i]
				squares[i] = g[i] * g[i]
			}
			m[i], v[i] = 0.9*m[i]+0.1*g[i], 0.999*v[i]+0.001*squares[i]
			if !p.SGD {
				g[i] = m[i] / (1 - math.Pow(0.9, float64(t+1))) / (math.Sqrt(v[i]/(1-math.Pow(0.999, float64(t+1)))) + 1e-8)
			}
			w[i] -= rate * g[i]
		}
	}
	return w
}

// record returns the list that a run of p fills with its batches.
func record(p *fit.Problem) []fit.Batch {
	batches, draw := make([]fit.Batch, p.Epochs*p.Steps), p.Draw
	p.Draw = func(rng *rand.Rand, epoch, step int) fit.Batch {
		batches[epoch*p.Steps+step] = draw(rng, epoch, step)
		return batches[epoch*p.Steps+step]
	}
	return batches
}

func TestRunMatchesTextbookOptimisers(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		for _, c := range []struct {
			together int
			sgd      bool
		}{{1, false}, {16, false}, {150, false}, {16, true}} {
			p := pulls(c.together)
			p.SGD = c.sgd
			batches := record(&p)
			got, err := fit.Run(t.Context(), b, p)
			if err != nil {
				t.Fatal(err)
			}
			testkit.Close(t, "table and bias", slices.Concat(got.Table.Values, got.Weights["bias"].Values), textbook(p, batches), 1e-4)
		}
	})
}

func TestABareTableTrainsAlikeOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		p := pulls(16)
		p.Weights, p.Loss = nil, func(s *fit.Scope) *Node { return ReduceAllSum(Square(Sub(Concatenate(s.Rows, 0), s.Inputs[0]))) }
		var tables [][]float32
		for _, cores := range []int{2, 6} {
			runtime.GOMAXPROCS(cores)
			result, err := fit.Run(t.Context(), b, p)
			if err != nil {
				t.Fatal(err)
			}
			tables = append(tables, result.Table.Values)
		}
		if !slices.Equal(tables[0], tables[1]) || slices.Equal(tables[0], p.Table.Values) {
			t.Errorf("2 cores give %v, and 6 give %v", tables[0], tables[1])
		}
	})
}

func TestInterruptedRunResumesToTheSameResult(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		p := pulls(16)
		loss := p.Loss
		p.Loss = func(s *fit.Scope) *Node {
			s.Inputs[0] = s.Dropout(s.Inputs[0], 0.3)
			return loss(s)
		}
		want, err := fit.Run(t.Context(), b, p)
		if err != nil {
			t.Fatal(err)
		}
		p.Checkpoint = "pulls"
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		ctx = progress.WithHook(ctx, func(e progress.Event) {
			if e.Done == 3 {
				interrupt()
			}
		})
		if _, err := fit.Run(ctx, b, p); !errors.Is(err, context.Canceled) {
			t.Fatalf("an interrupted run returned %v", err)
		}
		var reported []int
		got, err := fit.Run(progress.WithHook(t.Context(), func(e progress.Event) { reported = append(reported, e.Done) }), b, p)
		if err != nil || reported[0] != 3 {
			t.Fatalf("resumed at epochs %v with error %v, want to start at 3", reported, err)
		}
		testkit.Close(t, "table", got.Table.Values, want.Table.Values, 0)
		testkit.Close(t, "losses", got.Losses, want.Losses, 0)
	})
}

func TestDropoutKeepsTheMeanAndIsOffOutsideTraining(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		ones := map[string]*tensors.Tensor{"ones": tensors.FromScalarAndDimensions[float32](1, 100, 100)}
		weights := map[string]matrix.Dense{"w": matrix.NewDense(1, 1)}
		meanSquare := func(s *fit.Scope) *Node {
			return ReduceAllMean(Add(Square(s.Dropout(s.Fixed["ones"], 0.3)), s.Weights["w"]))
		}
		got, err := fit.Run(t.Context(), b, fit.Problem{Epochs: 2, Steps: 1, Together: 2, Weights: weights, Fixed: ones, Loss: meanSquare, Rate: fit.Constant(0)})
		if err != nil || got.Losses[0] == got.Losses[1] {
			t.Fatalf("masks must differ between steps: %v, %v", got.Losses, err)
		}
		testkit.Close(t, "mean square in training", got.Losses, []float64{1 / 0.7, 1 / 0.7}, 0.02)
		model := fit.NewModel(b, weights, ones, func(s *fit.Scope) []*Node { return []*Node{meanSquare(s)} })
		defer model.Close()
		out, err := model.Apply()
		if err != nil {
			t.Fatal(err)
		}
		testkit.Close(t, "mean square outside it", out[0].Values, []float64{1}, 1e-5)
	})
}

func TestFailuresAreOneLineErrors(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		for want, loss := range map[string]func(s *fit.Scope) *Node{
			"pulls: the loss became NaN in epoch 1": func(s *fit.Scope) *Node { return ReduceAllSum(Sqrt(Neg(Square(s.Rows[0])))) },
			"one number":                            func(s *fit.Scope) *Node { return s.Rows[0] },
			"computation failed":                    func(s *fit.Scope) *Node { return Add(s.Rows[0], s.Rows[1]) },
		} {
			p := pulls(8)
			p.Loss = loss
			if _, err := fit.Run(t.Context(), b, p); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
				t.Errorf("got %q, want one line with %q", err, want)
			}
		}
	})
}
