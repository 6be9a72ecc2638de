package m3g

import (
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/matrix"
)

// mixture is a set of features, each scaled so that its linear kernel has a given weight in their sum.
type mixture []matrix.Dense

func (m *mixture) add(weight float64, features matrix.Dense) {
	*m = append(*m, linalg.Balanced(features, weight))
}

// fixedFeatures returns the features that training does not change.
func (t *training) fixedFeatures(v *views, near nearby) (m mixture) {
	for _, features := range v.features {
		m.add(2*features.weight*features.weight, features.Dense) // unpooled, they help only where nearly every region has some
	}
	if len(v.amounts) > 0 {
		amounts := matrix.Beside(v.amounts...)
		m.add(1.5, amounts)
		if t.uses(Pooling) {
			m.add(0.5, v.local.Times(amounts))
		}
	}
	if t.uses(Kernels) && v.size.Cols > 0 {
		both := matrix.Beside(linalg.Balanced(v.size, 0.3), linalg.Balanced(v.local.Times(v.size), 0.7))
		m.add(1.6, linalg.GaussianFeatures(both, 0.5, 64))
		m.add(0.5, squashed(v.size))
	}
	for k, going := range v.going {
		share := 1 / float64(len(v.going))
		m.add(2*share, first(going, 6))
		if t.uses(Pooling) {
			m.add(1.25*share, v.local.Times(going))
		}
		if t.uses(Carrying) {
			trips := t.graph.flowLayers()[k].Weights
			for _, mix := range v.mixes {
				m.add(0.75*share, linalg.UnitRows(v.filled(trips.Times(mix), trips.RowSums())))
			}
		}
	}
	wide := near.evenly().within(wideReach)
	for _, mix := range v.mixes {
		if t.uses(Pooling) {
			m.add(0.75, linalg.UnitRows(wide.Times(mix)))
		}
	}
	if t.uses(Position) && len(t.graph.Edges) > 0 {
		modes := position(wide)
		m.add(2*float64(modes.Cols)/maxModes, modes)
	}
	return m
}

// learnedFeatures returns the features that depend on the learned spaces.
func (t *training) learnedFeatures(v *views, near nearby, spaces []matrix.Dense) (m mixture) {
	pool := t.pooling(near, spaces)
	for _, own := range v.all() {
		m.add(own.weight, pool(own.Dense))
	}
	if len(v.exposures) > 0 {
		m.add(0.5, extensive(v.exposures, linalg.ProjectBeside(m, 4)))
	}
	if t.uses(Kernels) && v.size.Cols > 0 {
		size := leading(pool(v.size), 3)
		for _, going := range v.going {
			m.add(0.4/float64(len(v.going)), products(leading(v.local.Times(first(going, profileComponents)), 6), size))
		}
	}
	for _, detail := range v.detail {
		m.add(0.2/float64(len(v.detail)), leading(pool(detail), 4))
	}
	if t.uses(Kernels) && len(spaces) > 0 {
		m.add(1, linalg.GaussianFeatures(linalg.Balanced(matrix.Beside(spaces...), 1), 0.5, 80))
	}
	return m
}

// pooling returns the average over the nearby regions that are alike in the spaces.
func (t *training) pooling(near nearby, spaces []matrix.Dense) func(matrix.Dense) matrix.Dense {
	switch {
	case !t.uses(Pooling):
		return func(x matrix.Dense) matrix.Dense { return x }
	case !t.uses(Attention) || len(spaces) == 0:
		spaces = []matrix.Dense{{Rows: len(near.around)}} // in which all regions are alike
	}
	var each []matrix.Sparse
	for _, space := range spaces {
		each = append(each, near.attention(space))
	}
	return sum(each...).Times
}

// extensive multiplies each measure of a region's size by each column of kind, and keeps the measure too.
// A count is a size times a rate that depends on the kind of place, and a linear probe cannot multiply.
func extensive(sizes []matrix.Dense, kind matrix.Dense) matrix.Dense {
	kind = linalg.Balanced(kind, 1)
	var parts []matrix.Dense
	for _, size := range sizes {
		parts = append(parts, linalg.Balanced(matrix.Beside(size, products(size, kind)), 1))
	}
	return matrix.Beside(parts...)
}
