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

// trained is a weight with its two Adam moments, held as chunk.go describes.
type trained struct{ value, m, v *Node }

// state is all that a step changes.
type state struct {
	random  *Node
	weights []trained
	table   []*Node // none; the values, under SGD; or a table's nodes
}

func (s state) nodes() []*Node {
	nodes := []*Node{s.random}
	for _, w := range s.weights {
		nodes = append(nodes, w.value, w.m, w.v)
	}
	return append(nodes, s.table...)
}

// stepper builds the graph of a chunk.
type stepper struct {
	*Problem
	weightNames, fixedNames []string
	groups, block           int // see chunk and blockSize

	fixed   map[string]*Node
	factors *Node
	batches []*Node
}

func (s stepper) stateOf(nodes []*Node) state {
	all := state{random: nodes[0], table: slices.Clone(nodes[1+3*len(s.weightNames):])}
	for w := range slices.Chunk(nodes[1:1+3*len(s.weightNames)], 3) {
		all.weights = append(all.weights, trained{w[0], w[1], w[2]})
	}
	return all
}

// build takes the state, the fixed tensors and a chunk, and returns the new state and each step's loss.
func (s stepper) build(in []*Node, stateSize int) []*Node {
	g := in[0].Graph()
	start, in := s.stateOf(in[:stateSize]), in[stateSize:]
	s.fixed, in = named(s.fixedNames, in), in[len(s.fixedNames):]
	steps, decays := in[0], in[1]
	s.factors, s.batches = in[2], in[3:]
	if s.Triplets != nil {
		s.batches, s.groups = s.Triplets.sample(s.fixed, s.batches[0], s.Together)
	}
	if s.coasts() {
		start.table = append(start.table, Zeros(g, shapes.Make(dtypes.Int32, s.Table.Rows, 1)))
	}
	loop := append(start.nodes(), Zeros(g, shapes.Make(dtypes.Float32, s.Together)))
	last := len(loop) - 1
	body := func(j *Node, loop []*Node) []*Node {
		next, loss := s.step(j, s.stateOf(loop[:last]))
		return append(next.nodes(), DynamicUpdateSlice(loop[last], Reshape(loss, 1), []*Node{j}))
	}
	if s.Together == 1 {
		loop = body(Scalar(g, dtypes.Int32, 0), loop)
	} else {
		loop = Repeat(steps, loop, body)
	}
	end := s.stateOf(loop[:last])
	for i := 0; i < len(end.weights) && !s.SGD; i++ {
		w := &end.weights[i]
		// Adding and removing a small number flushes moments that would turn denormal, and so slow.
		w.m = AddScalar(AddScalar(Mul(w.m, element(decays, 0)), 1e-20), -1e-20)
		w.v = MaxScalar(Mul(w.v, element(decays, 1)), leastSquare)
	}
	if s.coasts() {
		t := tableOf(end.table)
		end.table = []*Node{t.rest, t.direction, t.v, Sub(t.last, ConvertDType(steps, dtypes.Float32))}
	}
	return append(end.nodes(), loop[last])
}

func element(vector *Node, i int) *Node { return Reshape(Slice(vector, AxisElem(i))) }

// step takes step j of the chunk.
func (s stepper) step(j *Node, all state) (next state, loss *Node) {
	current := func(stacked *Node) *Node {
		if s.Together == 1 {
			return Reshape(stacked, stacked.Shape().Dimensions[1:]...)
		}
		return Gather(stacked, Reshape(j, 1))
	}
	var batch []*Node
	for _, stacked := range s.batches {
		batch = append(batch, current(stacked))
	}
	groups, factors := batch[:s.groups], current(s.factors)
	now := moment{ConvertDType(j, dtypes.Float32), element(factors, aheadFactor)}
	if s.Hinges != nil {
		t, loss := s.hingeStep(tableOf(all.table), groups, now)
		all.table = t.nodes()
		return all, loss
	}

	scope := &Scope{Graph: j.Graph(), Weights: map[string]*Node{}, Fixed: s.fixed, Inputs: batch[s.groups:], random: all.random}
	var variables []*Node
	for i, name := range s.weightNames {
		scope.Weights[name] = all.weights[i].value
		variables = append(variables, all.weights[i].value)
	}
	for _, rows := range groups {
		if s.SGD {
			scope.Rows = append(scope.Rows, Gather(all.table[0], rows))
		} else {
			scope.Rows = append(scope.Rows, tableOf(all.table).read(rows, now))
		}
	}
	loss = s.Loss(scope)
	if !loss.IsScalar() {
		panic(fmt.Sprintf("a loss must be one number, not %s", loss.Shape()))
	}
	all.random = scope.random

	gradients := autodiff.Gradient(Mul(loss, element(factors, gradientFactor)), append(variables, scope.Rows...)...)
	for i, name := range s.weightNames {
		s.move(&all.weights[i], name, gradients[i], factors)
	}
	gradients = gradients[len(variables):]
	if s.coasts() {
		// The small number keeps rows whose gradients stay 0 from turning denormal.
		unheld := AddScalar(Mul(Concatenate(gradients, 0), element(factors, heldFactor)), 1e-17)
		all.table = tableOf(all.table).update(Concatenate(groups, 0), unheld, now).nodes()
		return all, loss
	}
	for i, rows := range groups {
		all.table[0] = ScatterSum(all.table[0], rows, Mul(gradients[i], Neg(element(factors, strideFactor))), false, false)
	}
	return all, loss
}

// move takes one weight's step.
func (s stepper) move(w *trained, name string, gradient, factors *Node) {
	stride := element(factors, strideFactor)
	if s.Decay > 0 {
		gradient = Add(gradient, Mul(w.value, MulScalar(element(factors, gradientFactor), s.Decay)))
	}
	if s.RateScale != nil {
		stride = MulScalar(stride, s.RateScale(name))
	}
	if !s.SGD {
		w.m, w.v = Add(w.m, gradient), Add(w.v, Mul(Mul(gradient, element(factors, squareFactor)), gradient))
		gradient = Mul(w.m, Rsqrt(w.v))
	}
	w.value = Sub(w.value, Mul(gradient, stride))
}
