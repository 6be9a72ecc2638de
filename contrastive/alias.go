package contrastive

import "math/rand/v2"

// Weighted draws positions in proportion to their weights, in constant time (Walker's alias method).
type Weighted struct {
	slots []slot
}

// slot gives its own position when a random 32-bit number falls below keep, else other.
type slot struct {
	keep  uint32
	other int32
}

// NewWeighted prepares draws from weights that are not negative and not all zero.
func NewWeighted(weights []float32) Weighted {
	w := Weighted{make([]slot, len(weights))}
	total := 0.0
	for _, weight := range weights {
		total += float64(weight)
	}
	fill := make([]float64, len(weights))
	var short, long []int32
	for i, weight := range weights {
		w.slots[i].other = int32(i)
		if fill[i] = float64(weight) * float64(len(weights)) / total; fill[i] < 1 {
			short = append(short, int32(i))
		} else {
			long = append(long, int32(i))
		}
	}
	for len(short) > 0 && len(long) > 0 {
		s, l := short[len(short)-1], long[len(long)-1]
		short = short[:len(short)-1]
		w.slots[s] = slot{uint32(fill[s] * (1 << 32)), l}
		if fill[l] = max(0, fill[l]-(1-fill[s])); fill[l] < 1 {
			short, long = append(short, l), long[:len(long)-1]
		}
	}
	return w
}

// Draw returns one position.
func (w Weighted) Draw(rng *rand.Rand) int32 {
	bits := rng.Uint64()
	position := int32((bits >> 32) * uint64(len(w.slots)) >> 32)
	if s := w.slots[position]; uint32(bits) >= s.keep {
		return s.other
	}
	return position
}
