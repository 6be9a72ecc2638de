package stats

import (
	"math/bits"

	"gonum.org/v1/gonum/mathext/prng"

	"github.com/cityvec/cityvec/internal/lists"
)

// Random draws the same numbers as NumPy's RandomState, so that folds and blocks are the very ones
// that scikit-learn makes from the same seed.
type Random struct{ source *prng.MT19937 }

// NewRandom is RandomState(seed). NumPy takes a seed past 32 bits as the list of its two halves.
func NewRandom(seed uint64) Random {
	source := prng.NewMT19937()
	if high := uint32(seed >> 32); high == 0 {
		source.Seed(seed)
	} else {
		source.SeedFromKeys([]uint32{uint32(seed), high})
	}
	return Random{source}
}

// Uniform returns a number in [0, 1) made of 53 random bits.
func (r Random) Uniform() float64 {
	high, low := uint64(r.source.Uint32()>>5), uint64(r.source.Uint32()>>6)
	return float64(high<<26|low) / (1 << 53)
}

// Permutation returns 0 to n−1 in random order.
func (r Random) Permutation(n int) []int {
	order := lists.Indices(n)
	for i := n - 1; i > 0; i-- {
		mask, j := 1<<bits.Len(uint(i))-1, n
		for j > i {
			j = int(r.source.Uint32()) & mask
		}
		order[i], order[j] = order[j], order[i]
	}
	return order
}
