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

// defaultRecipe describes each region by several views, learns by contrast which regions are
// alike, pools the views over the like regions nearby, and keeps the leading components of it all.
func (t *training) defaultRecipe(ctx context.Context) (*embedding.Embedding, error) {
	excess := t.graph.excess()
	near := t.graph.nearby(excess)
	if t.uses(Reliability) {
		near.logTrust = t.graph.logTrust()
	}
	v, err := t.ownViews(ctx, near)
	if err != nil {
		return nil, err
	}
	t.noteUnknown(ctx, v.known)
	if len(v.all()) == 0 {
		return nil, fmt.Errorf("%s has no usable layer left to describe its regions", t.graph.City)
	}

	var fixed mixture
	var before, after []matrix.Dense
	parallel.Do(
		func() { fixed = t.fixedFeatures(v, near) },
		func() { before, after, err = t.learnSimilarity(ctx, v.all(), v.local, excess) },
	)
	if err != nil {
		return nil, err
	}
	var trained, untrained matrix.Dense
	parallel.Do(
		func() { trained = t.condense(append(t.learnedFeatures(v, near, after), fixed...)) },
		func() { untrained = t.condense(append(t.learnedFeatures(v, near, before), fixed...)) },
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

// condense returns the leading components of the mixture, at the requested width.
func (t *training) condense(m mixture) matrix.Dense {
	z := linalg.ProjectBeside(m, t.width())
	// Raising each deviation to a power a little under 1 lets a ridge probe reach the later components.
	const spectrumPower = 0.9
	factors := make([]float32, z.Cols)
	for j := range factors {
		factors[j] = float32(math.Pow(linalg.SumSquares(z.Columns(j, j+1).Values), (spectrumPower-1)/2))
	}
	for i := range z.Values {
		z.Values[i] *= factors[i%z.Cols]
	}
	// At this size a ridge penalty of 1, the usual default, is about right on unscaled vectors.
	z = linalg.Balanced(z, 6)
	if !t.uses(Levelling) {
		return matrix.Beside(z, matrix.NewDense(z.Rows, t.width()-z.Cols))
	}
	return linalg.Level(z, t.width())
}
