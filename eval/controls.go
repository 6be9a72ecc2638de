package eval

import (
	"context"
	"fmt"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/raw"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

// controls returns the rows that need no embedding.
func (st *study) controls(ctx context.Context) ([]contender, error) {
	once := []matrix.Dense{{}}
	rows := []contender{{MeanControl, true, once, meanLearner}}
	if st.points != nil {
		rows = append(rows, contender{NeighboursControl, true, once, neighbourLearner(st.points)})
	}
	if size, found := st.sizes(); found {
		rows = append(rows, contender{SizeControl, true, []matrix.Dense{size}, st.learner(LeastSquares, size)})
	}
	features, err := st.rawFeatures(ctx)
	if features.Cols > 0 {
		rows = append(rows, contender{RawControl, true, []matrix.Dense{features}, nil})
	}
	return rows, err
}

// rawFeatures leaves out what residences say when only regions are embedded and labelled.
func (st *study) rawFeatures(ctx context.Context) (matrix.Dense, error) {
	level, residences := st.origin.Level, st.finest != datasets.Region
	all, err := store.Memo(ctx, store.NewKey("raw", st.city.Unlabelled(), level, residences), func() (matrix.Dense, error) {
		return interruptible(ctx, func() (matrix.Dense, error) { return raw.Features(st.city, level, residences), nil })
	})
	if err != nil || all.Cols == 0 {
		return matrix.Dense{}, err
	}
	return takeRows(all, st.units), nil
}

// sizes counts what each district holds, which is all that a summed label may reflect.
func (st *study) sizes() (matrix.Dense, bool) {
	if st.origin.Level != datasets.District || st.points == nil {
		return matrix.Dense{}, false
	}
	level := st.finest
	if level == datasets.District {
		level = datasets.Circle
	}
	_, points := st.city.Centres(level)
	sizes := matrix.NewDense(len(st.centres), 1)
	for _, district := range st.city.Locate(datasets.District, points) {
		if district >= 0 {
			sizes.Values[district]++
		}
	}
	return sizes.Take(st.units), points != nil
}

// untrained returns the control made of the runs' vectors from before training, if all have them.
func (st *study) untrained(name string, runs []*embedding.Embedding) ([]contender, error) {
	row := contender{name: name, control: true}
	for _, run := range runs {
		variant := run.Variants[embedding.Untrained]
		if variant == nil {
			return nil, nil
		}
		if !slices.Equal(slices.Sorted(slices.Values(variant.IDs)), slices.Sorted(slices.Values(run.IDs))) {
			st.origin.note("The untrained vectors are left out: their ids are not those of the trained ones.")
			return nil, nil
		}
		x, err := placeVectors(st.city, &embedding.Embedding{IDs: variant.IDs, Level: run.Level, Dense: variant.Dense})
		if err == nil {
			x.Dense, err = st.align(x)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		row.seeds = append(row.seeds, x.Dense)
	}
	return []contender{row}, nil
}
