package eval

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/folds"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/internal/stats"
	"github.com/cityvec/cityvec/internal/store"
)

const moranNeighbours = 8

// Predict estimates every label for every unit that has a vector: out of fold where the unit has
// that label, and from all the labels where it has not. By default it uses [Kriging] where the city
// has geometry, else [TunedRidge]; naming a protocol with [Under] brings that protocol's own model.
//
// Intervals come from held-out errors at a like distance from the nearest labels, so they widen
// where labels are far away.
func Predict(ctx context.Context, vectors *embedding.Embedding, city *datasets.City, opts ...Option) (*Predictions, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	if len(s.protocols) > 1 || len(s.models) > 1 || slices.Contains(s.protocols, Paper) {
		return nil, errors.New("predictions take one model, and one protocol that holds each unit out once: ridge, blocks or curegraph")
	}
	return store.Memo(ctx, store.NewKey("predict", vectors, city, s), func() (*Predictions, error) {
		st, x, err := studyOf(vectors, city, s)
		if err != nil {
			return nil, err
		}
		if len(st.protocols) == 0 {
			if st.protocols = []Protocol{Ridge}; len(st.models) == 0 && st.points != nil {
				st.models = []Model{Kriging}
			}
		}
		plans, err := st.plans(ctx)
		if err != nil {
			return nil, err
		}
		return st.predict(ctx, plans[0], st.learner(plans[0].model, x))
	})
}

func (st *study) predict(ctx context.Context, p plan, learn learner) (*Predictions, error) {
	second, err := st.secondPlan(ctx, p)
	if err != nil {
		return nil, err
	}
	plans := []plan{p, st.unlabelledPlan(p), second}
	count := newCounter("Predicting", "fits", plans[0].fits()+plans[1].fits()+plans[2].fits())
	results := make([][][]heldOut, len(plans))
	for i := range plans {
		if results[i], err = st.validate(ctx, plans[i], learn, count); err != nil {
			return nil, err
		}
	}
	labelled, unlabelled, further := results[0], results[1], results[2]
	predictions := &Predictions{st.origin, st.coverage, p.protocol, p.model, p.description(), st.confidence, st.ids, nil}
	scores, remoteness := st.scoreAll(p, labelled, nil), st.remoteness()
	for i, t := range st.targets {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		parts := slices.Concat(labelled[i], unlabelled[i])
		one := newPrediction(t, parts, summarise(scores[i:i+1], nil))
		if !t.isClass() {
			one.bound(parts, t.misses(slices.Concat(labelled[i], further[i]), remoteness), remoteness, st.confidence, !t.signed())
			one.Moran = st.moran(t, one.Residuals())
		}
		predictions.Targets = append(predictions.Targets, one)
	}
	return predictions, nil
}

func newPrediction(t target, parts []heldOut, score Score) Prediction {
	predicted, none := make([]float64, len(t.values)), math.NaN()
	for _, part := range parts {
		for k, unit := range part.Test {
			predicted[unit] = part.predicted[k]
		}
	}
	return Prediction{Target: t.Target, Observed: t.values, Predicted: predicted, Score: score, Covered: none, Moran: Autocorrelation{none, none}}
}

// secondPlan holds out blocks if p holds out random folds, and the reverse, so that the intervals
// learn of errors both near to labels and far from them.
func (st *study) secondPlan(ctx context.Context, p plan) (plan, error) {
	if st.points == nil {
		return plan{}, nil
	}
	protocol := Blocks
	if p.protocol == Blocks {
		protocol = Ridge
	}
	second, err := st.plan(ctx, protocol)
	second.clip = p.clip
	return second, err
}

// unlabelledPlan fits on all of a target's labels, and predicts the units that lack one.
func (st *study) unlabelledPlan(p plan) plan {
	rest := plan{clip: p.clip}
	for i, t := range st.targets {
		if unknown := slices.DeleteFunc(lists.Indices(len(t.values)), func(unit int) bool { return !math.IsNaN(t.values[unit]) }); len(unknown) > 0 {
			rest.add(i, []folds.Fold{{Train: t.labelled, Test: unknown}})
		}
	}
	return rest
}

func (st *study) moran(t target, residuals []float64) Autocorrelation {
	if st.points == nil {
		return Autocorrelation{math.NaN(), math.NaN()}
	}
	points := lists.Take(st.points, t.labelled)
	index, neighbours := spatial.IndexPoints(points), make([][]int, len(points))
	for a, point := range points {
		for _, near := range index.Nearest(point, moranNeighbours, func(b int) bool { return b != a }) {
			neighbours[a] = append(neighbours[a], near.Index)
		}
	}
	i, p := stats.Moran(lists.Take(residuals, t.labelled), neighbours)
	return Autocorrelation{i, p}
}

// Residuals returns observed less predicted, with NaN where there is no label. It is nil for a class label.
func (p Prediction) Residuals() []float64 {
	if p.isClass() {
		return nil
	}
	residuals := slices.Clone(p.Observed)
	for i := range residuals {
		residuals[i] -= p.Predicted[i]
	}
	return residuals
}

// Table returns the predictions as columns to map or save. A target's predictions bear its name;
// the others add _observed and, for a number, _low, _high and _residual.
func (p *Predictions) Table() datasets.Table {
	table := datasets.Table{IDs: p.IDs}
	for _, t := range p.Targets {
		add := func(suffix string, values []float64) {
			if values != nil {
				table.Columns = append(table.Columns, datasets.Column{Name: t.Name + suffix, Values: values, Classes: t.Classes, Simulated: t.Simulated})
			}
		}
		add("", t.Predicted)
		add("_low", t.Low)
		add("_high", t.High)
		add("_observed", t.Observed)
		add("_residual", t.Residuals())
	}
	return table
}
