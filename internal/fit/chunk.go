package fit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/internal/parallel"
)

// Adam here is ordinary dense Adam, rearranged so that a step touches only the rows that it reads.
// It differs in one point: when a step reads a row twice, v gains the two gradients' squares, not
// the square of their sum, which would cost half as much time again.
//
// Within a chunk of steps j = 1, 2, ... the moments are held as m/β₁ʲ and v/β₂ʲ. These change only
// when a gradient arrives, and so does their ratio m/√v. Between two gradients a row therefore
// drifts along a straight line, and since the chunk's batches are drawn in advance, all the drift
// up to the row's next use is applied at once.
const (
	beta1, beta2 = 0.9, 0.999
	leastSquare  = 1e-16 // the floor of v, which plays the part of Adam's ε = 1e-8
	maxTogether  = 256   // β₁⁻²⁵⁶ still leaves room in a float32
)

// The columns of chunk.factors.
const (
	gradientFactor = iota // turns a gradient into its addition to the held m
	squareFactor          // turns the square of that into its addition to the held v
	strideFactor          // turns the held m/√v into this step's move
	factorCount
)

// chunk is what the device needs to take several steps. Tensors lead with the step's axis.
type chunk struct {
	steps      int
	groupSizes []int
	factors    *tensors.Tensor
	decays     *tensors.Tensor   // β₁ and β₂ to the power of steps, which restore the true moments
	table      []*tensors.Tensor // see tableMoves
	inputs     []*tensors.Tensor
}

// drawChunk prepares steps [first, first+steps).
func (p *Problem) drawChunk(first, steps int) chunk {
	c := chunk{steps: steps}
	batches := p.drawBatches(first, steps)
	factors := make([]float32, p.Together*factorCount)
	strides := make([]float64, steps)
	for j := range steps {
		epoch, step := (first+j)/p.Steps, (first+j)%p.Steps
		gradient, square := 1.0, 0.0
		strides[j] = p.Rate(epoch, step)
		if !p.SGD {
			held1, held2, t := math.Pow(beta1, float64(j+1)), math.Pow(beta2, float64(j+1)), float64(first+j+1)
			gradient = (1 - beta1) / held1
			square = (1 - beta2) / held2 / (gradient * gradient)
			strides[j] *= held1 / (1 - math.Pow(beta1, t)) * math.Sqrt((1-math.Pow(beta2, t))/held2)
		}
		copy(factors[j*factorCount:], []float32{float32(gradient), float32(square), float32(strides[j])})
	}
	c.factors = tensors.FromFlatDataAndDimensions(factors, p.Together, factorCount)
	c.decays = tensors.FromValue([]float32{float32(math.Pow(beta1, float64(steps))), float32(math.Pow(beta2, float64(steps)))})
	for _, group := range batches[0].Rows {
		c.groupSizes = append(c.groupSizes, len(group))
	}
	if p.Table.Rows > 0 {
		c.table = p.tableMoves(batches, strides)
	}
	for k := range batches[0].Inputs {
		c.inputs = append(c.inputs, p.stack(batches, k))
	}
	return c
}

// drawBatches gives each step a random stream of its own. A GPU steps through a bare table faster
// than one core can draw, so those batches are drawn on all cores but the one that feeds the device.
func (p *Problem) drawBatches(first, steps int) []Batch {
	batches, cores := make([]Batch, steps), 1
	if len(p.Weights) == 0 {
		cores = max(1, runtime.GOMAXPROCS(0)-1)
	}
	parallel.Chunks(steps, (steps+cores-1)/cores, func(from, to int) {
		for step := first + from; step < first+to && p.Draw != nil; step++ {
			batches[step-first] = p.Draw(rand.New(rand.NewPCG(mix(p.Seed), mix(uint64(step)))), step/p.Steps, step%p.Steps)
		}
	})
	return batches
}

// tableMoves returns three tensors: the row of each read of the table; how far that read moves it,
// which is zero for all but one read of a row in a step; and each row's drift before its first read.
func (p *Problem) tableMoves(batches []Batch, strides []float64) []*tensors.Tensor {
	reads := 0
	for _, group := range batches[0].Rows {
		reads += len(group)
	}
	remaining := make([]float64, len(batches)+1) // the sum of strides from each step on
	for j := len(batches) - 1; j >= 0; j-- {
		remaining[j] = remaining[j+1] + strides[j]
	}
	next := slices.Repeat([]int16{int16(len(batches))}, p.Table.Rows) // the step of each row's next read
	rows, moves := make([]int32, p.Together*reads), make([]float32, p.Together*reads)
	for j := len(batches) - 1; j >= 0; j-- {
		at := j * reads
		for _, group := range batches[j].Rows {
			for _, row := range group {
				rows[at], moves[at], next[row] = row, float32(remaining[next[row]]-remaining[j]), int16(j)
				at++
			}
		}
	}
	early := make([]float32, p.Table.Rows)
	for row := range early {
		early[row] = float32(remaining[next[row]] - remaining[0])
	}
	return []*tensors.Tensor{
		tensors.FromFlatDataAndDimensions(rows, p.Together, reads, 1),
		tensors.FromFlatDataAndDimensions(moves, p.Together, reads, 1),
		tensors.FromFlatDataAndDimensions(early, p.Table.Rows, 1),
	}
}

// stack joins the batches' k-th inputs along a new first axis.
func (p *Problem) stack(batches []Batch, k int) *tensors.Tensor {
	shape := batches[0].Inputs[k].Shape()
	stacked := tensors.FromShape(shapes.Make(shape.DType, append([]int{p.Together}, shape.Dimensions...)...))
	must(stacked.MutableBytes(func(to []byte) {
		for _, batch := range batches {
			if other := batch.Inputs[k].Shape(); !other.Equal(shape) {
				panic(fmt.Sprintf("steps that run together need one shape, but input %d is both %s and %s", k, shape, other))
			}
			must(batch.Inputs[k].ConstBytes(func(from []byte) { to = to[copy(to, from):] }))
		}
	}))
	return stacked
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
