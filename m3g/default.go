package m3g

import (
	"context"
	"fmt"
	"math"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/matrix"
)

// mixture is a set of features, each scaled so that its linear kernel has a given weight in their sum.
type mixture []matrix.Dense

func (m *mixture) add(weight float64, features matrix.Dense) {
	*m = append(*m, linalg.Balanced(features, weight))
}

// defaultRecipe describes each region by several views, learns by contrast which regions are
// alike, pools the views over the like regions nearby, and keeps the leading components of it all.
func (t *training) defaultRecipe(ctx context.Context) (*embedding.Embedding, error) {
	excess := t.graph.excess()
	near := t.graph.nearby(excess)
	v, err := t.ownViews(ctx, near.within(closeReach))
	if err != nil {
		return nil, err
	}
	t.noteUnknown(ctx, v.known)
	if !t.uses(Totals) {
		v.sizes, v.amounts = nil, nil
	}
	own, size := append(v.profiles, v.features...), matrix.Dense{}
	if len(v.sizes) > 0 {
		size = linalg.Standardised(matrix.Beside(v.sizes...))
		own = append(own, view{size, 0.65})
	}
	if len(own) == 0 {
		return nil, fmt.Errorf("%s has no usable layer left to describe its regions", t.graph.City)
	}

	var fixed mixture
	var before, after []matrix.Dense
	parallel.Do(
		func() { fixed = t.fixedFeatures(v, size, near, excess) },
		func() { before, after, err = t.learnSimilarity(ctx, own, v.local, excess) },
	)
	if err != nil {
		return nil, err
	}
	var trained, untrained matrix.Dense
	parallel.Do(
		func() { trained = t.condense(append(t.learnedFeatures(own, near, after), fixed...)) },
		func() { untrained = t.condense(append(t.learnedFeatures(own, near, before), fixed...)) },
	)
	vectors := t.embedding(trained)
	vectors.Variants[embedding.Untrained] = t.embedding(untrained)
	return vectors, ctx.Err()
}

func (t *training) noteUnknown(ctx context.Context, known []bool) {
	var ids []string
	for i := range known {
		if !known[i] {
			ids = append(ids, t.graph.IDs[i])
		}
	}
	if len(ids) > 0 {
		t.note(ctx, "regions with no items or flows, whose vectors come only from what lies around them (%d): %s", len(ids), someOf(ids))
	}
}

// fixedFeatures returns the features that training does not change.
func (t *training) fixedFeatures(v *views, size matrix.Dense, near nearby, excess matrix.Sparse) (m mixture) {
	for _, features := range v.features {
		m.add(2*features.weight*features.weight, features.Dense) // unpooled, they help only where nearly every region has some
	}
	if len(v.amounts) > 0 {
		m.add(2, matrix.Beside(v.amounts...))
	}
	if t.uses(Kernels) && size.Cols > 0 {
		m.add(0.65, linalg.GaussianFeatures(linalg.Balanced(matrix.Beside(size, v.local.Times(size)), 1), 0.5, 48))
	}
	for k, going := range v.going {
		share := 1 / float64(len(v.going))
		m.add(2*share, first(going, 6))
		if t.uses(Pooling) {
			m.add(2*share, v.local.Times(going))
		}
		if t.uses(Kernels) {
			m.add(0.7*share, linalg.GaussianFeatures(linalg.Balanced(v.local.Times(first(going, profileComponents)), 1), 1.2, 80))
		}
		if t.uses(Carrying) {
			m.add(0.75*share, v.filled(excess.Times(first(going, profileComponents)), excess.RowSums()))
			trips := t.graph.flowLayers()[k].Weights
			for _, mix := range v.mixes {
				m.add(0.75*share, linalg.UnitRows(v.filled(trips.Times(mix), trips.RowSums())))
			}
		}
	}
	wide := near.within(wideReach)
	for _, mix := range v.mixes {
		if t.uses(Pooling) {
			m.add(0.75, linalg.UnitRows(wide.Times(mix)))
		}
	}
	if t.uses(Position) && len(t.graph.Edges) > 0 {
		modes := position(wide)
		m.add(1.6*float64(modes.Cols)/maxModes, modes)
	}
	return m
}

// learnedFeatures returns the features that depend on the learned spaces.
func (t *training) learnedFeatures(own []view, near nearby, spaces []matrix.Dense) (m mixture) {
	if t.uses(Kernels) && len(spaces) > 0 {
		m.add(0.75, linalg.GaussianFeatures(linalg.Balanced(matrix.Beside(spaces...), 1), 0.5, 80))
	}
	if !t.uses(Attention) || len(spaces) == 0 {
		spaces = []matrix.Dense{{Rows: len(near)}} // in which all regions are alike
	}
	var entries []matrix.Entry
	for _, space := range spaces {
		entries = append(entries, near.attention(space).Entries()...)
	}
	pool := matrix.NewSparse(len(near), len(near), entries)
	for _, v := range own {
		if t.uses(Pooling) {
			v.Dense = pool.Times(v.Dense)
		}
		m.add(v.weight, v.Dense)
	}
	return m
}

// condense returns the leading components of the mixture, at the requested width.
func (t *training) condense(m mixture) matrix.Dense {
	z := linalg.Project(matrix.Beside(m...), t.width())
	// Raising each deviation to a power a little under 1 lets a ridge probe reach the later components.
	const spectrumPower = 0.8
	factors := make([]float32, z.Cols)
	for j := range factors {
		factors[j] = float32(math.Pow(linalg.SumSquares(z.Columns(j, j+1).Values), (spectrumPower-1)/2))
	}
	for i := range z.Values {
		z.Values[i] *= factors[i%z.Cols]
	}
	// At this size a ridge penalty of 1, the usual default, is about right on unscaled vectors.
	z = linalg.Balanced(z, 16)
	if !t.uses(Levelling) {
		return matrix.Beside(z, matrix.NewDense(z.Rows, t.width()-z.Cols))
	}
	return linalg.Level(z, t.width())
}
