package fit

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
)

const randomAlgorithm = compute.RNGDefault

// trained is a matrix with its two Adam moments.
type trained struct{ value, m, v *Node }

// stepper builds the graph of a chunk. Its state is the random generator, then three nodes for
// each weight and, last, for the table.
type stepper struct {
	*Problem
	weightNames, fixedNames []string
	groupSizes              []int

	fixed         map[string]*Node
	factors       *Node
	table, inputs []*Node
}

// build takes the state, the fixed tensors and a chunk, and returns the new state and each step's loss.
func (s stepper) build(in []*Node, stateSize int) []*Node {
	g := in[0].Graph()
	state, in := slices.Clone(in[:stateSize]), in[stateSize:]
	s.fixed, in = named(s.fixedNames, in), in[len(s.fixedNames):]
	steps, decays := in[0], in[1]
	s.factors, s.inputs = in[2], in[3:]
	if s.Table.Rows > 0 {
		s.table, s.inputs = s.inputs[:3], s.inputs[3:]
		if table := state[stateSize-3:]; !s.SGD {
			table[0] = Add(table[0], Mul(Mul(table[1], Rsqrt(table[2])), s.table[2]))
		}
	}
	loop := append([]*Node{Scalar(g, dtypes.Int32, 0), Zeros(g, shapes.Make(dtypes.Float32, s.Together))}, state...)
	body := func(loop []*Node) []*Node {
		state, loss := s.step(loop[0], loop[2:])
		return append([]*Node{AddScalar(loop[0], 1), DynamicUpdateSlice(loop[1], Reshape(loss, 1), loop[:1])}, state...)
	}
	if s.Together == 1 {
		loop = body(loop)
	} else {
		unfinished := func(loop []*Node) []*Node { return []*Node{LessThan(loop[0], steps)} }
		loop = While(closure(loop, unfinished), closure(loop, body), loop...)
	}
	state = loop[2:]
	for i := 1; i < len(state) && !s.SGD; i += 3 {
		m := Mul(state[i+1], element(decays, 0))
		// Adding and removing a small number flushes moments that would turn denormal, and so slow.
		state[i+1] = AddScalar(AddScalar(m, 1e-20), -1e-20)
		state[i+2] = MaxScalar(Mul(state[i+2], element(decays, 1)), leastSquare)
	}
	return append(state, loop[1])
}

func closure(like []*Node, body func([]*Node) []*Node) *Function {
	return NewClosure(like[0].Graph(), func(g *Graph) []*Node {
		parameters := make([]*Node, len(like))
		for i, node := range like {
			parameters[i] = Parameter(g, fmt.Sprint("state", i), node.Shape())
		}
		return body(parameters)
	})
}

func element(vector *Node, i int) *Node { return Reshape(Slice(vector, AxisElem(i))) }

// step takes step j of the chunk.
func (s stepper) step(j *Node, state []*Node) (next []*Node, loss *Node) {
	current := func(stacked *Node) *Node {
		if s.Together == 1 {
			return Reshape(stacked, stacked.Shape().Dimensions[1:]...)
		}
		return Gather(stacked, Reshape(j, 1))
	}
	var all []trained
	for i := 1; i < len(state); i += 3 {
		all = append(all, trained{state[i], state[i+1], state[i+2]})
	}
	scope := &Scope{Graph: j.Graph(), Weights: map[string]*Node{}, Fixed: s.fixed, random: state[0]}
	var variables, groups []*Node
	for i, name := range s.weightNames {
		scope.Weights[name] = all[i].value
		variables = append(variables, all[i].value)
	}
	for _, input := range s.inputs {
		scope.Inputs = append(scope.Inputs, current(input))
	}
	if s.table != nil {
		groups = s.split(current(s.table[0]))
		for _, rows := range groups {
			scope.Rows = append(scope.Rows, Gather(all[len(all)-1].value, rows))
		}
	}
	loss = s.Loss(scope)
	if !loss.IsScalar() {
		panic(fmt.Sprintf("a loss must be one number, not %s", loss.Shape()))
	}

	factors := current(s.factors)
	scale, square, stride := element(factors, gradientFactor), element(factors, squareFactor), element(factors, strideFactor)
	gradients := autodiff.Gradient(Mul(loss, scale), append(variables, scope.Rows...)...)
	for i, name := range s.weightNames {
		gradient, stride := gradients[i], stride
		if s.Decay > 0 {
			gradient = Add(gradient, Mul(all[i].value, MulScalar(scale, s.Decay)))
		}
		if s.RateScale != nil {
			stride = MulScalar(stride, s.RateScale(name))
		}
		if w := &all[i]; !s.SGD {
			w.m, w.v = Add(w.m, gradient), Add(w.v, Mul(Mul(gradient, square), gradient))
			gradient = Mul(w.m, Rsqrt(w.v))
		}
		all[i].value = Sub(all[i].value, Mul(gradient, stride))
	}
	if table, gradients := &all[len(all)-1], gradients[len(variables):]; s.table != nil && s.SGD {
		for i, rows := range groups {
			table.value = ScatterSum(table.value, rows, Mul(gradients[i], Neg(stride)), false, false)
		}
	} else if s.table != nil {
		table.moveRows(groups, gradients, s.split(current(s.table[1])), square)
	}

	next = []*Node{scope.random}
	for _, w := range all {
		next = append(next, w.value, w.m, w.v)
	}
	return next, loss
}

// moveRows is Adam on the rows that a step read. It goes a group at a time, which stays in cache.
func (t *trained) moveRows(groups, gradients, moves []*Node, square *Node) {
	for i, rows := range groups {
		t.m = ScatterSum(t.m, rows, gradients[i], false, false)
		t.v = ScatterSum(t.v, rows, Mul(Mul(gradients[i], square), gradients[i]), false, false)
	}
	for i, rows := range groups {
		direction := Mul(Gather(t.m, rows), Rsqrt(Gather(t.v, rows)))
		t.value = ScatterSum(t.value, rows, Mul(direction, moves[i]), false, false)
	}
}

// split cuts a step's reads back into the batch's groups.
func (s stepper) split(reads *Node) (groups []*Node) {
	from := 0
	for _, size := range s.groupSizes {
		groups = append(groups, Slice(reads, AxisRange(from, from+size)))
		from += size
	}
	return groups
}
