package regress

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Linear is one fitted linear model per label.
type Linear struct {
	coefficients *mat.Dense // one row per label
	intercepts   []float64
}

// Predict returns the predictions by label, then row.
func (m Linear) Predict(x *mat.Dense) [][]float64 {
	predicted := make([][]float64, len(m.intercepts))
	for l, intercept := range m.intercepts {
		predicted[l] = make([]float64, x.RawMatrix().Rows)
		for i := range predicted[l] {
			predicted[l][i] = intercept + floats.Dot(m.coefficients.RawRowView(l), x.RawRowView(i))
		}
	}
	return predicted
}

func (t Training) linear(coefficients *mat.Dense, means []float64) Linear {
	intercepts := make([]float64, len(means))
	for l, mean := range means {
		intercepts[l] = mean - floats.Dot(coefficients.RawRowView(l), t.mean)
	}
	return Linear{coefficients, intercepts}
}

// LeastSquares fits each label to the components' scores.
func (t Training) LeastSquares(c Components, labels [][]float64) Linear {
	means, cross := t.covary(labels)
	weights := dots(cross, c.axes)
	for l := range labels {
		floats.Div(weights.RawRowView(l), c.squares)
	}
	return t.linear(times(weights, c.axes), means)
}

// Ridge minimises the squared error plus penalty·|coefficients|² on unscaled columns.
func (t Training) Ridge(penalty float64, labels [][]float64) (Linear, error) {
	scatter := t.scatter(slices.Repeat([]float64{1}, t.width))
	for j := range t.width {
		scatter.Set(j, j, scatter.At(j, j)+penalty)
	}
	var factor mat.Cholesky
	if !factor.Factorize(mat.NewSymDense(t.width, scatter.RawMatrix().Data)) {
		return Linear{}, errors.New("the vectors' values are too large for ridge without scaling: scale them down, or use the tuned ridge")
	}
	means, cross := t.covary(labels)
	var solution mat.Dense
	_ = factor.SolveTo(&solution, cross.T()) // only warns of columns on unlike scales, which Cholesky tolerates
	return t.linear(mat.DenseCopyOf(solution.T()), means), nil
}
