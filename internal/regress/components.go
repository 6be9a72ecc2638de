package regress

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Components are principal components of training rows, largest first. One that is only rounding
// has an axis of zeros, which makes least squares take the solution of minimum norm.
type Components struct {
	data    *Data
	axes    *mat.Dense // one row per component, with the columns' scales multiplied in
	squares []float64  // each component's sum of squared scores
	origin  []float64  // the scores that the axes give the training mean
}

// Components returns at most k components of the standardised rows.
func (t Training) Components(k int) Components { return t.components(k, t.inverse) }

func (t Training) components(k int, scale []float64) Components {
	c := Components{data: t.Data}
	if k = min(k, t.width, len(t.rows)); len(t.rows) < t.width {
		c.squares, c.axes = t.fromRows(k, scale)
	} else {
		c.squares, c.axes = leading(t.scatter(scale), k)
	}
	c.origin = make([]float64, k)
	for i := range k {
		axis := c.axes.RawRowView(i)
		if c.squares[i] <= negligible*c.squares[0] || c.squares[0] <= 0 {
			clear(axis)
			c.squares[i] = 1
			continue
		}
		floats.Scale(math.Copysign(1/floats.Norm(axis, 2), slices.Max(axis)+slices.Min(axis)), axis)
		floats.Mul(axis, scale)
		c.origin[i] = floats.Dot(axis, t.mean)
	}
	return c
}

// fromRows decomposes XXᵀ, which is the smaller problem when there are fewer rows than columns.
func (t Training) fromRows(k int, scale []float64) ([]float64, *mat.Dense) {
	x := t.Rows(t.rows)
	for i := range t.rows {
		floats.Sub(x.RawRowView(i), t.mean)
		floats.Mul(x.RawRowView(i), scale)
	}
	squares, vectors := leading(dots(x, x), k)
	return squares, times(vectors, x)
}

// ScoresOf is Scores for some of the data's own rows, a slab at a time so that little is copied.
func (c Components) ScoresOf(rows []int) *mat.Dense {
	scores := make([]float64, 0, len(rows)*len(c.origin))
	for slab := range slices.Chunk(rows, slabRows) {
		scores = append(scores, c.Scores(c.data.Rows(slab)).RawMatrix().Data...)
	}
	return mat.NewDense(len(rows), len(c.origin), scores)
}

// Scores returns each row's score on each component.
func (c Components) Scores(x *mat.Dense) *mat.Dense {
	scores := dots(x, c.axes)
	for i := range scores.RawMatrix().Rows {
		floats.Sub(scores.RawRowView(i), c.origin)
	}
	return scores
}
