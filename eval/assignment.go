package eval

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/matrix"
)

// Folds returns the fold in which a protocol holds out each unit of a level, as a class column to
// map or save. These are the folds on which [Probe] scores the first target, given a vector for
// every unit; [Targets], [Labels] and [Seed] apply. Of Paper's 20 splits, it gives the first.
func Folds(ctx context.Context, city *datasets.City, level datasets.Level, protocol Protocol, opts ...Option) (datasets.Table, error) {
	s, err := newSettings(append(slices.Clone(opts), Under(protocol)))
	if err != nil {
		return datasets.Table{}, err
	}
	if city, err = city.Tidy(); err != nil {
		return datasets.Table{}, err
	}
	ids, _ := city.Centres(level)
	if len(ids) == 0 {
		return datasets.Table{}, fmt.Errorf("%s has no %ss", city.Name, level)
	}
	st, _, err := studyOf(&embedding.Embedding{IDs: ids, Level: level, Dense: matrix.NewDense(len(ids), 1)}, city, s)
	if err != nil {
		return datasets.Table{}, err
	}
	p, err := st.plan(ctx, protocol)
	if err != nil {
		return datasets.Table{}, err
	}
	column := datasets.Column{Name: string(protocol) + " protocol", Values: slices.Repeat([]float64{math.NaN()}, len(st.ids))}
	add := func(class string, units []int) {
		for _, unit := range units {
			column.Values[unit] = float64(len(column.Classes))
		}
		column.Classes = append(column.Classes, class)
	}
	if cut := p.groups[0].folds; p.averaged {
		add("fitted on", cut[0].Train)
		add("held out", cut[0].Test)
	} else {
		for k, fold := range cut {
			add(fmt.Sprint("fold ", k+1), fold.Test)
		}
	}
	return datasets.Table{IDs: st.ids, Columns: []datasets.Column{column}}, nil
}
