package fit_test

import (
	"math"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/testkit"
)

func TestTimesHasTheGradientsOfMatMul(t *testing.T) {
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		rng := fit.Random(1, "")
		for _, outputs := range []int{3, 5, 8} {
			x, w := fit.Tensor(fit.Normal(rng, 6, 5, 1)), fit.Tensor(fit.Normal(rng, 5, outputs, 1))
			gradients := func(times func(x, w *Node) *Node) []float32 {
				return fit.Dense(MustExecOnce(b, func(x, w *Node) *Node {
					both := autodiff.Gradient(ReduceAllSum(Mul(Tanh(times(x, w)), times(Square(x), w))), x, w)
					return Concatenate([]*Node{Reshape(both[0], -1), Reshape(both[1], -1)}, 0)
				}, x, w)).Values
			}
			got, want := gradients(fit.Times), gradients(MatMul)
			if apart := math.Sqrt(linalg.SquaredDistance(got, want) / linalg.SumSquares(want)); !(apart < 1e-5) {
				t.Errorf("with %d outputs, the gradients are %v, want %v", outputs, got, want)
			}
		}
	})
}
