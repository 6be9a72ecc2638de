package contrastive

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/matrix"
)

// Sampler draws triplets from a matrix of weights, as in Eq. 3 of M3G. The anchor is a row, drawn
// uniformly. Its context is a column, drawn in proportion to the row's weights. Its negative is a
// column where the row has no weight. Rows that lack either are never anchors.
//
// A Sampler of weights that are negative, infinite or of the wrong shape has no anchors, and [Train]
// says why. Memory is linear in the stored weights, and a Sampler is safe for concurrent use.
type Sampler struct {
	anchors []int32
	rows    []sampledRow
	offsets []uint64 // where each column's mass begins, when negatives are weighted
	columns int
	err     error // why there are no anchors, if the weights were wrong
}

type sampledRow struct {
	columns  []int32
	contexts Weighted

	// Lay the columns' masses end to end and cut out the excluded ones. Then cuts[k] is where the
	// k-th cut was made, removed[k] the mass of the first k, and free the length that is left.
	cuts, removed []uint32
	free          uint32
}

// EdgeSampler samples a square matrix of edges. An anchor is never its own context or negative,
// and negatives are uniform.
func EdgeSampler(edges matrix.Sparse) *Sampler {
	if edges.Rows != edges.Cols {
		return &Sampler{err: fmt.Errorf("a matrix of edges must be square, not %d × %d; BagSampler takes any other", edges.Rows, edges.Cols)}
	}
	return newSampler(edges.Map(func(from, to int, weight float32) float32 {
		if from == to {
			return 0
		}
		return weight
	}), nil, true)
}

// BagSampler samples a matrix of regions × items. Negatives are drawn in proportion to
// negativeWeights, one per item, or uniformly if it is nil.
func BagSampler(bags matrix.Sparse, negativeWeights []float64) *Sampler {
	if negativeWeights == nil {
		return newSampler(bags, nil, false)
	}
	total := floats.Sum(negativeWeights)
	if len(negativeWeights) != bags.Cols || slices.ContainsFunc(negativeWeights, unusable) || total == 0 {
		return &Sampler{err: fmt.Errorf("the negatives have %d weights; give each of the %d items one that is finite and not negative, and not all 0", len(negativeWeights), bags.Cols)}
	}
	// Whole-number masses make the cuts exact, so an excluded column can never be drawn.
	offsets := make([]uint64, bags.Cols+1)
	for j, weight := range negativeWeights {
		offsets[j+1] = offsets[j] + uint64(math.Ceil(weight/total*(1<<30)))
	}
	return newSampler(bags, offsets, false)
}

func unusable[T float32 | float64](weight T) bool {
	return weight < 0 || math.IsNaN(float64(weight-weight))
}

func newSampler(weights matrix.Sparse, offsets []uint64, excludeSelf bool) *Sampler {
	if at := slices.IndexFunc(weights.Values, unusable); at >= 0 {
		return &Sampler{err: fmt.Errorf("the sampler's matrix has the weight %v; all must be finite and not negative", weights.Values[at])}
	}
	s := &Sampler{rows: make([]sampledRow, weights.Rows), offsets: offsets, columns: weights.Cols}
	parallel.Chunks(weights.Rows, 256, func(from, to int) {
		for i := from; i < to; i++ {
			columns, values := weights.Row(i)
			excluded := columns
			if excludeSelf {
				at, _ := slices.BinarySearch(columns, int32(i))
				excluded = slices.Insert(slices.Clone(columns), at, int32(i))
			}
			row := sampledRow{columns: columns, contexts: NewWeighted(values), cuts: make([]uint32, len(excluded)), removed: make([]uint32, len(excluded)+1)}
			for k, j := range excluded {
				row.cuts[k] = s.offset(j) - row.removed[k]
				row.removed[k+1] = s.offset(j+1) - row.cuts[k]
			}
			row.free = s.offset(int32(weights.Cols)) - row.removed[len(excluded)]
			s.rows[i] = row
		}
	})
	for i, row := range s.rows {
		if len(row.columns) > 0 && row.free > 0 {
			s.anchors = append(s.anchors, int32(i))
		}
	}
	return s
}

func (s *Sampler) offset(column int32) uint32 {
	if s.offsets == nil {
		return uint32(column)
	}
	return uint32(s.offsets[column])
}

// Anchors lists the rows that can be drawn. Draw needs at least one.
func (s *Sampler) Anchors() []int32 { return s.anchors }

// Draw returns one triplet.
func (s *Sampler) Draw(rng *rand.Rand) (anchor, context, negative int32) {
	anchor = s.anchors[rng.IntN(len(s.anchors))]
	return anchor, s.Context(rng, anchor), s.Negative(rng, anchor)
}

// Context draws a context for one of the Anchors.
func (s *Sampler) Context(rng *rand.Rand, anchor int32) int32 {
	row := &s.rows[anchor]
	return row.columns[row.contexts.Draw(rng)]
}

// Negative draws a negative for one of the Anchors.
func (s *Sampler) Negative(rng *rand.Rand, anchor int32) int32 {
	row := &s.rows[anchor]
	at := rng.Uint32N(row.free)
	at += row.removed[countUpTo(row.cuts, at)]
	if s.offsets == nil {
		return int32(at)
	}
	return int32(countUpTo(s.offsets, uint64(at)) - 1)
}

// countUpTo returns how many of the ascending values are at most limit. Unlike
// slices.BinarySearch it has no branch, which random limits would keep mispredicting.
func countUpTo[T uint32 | uint64](values []T, limit T) int {
	count := 0
	for n := len(values); n > 0; n /= 2 {
		above := int(int64(limit)-int64(values[count+n/2])) >> 63
		count += (n - n/2) &^ above
	}
	return count
}
