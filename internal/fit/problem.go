// Package fit is the training loop that all methods share: Adam, progress, a NaN check and
// checkpoints around a loss written as a GoMLX graph.
//
// It stands in for GoMLX's Trainer, which takes one step per call and updates every row of an
// embedding table. Here many steps run in one call, and a step costs only the rows that it reads.
package fit

import (
	"math"
	"math/rand/v2"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

// Problem is a model, its data and its schedule. Run leaves it unchanged.
type Problem struct {
	Task          string // names the run in progress reports and errors
	Seed          uint64
	Epochs, Steps int // Steps is per epoch

	Weights map[string]matrix.Dense    // trained, and read whole at every step
	Table   matrix.Dense               // trained, and read through Batch.Rows; may be empty
	Fixed   map[string]*tensors.Tensor // not trained; sent to the device once

	// Draw makes a step's batch, or is nil when Loss needs none. It runs ahead of training on
	// another goroutine, and must depend only on its arguments, so that a run can resume.
	// The steps that run Together may be drawn at once.
	Draw     func(rng *rand.Rand, epoch, step int) Batch
	Triplets *Triplets // in place of Draw
	Loss     func(s *Scope) *Node

	// Hinges can take the place of Loss for a bare Table under Adam. It gives each example's loss from its
	// own row in each group, with no gradient where that loss is 0. Training lowers their mean.
	Hinges func(rows []*Node) *Node

	Rate      func(epoch, step int) float64
	RateScale func(weight string) float64 // optional: a factor on one weight's rate, such as a backbone's
	Decay     float64                     // L2 on Weights, added to the gradient as PyTorch's Adam does
	SGD       bool                        // plain gradient descent in place of Adam

	// Together is how many steps run in one call to the backend; see stepsACall. Above 1, all batches
	// must have the same shapes. An interrupt waits for the call, so keep it under a second.
	Together int

	// Checkpoint, when set, names all that the run depends on. A run that was cut short then
	// resumes where it stopped.
	Checkpoint store.Key

	prepared *program
}

// coasts reports whether there is a table under Adam.
func (p *Problem) coasts() bool { return p.Table.Rows > 0 && !p.SGD }

// Batch is one step's data.
type Batch struct {
	Rows   [][]int32 // groups of rows of the Table, such as anchors, contexts and negatives
	Inputs []*tensors.Tensor
}

// Result holds the trained values and the mean loss of each epoch.
type Result struct {
	Weights map[string]matrix.Dense
	Table   matrix.Dense
	Losses  []float64
}

// Scope is what a model sees while its graph is built.
type Scope struct {
	Graph          *Graph
	Weights, Fixed map[string]*Node
	Rows           []*Node // the Table's rows, one matrix per group of Batch.Rows
	Inputs         []*Node

	random *Node // nil outside training
}

// Dropout zeroes each value with probability rate, to the nearest 1/256, and rescales the rest.
// Outside training it returns x.
func (s *Scope) Dropout(x *Node, rate float64) *Node {
	dropped := min(math.Round(256*rate), 255)
	if s.random == nil || dropped <= 0 {
		return x
	}
	// Asked for bytes, both backends would spend a whole random word on each.
	var words *Node
	size := x.Shape().Size()
	s.random, words = RNGBitGenerator(randomAlgorithm, s.random, shapes.Make(dtypes.Uint32, (size+3)/4))
	bytes := Reshape(Slice(Reshape(Bitcast(words, dtypes.Uint8), -1), AxisRange(0, size)), x.Shape().Dimensions...)
	// Clipping, unlike a comparison, has vector code on the Go backend.
	kept := ClipScalar(AddScalar(ConvertDType(bytes, x.DType()), 1-dropped), 0, 1)
	return Mul(x, StopGradient(MulScalar(kept, 256/(256-dropped))))
}

// Constant is a rate that never changes.
func Constant(rate float64) func(epoch, step int) float64 {
	return func(int, int) float64 { return rate }
}

// Stepped is a rate that is multiplied by factor after every so many epochs.
func Stepped(rate, factor float64, every int) func(epoch, step int) float64 {
	return func(epoch, _ int) float64 { return rate * math.Pow(factor, float64(epoch/every)) }
}

// Falling is a rate that falls linearly to zero over a run of the given size.
func Falling(rate float64, epochs, steps int) func(epoch, step int) float64 {
	return func(epoch, step int) float64 { return rate * (1 - float64(epoch*steps+step)/float64(epochs*steps)) }
}
