package fit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"

	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/internal/parallel"
)

// Within a chunk of steps j = 1, 2, ... the moments of Weights are held as m/β₁ʲ and v/β₂ʲ, which
// saves a step two passes over each.
const (
	beta1, beta2 = 0.9, 0.999
	leastSquare  = 1e-16 // the floor of v, which plays the part of Adam's ε = 1e-8
	maxHeld      = 256   // β₁⁻²⁵⁶ still leaves room in a float32
)

// The columns of chunk.factors.
const (
	gradientFactor = iota // turns a gradient into its addition to the held m
	squareFactor          // turns the square of that into its addition to the held v
	strideFactor          // turns the held m/√v into this step's move
	heldFactor            // turns the held m into the true one
	aheadFactor           // see moment
	factorCount
)

// chunk is what the device needs to take several steps. Tensors lead with the step's axis.
type chunk struct {
	steps   int
	groups  int // how many of the batches are groups of rows
	factors *tensors.Tensor
	decays  *tensors.Tensor   // β₁ and β₂ to the power of steps, which restore the true moments
	batches []*tensors.Tensor // the groups of rows, then the inputs; for Triplets, only a seed
}

func (c chunk) tensors() []*tensors.Tensor {
	return append([]*tensors.Tensor{tensors.FromScalar(int32(c.steps)), c.decays, c.factors}, c.batches...)
}

// drawChunk prepares steps [first, first+steps).
func (p *Problem) drawChunk(first, steps int) chunk {
	c := chunk{steps: steps, factors: p.factors(first, steps)}
	c.decays = tensors.FromValue([]float32{float32(math.Pow(beta1, float64(steps))), float32(math.Pow(beta2, float64(steps)))})
	if p.Triplets != nil {
		c.batches = []*tensors.Tensor{tensors.FromScalar(p.stream(first).Uint64())}
		return c
	}
	batches := p.drawBatches(first, steps)
	c.groups = len(batches[0].Rows)
	for k, group := range batches[0].Rows {
		rows := make([]int32, p.Together*len(group))
		for j, batch := range batches {
			copy(rows[j*len(group):], batch.Rows[k])
		}
		c.batches = append(c.batches, tensors.FromFlatDataAndDimensions(rows, p.Together, len(group), 1))
	}
	for k := range batches[0].Inputs {
		c.batches = append(c.batches, p.stack(batches, k))
	}
	return c
}

func (p *Problem) factors(first, steps int) *tensors.Tensor {
	factors, ahead := make([]float32, p.Together*factorCount), 0.0
	seen := steps
	if p.coasts() { // only a table looks past the chunk
		seen = min(steps+horizon, p.Epochs*p.Steps-first)
	}
	for j := seen - 1; j >= 0; j-- {
		rate, t := p.Rate((first+j)/p.Steps, (first+j)%p.Steps), float64(first+j+1)
		bias1, bias2 := 1-math.Pow(beta1, t), 1-math.Pow(beta2, t)
		if ahead = rate*math.Sqrt(bias2)/bias1 + coasting*ahead; j >= steps {
			continue
		}
		gradient, square, stride, held1, held2 := 1.0, 0.0, rate, 1.0, 1.0
		if len(p.Weights) > 0 {
			held1, held2 = math.Pow(beta1, float64(j+1)), math.Pow(beta2, float64(j+1))
		}
		if !p.SGD {
			gradient = (1 - beta1) / held1
			square = (1 - beta2) / held2 / (gradient * gradient)
			stride *= held1 / bias1 * math.Sqrt(bias2/held2)
		}
		copy(factors[j*factorCount:], []float32{float32(gradient), float32(square), float32(stride), float32(held1), float32(ahead)})
	}
	return tensors.FromFlatDataAndDimensions(factors, p.Together, factorCount)
}

func (p *Problem) stream(step int) *rand.Rand {
	return rand.New(rand.NewPCG(mix(p.Seed), mix(uint64(step))))
}

// drawBatches gives each step a random stream of its own. A GPU can step faster than one core can
// draw, so it uses all cores but the one that feeds the device.
func (p *Problem) drawBatches(first, steps int) []Batch {
	batches, cores := make([]Batch, steps), max(1, runtime.GOMAXPROCS(0)-1)
	parallel.Chunks(steps, (steps+cores-1)/cores, func(from, to int) {
		for step := first + from; step < first+to && p.Draw != nil; step++ {
			batches[step-first] = p.Draw(p.stream(step), step/p.Steps, step%p.Steps)
		}
	})
	return batches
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
