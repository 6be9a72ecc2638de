package contrastive

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/cityvec/cityvec/matrix"
)

// Sampler draws triplets from a matrix of weights, as in Eq. 3 of M3G. The anchor is a row, drawn
// uniformly. Its context is a column, drawn in proportion to the row's weights. Its negative is a
// column where the row has no weight. Rows that lack either are never anchors.
//
// A Sampler of weights that are negative, infinite or of the wrong shape has no anchors, and
// [Sampler.Err] says why. Memory is linear in the stored weights, and a Sampler is safe for concurrent use.
type Sampler struct {
	anchors       []int32
	idle          []int
	rows, columns int
	err           error // why there are no anchors, if the weights were wrong

	layout
}

// EdgeSampler samples square matrices of edges, which take turns from the first at each call.
// An anchor is never its own context or negative, and negatives are uniform.
func EdgeSampler(layers ...matrix.Sparse) *Sampler {
	for _, edges := range layers {
		if edges.Rows != edges.Cols {
			return &Sampler{err: fmt.Errorf("a matrix of edges must be square, not %d × %d; BagSampler takes any other", edges.Rows, edges.Cols)}
		}
		if edges.Rows != layers[0].Rows {
			return &Sampler{err: fmt.Errorf("layers of edges must have the same nodes, not %d and %d", layers[0].Rows, edges.Rows)}
		}
	}
	return newSampler(layers, masses{excludeSelf: true})
}

// BagSampler samples a matrix of regions × items. Negatives are drawn in proportion to
// negativeWeights, one per item, or uniformly if it is nil.
func BagSampler(bags matrix.Sparse, negativeWeights []float64) *Sampler {
	if negativeWeights == nil {
		return newSampler([]matrix.Sparse{bags}, masses{})
	}
	total := floats.Sum(negativeWeights)
	if len(negativeWeights) != bags.Cols || slices.ContainsFunc(negativeWeights, unusable) || total == 0 || unusable(total) {
		return &Sampler{err: fmt.Errorf("the negatives have %d weights; give each of the %d items one that is finite and not negative, and not all 0", len(negativeWeights), bags.Cols)}
	}
	// Whole-number masses make the cuts exact, so an excluded column can never be drawn.
	offsets := make([]int32, bags.Cols+1)
	for j, weight := range negativeWeights {
		offsets[j+1] = offsets[j] + int32(math.Ceil(weight/total*(1<<30)))
	}
	return newSampler([]matrix.Sparse{bags}, masses{offsets: offsets})
}

func unusable[T float32 | float64](weight T) bool {
	return weight < 0 || math.IsNaN(float64(weight-weight))
}

func newSampler(layers []matrix.Sparse, m masses) *Sampler {
	s := &Sampler{}
	var turns [][]anchor
	for k, weights := range layers {
		weights = weights.Map(func(row, column int, weight float32) float32 { // this also drops stored zeros
			if row == column && m.excludeSelf {
				return 0
			}
			return weight
		})
		if at := slices.IndexFunc(weights.Values, unusable); at >= 0 {
			return &Sampler{err: fmt.Errorf("the sampler's matrix has the weight %v; all must be finite and not negative", weights.Values[at])}
		}
		s.rows, s.columns = weights.Rows, weights.Cols
		var turn []anchor
		for row := range int32(weights.Rows) {
			if a := m.anchor(weights, row); len(a.columns) > 0 && a.free > 0 {
				turn, s.anchors = append(turn, a), append(s.anchors, row)
			}
		}
		if turn == nil {
			s.idle = append(s.idle, k)
		} else {
			turns = append(turns, turn)
		}
	}
	if s.layout, s.err = layOut(turns, m); s.err != nil {
		return &Sampler{err: s.err}
	}
	return s
}

// Anchors lists the rows that can be drawn, once for each layer in which they can.
func (s *Sampler) Anchors() []int32 { return s.anchors }

// Err says why the weights were refused, if they were.
func (s *Sampler) Err() error { return s.err }

// Idle lists the layers that have no anchors, and so take no turn.
func (s *Sampler) Idle() []int { return s.idle }
