package fit

import (
	"maps"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// Sampler is what training needs of a contrastive.Sampler.
type Sampler interface {
	Table() *tensors.Tensor
	Sample(table, seed *Node, n int) (anchors, contexts, negatives *Node)
}

// Triplets are batches that the device draws, so that a call sends it little more than a seed.
// Anchors, contexts and negatives are the three groups of rows.
type Triplets struct {
	Sampler  Sampler
	Size     int  // triplets in a step
	Offset   int  // the row of the Table where the sampler's columns begin
	AsInputs bool // contexts and negatives are not rows, but the two inputs
}

const samplerTable = "the sampler's table"

func (t *Triplets) withTable(fixed map[string]*tensors.Tensor) map[string]*tensors.Tensor {
	all := map[string]*tensors.Tensor{samplerTable: t.Sampler.Table()}
	maps.Copy(all, fixed)
	return all
}

// sample draws the batches of so many steps at once, and says how many of them are groups of rows.
func (t *Triplets) sample(fixed map[string]*Node, seed *Node, steps int) (batches []*Node, groups int) {
	a, c, n := t.Sampler.Sample(fixed[samplerTable], seed, steps*t.Size)
	for _, drawn := range []*Node{a, AddScalar(c, t.Offset), AddScalar(n, t.Offset)} {
		batches = append(batches, Reshape(drawn, steps, t.Size, 1))
	}
	if t.AsInputs {
		return batches, 1
	}
	return batches, 3
}
