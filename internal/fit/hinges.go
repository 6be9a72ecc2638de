package fit

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/internal/backend"
)

// blockSize is how many examples a backend trains at once, or 0 for a whole batch. Small blocks stay
// in cache, but the Go backend pays more for each operation, and a GPU would wait to be told how many there are.
func blockSize(b compute.Backend) int {
	return map[string]int{backend.XLACPU: 32, backend.Go: 128}[backend.NameOf(b)]
}

// hingeStep takes a step on Problem.Hinges. Most examples soon meet their margin, so it finds those
// that do not, and takes gradients of them alone.
func (s stepper) hingeStep(t table, groups []*Node, now moment) (next table, loss *Node) {
	var values []*Node
	for _, rows := range groups {
		values = append(values, t.read(rows, now))
	}
	values[0] = once(values[0]) // anchors meet each of the other groups
	hinges := once(s.Hinges(values))
	g, examples := hinges.Graph(), hinges.Shape().Size()
	numbers := func(n int) *Node { return Iota(g, shapes.Make(dtypes.Int32, n, 1), 0) }
	active := ConvertDType(GreaterThan(Reshape(hinges, -1, 1), ScalarZero(g, hinges.DType())), dtypes.Int32)
	count, blocks := ReduceAllSum(active), (examples+s.block-1)/s.block
	// Each active example is listed at the number of those before it.
	listed := ScatterSum(ZerosLike(numbers(blocks*s.block)), Sub(CumSum(active, 0), active), Mul(numbers(examples), active), false, false)
	allRows := Concatenate(groups, 1)

	train := func(block *Node, state []*Node) []*Node {
		places := Add(numbers(s.block), MulScalar(block, s.block))
		weights := MulScalar(ConvertDType(Reshape(LessThan(places, count), -1), dtypes.Float32), (1-beta1)/float64(examples))
		t, rows := tableOf(state), Reshape(Transpose(Gather(allRows, Gather(listed, places)), 0, 1), -1, 1)
		values := Split(t.read(rows, now), 0, len(groups))
		gradients := autodiff.Gradient(ReduceAllSum(Mul(s.Hinges(values), weights)), values...)
		return t.update(rows, Concatenate(gradients, 0), now).nodes()
	}
	return tableOf(Repeat(DivScalar(AddScalar(count, s.block-1), s.block), t.nodes(), train)), ReduceAllMean(hinges)
}

// once keeps XLA from computing x again for each of its uses. On a CPU, go-xla drops a barrier of one operand.
func once(x *Node) *Node { return OptimizationBarriers(x, ScalarZero(x.Graph(), x.DType()))[0] }
