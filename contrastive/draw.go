package contrastive

import (
	"errors"
	"math/bits"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/option"
)

// Triplets are rows of a sampler's matrix, each with two of its columns.
type Triplets struct{ Anchors, Contexts, Negatives []int32 }

// Draw returns n triplets, at most 16 million. They are the ones that [Sampler.Sample] gives on any backend.
func (s *Sampler) Draw(seed uint64, n int) (drawn Triplets, err error) {
	defer backend.Recover(&err)
	if err := errors.Join(s.check(), option.Within("the number of triplets", n, 1, 1<<24)); err != nil {
		return drawn, err
	}
	b, err := backend.Choice{Name: backend.Go}.Open()
	if err != nil {
		return drawn, err
	}
	out := MustExecOnceN(b, func(table, seed *Node) (_, _, _ *Node) { return s.Sample(table, seed, n) }, s.Table(), seed)
	values := tensors.MustCopyFlatData[int32]
	return Triplets{values(out[0]), values(out[1]), values(out[2])}, nil
}

func (s *Sampler) check() error {
	if s != nil && s.err != nil {
		return s.err
	}
	if s == nil || len(s.anchors) == 0 {
		return errors.New("the sampler gives no triplets: no row has both a context and a negative")
	}
	return nil
}

// Table returns the tensor to pass to a graph that calls [Sampler.Sample].
func (s *Sampler) Table() *tensors.Tensor { return fit.Indices(s.table) }

// Sample draws triplets inside a graph, and so on the device, as three n × 1 columns for Gather.
// The seed is a uint64. The sampler must have anchors.
func (s *Sampler) Sample(table, seed *Node, n int) (anchors, contexts, negatives *Node) {
	at := func(start *Node, plus int) *Node { return Gather(table, AddScalar(start, plus)) }
	number := func(n int) *Node { return Scalar(table.Graph(), dtypes.Int32, n) }
	draws := Iota(table.Graph(), shapes.Make(dtypes.Int32, n, 1), 0)
	below := uniform(seed, draws)

	turn := MulScalar(Mod(draws, number(s.turns)), turnSize)
	record := Add(at(turn, 0), MulScalar(below(at(turn, 1)), recordSize))
	slot := Add(at(record, slotsField), MulScalar(below(at(record, slotCountField)), slotSize))
	kept := LessThan(below(number(1<<31-1)), at(slot, 0))
	contexts = at(Sub(slot, ConvertDType(kept, dtypes.Int32)), 2)

	mass, cuts := below(at(record, freeField)), at(record, cutCountField)
	mass = Add(mass, at(Add(lastUpTo(table, at(record, cutsField), cuts, mass, s.longest), cuts), 0))
	if s.offsetsAt > 0 {
		first := BroadcastToDims(number(s.offsetsAt), n, 1)
		mass = Sub(lastUpTo(table, first, number(s.columns), mass, s.columns), first)
	}
	return at(record, rowField), contexts, mass
}

// lastUpTo searches the count ascending values from first on, for the place of the last that is
// at most limit. No count is above longest.
func lastUpTo(table, first, count, limit *Node, longest int) *Node {
	g, halvings, end := table.Graph(), bits.Len(uint(longest-1)), Add(first, MinusOne(count))
	start := []*Node{first, Scalar(g, dtypes.Int32, 1<<halvings/2)}
	return fit.Repeat(Scalar(g, dtypes.Int32, halvings), start, func(_ *Node, state []*Node) []*Node {
		place, stride := state[0], state[1]
		further := Min(Add(place, stride), end)
		return []*Node{Where(LessOrEqual(Gather(table, further), limit), further, place), DivScalar(stride, 2)}
	})[0]
}

// uniform returns a source of random numbers below given limits, one for each of the numbered draws.
// It is SplitMix64, written out because each backend's own generator gives different numbers.
func uniform(seed, draws *Node) func(limits *Node) *Node {
	const golden = 0x9e3779b97f4a7c15
	word := func(w uint64) *Node { return Const(seed.Graph(), w) }
	fold := func(x *Node, by uint64) *Node { return BitwiseXor(x, BitwiseShiftRightLogical(x, word(by))) }
	mix := func(x *Node) *Node {
		return fold(Mul(fold(Mul(fold(x, 30), word(0xbf58476d1ce4e5b9)), 27), word(0x94d049bb133111eb)), 31)
	}
	lanes := Mul(ConvertDType(draws, dtypes.Uint64), word(golden))
	return func(limits *Node) *Node {
		seed = mix(Add(seed, word(golden)))
		fraction := BitwiseShiftRightLogical(mix(Add(lanes, seed)), word(32))
		return ConvertDType(BitwiseShiftRightLogical(Mul(fraction, ConvertDType(limits, dtypes.Uint64)), word(32)), dtypes.Int32)
	}
}
