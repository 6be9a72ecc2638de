package eval

import (
	"cmp"
	"context"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

// Probe scores how well vectors predict a city's labels on held-out units, beside controls on the
// same folds. By default it uses random folds, which reward knowing where a unit is, and spatial
// blocks, which do not.
//
// Regions are scored on the city's Targets and circles on its ResidenceValues, unless [Labels] gives
// others. When vectors and labels are of different levels, the finer are averaged into the coarser.
func Probe(ctx context.Context, vectors *embedding.Embedding, city *datasets.City, opts ...Option) (*Scores, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	return probe(ctx, vectors, city, s)
}

func probe(ctx context.Context, vectors *embedding.Embedding, city *datasets.City, s settings) (*Scores, error) {
	return store.Memo(ctx, store.NewKey("probe", vectors, city, s), func() (*Scores, error) {
		st, x, err := studyOf(vectors, city, s)
		if err != nil {
			return nil, err
		}
		plans, err := st.plans(ctx)
		if err != nil {
			return nil, err
		}
		rows := []contender{{name: rowName(vectors), seeds: []matrix.Dense{x}}}
		if !s.noControls {
			controls, err := st.controls(ctx)
			if err != nil {
				return nil, err
			}
			untrained, err := st.untrained(UntrainedControl, []*embedding.Embedding{vectors})
			if err != nil {
				return nil, err
			}
			rows = slices.Concat(rows, controls, untrained)
		}
		return st.score(ctx, plans, rows, "")
	})
}

var controlNames = []string{MeanControl, NeighboursControl, RawControl, UntrainedControl, SizeControl}

func rowName(vectors *embedding.Embedding) string {
	if slices.Contains(controlNames, vectors.Provenance.Method) {
		return vectors.Provenance.Method + " vectors"
	}
	return cmp.Or(vectors.Provenance.Method, "vectors")
}
