package eval

import (
	"context"
	"slices"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/cityvec/cityvec/internal/folds"
	"github.com/cityvec/cityvec/internal/forest"
	"github.com/cityvec/cityvec/internal/kriging"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/regress"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/matrix"
)

const (
	componentCount = 50
	treeCount      = 100
	neighbourCount = 5
)

// learner fits on a fold's training units and predicts its test units. labels goes by label, then
// unit; the result by label, then place in fold.Test.
type learner func(ctx context.Context, fold folds.Fold, labels [][]float64) ([][]float64, error)

// learner returns a model's learner on one row of x per unit.
func (st *study) learner(model Model, x matrix.Dense) learner {
	data := regress.NewData(x)
	switch model {
	case Forest:
		return st.forestLearner(data)
	case Kriging:
		sites := kriging.NewSites(st.points)
		return func(_ context.Context, fold folds.Fold, labels [][]float64) ([][]float64, error) {
			return sites.Predict(data, fold, labels), nil
		}
	}
	return func(ctx context.Context, fold folds.Fold, labels [][]float64) ([][]float64, error) {
		predict, err := st.fit(ctx, model, data, fold.Train, labels)
		if err != nil {
			return nil, err
		}
		return predict(data.Rows(fold.Test)), nil
	}
}

// forestLearner keeps one label's forest at a time: at national scale, each takes 100 MB.
func (st *study) forestLearner(data *regress.Data) learner {
	return func(ctx context.Context, fold folds.Fold, labels [][]float64) ([][]float64, error) {
		components, grow := st.grower(ctx, data, fold.Train)
		tested := components.ScoresOf(fold.Test)
		return lists.Map(labels, func(y []float64) []float64 { return grow(y).Predict(tested) }), ctx.Err()
	}
}

// grower returns the components that forests split on, and a function that grows one for a label.
func (st *study) grower(ctx context.Context, data *regress.Data, units []int) (regress.Components, func(y []float64) forest.Forest) {
	components := data.Train(units).Components(componentCount)
	features := forest.Sort(components.ScoresOf(units))
	return components, func(y []float64) forest.Forest { return features.Grow(ctx, lists.Take(y, units), treeCount, st.seed) }
}

// fit trains a model that needs nothing but vectors, and returns its predictions by label, then row.
func (st *study) fit(ctx context.Context, model Model, data *regress.Data, units []int, labels [][]float64) (func(*mat.Dense) [][]float64, error) {
	switch model {
	case TunedRidge:
		return data.Train(units).Tune(labels).Predict, nil
	case PlainRidge:
		fitted, err := data.Train(units).Ridge(1, labels)
		return fitted.Predict, err
	case LeastSquares:
		training := data.Train(units)
		return training.LeastSquares(training.Components(componentCount), labels).Predict, nil
	}
	components, grow := st.grower(ctx, data, units)
	forests := lists.Map(labels, grow)
	return func(x *mat.Dense) [][]float64 {
		scores := components.Scores(x)
		return lists.Map(forests, func(f forest.Forest) []float64 { return f.Predict(scores) })
	}, ctx.Err()
}

func meanLearner(_ context.Context, fold folds.Fold, labels [][]float64) ([][]float64, error) {
	return lists.Map(labels, func(y []float64) []float64 {
		return slices.Repeat([]float64{stat.Mean(lists.Take(y, fold.Train), nil)}, len(fold.Test))
	}), nil
}

func neighbourLearner(points []orb.Point) learner {
	return func(_ context.Context, fold folds.Fold, labels [][]float64) ([][]float64, error) {
		index := spatial.IndexPoints(lists.Take(points, fold.Train))
		predicted := lists.Map(labels, func([]float64) []float64 { return make([]float64, len(fold.Test)) })
		for i, unit := range fold.Test {
			nearest := index.Nearest(points[unit], neighbourCount, nil)
			for l, y := range labels {
				var sum, weights float64
				for _, near := range nearest {
					weight := 1 / max(near.Km, 1e-12) // labels at the very spot outweigh all others
					sum, weights = sum+weight*y[fold.Train[near.Index]], weights+weight
				}
				predicted[l][i] = sum / weights
			}
		}
		return predicted, nil
	}
}
