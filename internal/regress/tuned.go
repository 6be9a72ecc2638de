package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/cityvec/cityvec/internal/stats"
)

// judges bounds the rows whose leave-one-out errors choose the penalty. With more training rows
// than that, the choice hardly matters and judging on all would be most of the work.
const judges = 4000

const penaltyCount = 13

// Tuned is a ridge regression on standardised columns. Each label has the penalty, of 13 from 0.1
// to 100,000, with the least leave-one-out error.
type Tuned struct {
	Linear
	Judges []int // the training rows that chose the penalties

	components Components
	scores     *mat.Dense  // the judges' scores
	base       float64     // the intercept's share of each leverage
	shrink     [][]float64 // by label, then component: 1 / (squares + penalty)
	errors     [][]float64 // by label, then judge: label less leave-one-out prediction
}

// Tune fits the model. One decomposition serves all penalties and labels.
func (t Training) Tune(labels [][]float64) Tuned {
	m := Tuned{Judges: stats.Spread(t.rows, judges), components: t.Components(t.width), base: 1 / float64(len(t.rows))}
	m.scores = m.components.Scores(t.Rows(m.Judges))
	shrink, leverage := m.candidates()
	means, cross := t.covary(labels)
	weights := dots(cross, m.components.axes)
	candidates := mat.NewDense(len(labels)*penaltyCount, len(m.components.squares), nil) // by label, then penalty
	candidates.Apply(func(i, k int, _ float64) float64 {
		return shrink.At(i%penaltyCount, k) * weights.At(i/penaltyCount, k)
	}, candidates)
	errors := dots(candidates, m.scores)
	for l, y := range labels {
		first, best, least := l*penaltyCount, 0, math.Inf(1)
		for p := range penaltyCount {
			e, h := errors.RawRowView(first+p), leverage.RawRowView(p)
			for i, row := range m.Judges {
				e[i] = (y[row] - means[l] - e[i]) / (1 - m.base - h[i])
			}
			if loss := floats.Dot(e, e); loss < least {
				best, least = p, loss
			}
		}
		weights.SetRow(l, candidates.RawRowView(first+best))
		m.shrink, m.errors = append(m.shrink, shrink.RawRowView(best)), append(m.errors, errors.RawRowView(first+best))
	}
	m.Linear = t.linear(times(weights, m.components.axes), means)
	return m
}

// candidates returns, with one row per penalty, the components' shrinkage and the judges' leverage.
func (m Tuned) candidates() (shrink, leverage *mat.Dense) {
	penalties := floats.LogSpan(make([]float64, penaltyCount), 0.1, 1e5)
	shrink = mat.NewDense(len(penalties), len(m.components.squares), nil)
	shrink.Apply(func(p, k int, _ float64) float64 { return 1 / (m.components.squares[k] + penalties[p]) }, shrink)
	squared := mat.DenseCopyOf(m.scores)
	floats.Mul(squared.RawMatrix().Data, squared.RawMatrix().Data)
	return shrink, dots(shrink, squared)
}

// LeftOut takes one row of x per judge, and returns by label what the model would predict for it
// had that judge not been among the training rows.
func (m Tuned) LeftOut(x *mat.Dense) [][]float64 {
	predicted, scores := m.Predict(x), m.components.Scores(x)
	for i := range m.Judges {
		floats.Mul(scores.RawRowView(i), m.scores.RawRowView(i))
		for l := range predicted {
			predicted[l][i] -= (m.base + floats.Dot(scores.RawRowView(i), m.shrink[l])) * m.errors[l][i]
		}
	}
	return predicted
}
