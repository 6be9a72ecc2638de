package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/regress"
	"github.com/cityvec/cityvec/internal/stats"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

const (
	mostBlocks     = 10
	backgroundSize = 50 // units that a forest averages over
)

// Shapley divides a probe's predictions among the vectors' Blocks, such as text, photos and POIs.
// The values are exact: a coalition of blocks is worth the mean prediction over background units
// whose columns in those blocks are replaced by the explained unit's.
//
// The probe is [TunedRidge] unless [Using] names another, and is fitted on all labelled units. They
// are also the background, or 50 of them for a forest. A random [Sample] of units is explained.
func Shapley(ctx context.Context, vectors *embedding.Embedding, city *datasets.City, opts ...Option) (*Attribution, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	if len(s.models) > 1 || slices.Contains(s.models, Kriging) {
		return nil, errors.New("the Shapley values explain one model, which must use vectors alone: not kriging")
	}
	return store.Memo(ctx, store.NewKey("shapley", vectors, city, s), func() (*Attribution, error) {
		st, x, err := studyOf(vectors, city, s)
		if err != nil {
			return nil, err
		}
		if err := checkBlocks(vectors); err != nil {
			return nil, err
		}
		return interruptible(ctx, func() (*Attribution, error) { return st.attribute(ctx, x, vectors.Blocks) })
	})
}

func checkBlocks(vectors *embedding.Embedding) error {
	if count := len(vectors.Blocks); count < 2 || count > mostBlocks {
		return fmt.Errorf("the vectors have %d Blocks of columns, and Shapley values need 2 to %d: use vectors that keep modalities apart, as CureGraph's do", count, mostBlocks)
	}
	blocks := slices.SortedFunc(slices.Values(vectors.Blocks), func(a, b embedding.Block) int { return a.From - b.From })
	next := 0
	for _, block := range blocks {
		if block.From != next || block.To <= next {
			return fmt.Errorf("the block %q is columns %d to %d: blocks must follow one another from column 0", block.Name, block.From, block.To)
		}
		next = block.To
	}
	if next != vectors.Cols {
		return fmt.Errorf("the blocks cover %d columns and the vectors have %d: each column must be in one block", next, vectors.Cols)
	}
	return nil
}

func (st *study) attribute(ctx context.Context, x matrix.Dense, blocks []embedding.Block) (*Attribution, error) {
	random := stats.NewRandom(st.seed)
	units := slices.Sorted(slices.Values(random.Permutation(x.Rows)[:min(st.sample, x.Rows)]))
	a := &Attribution{Origin: st.origin, Model: slices.Concat(st.models, []Model{TunedRidge})[0], IDs: lists.Take(st.ids, units)}
	for _, block := range blocks {
		a.Blocks = append(a.Blocks, block.Name)
		a.Features = append(a.Features, lists.Map(units, func(unit int) float64 {
			return stat.Mean(lists.Map(x.Row(unit)[block.From:block.To], func(v float32) float64 { return float64(v) }), nil)
		}))
	}
	data, count := regress.NewData(x), newCounter("Shapley values", "targets", len(st.targets))
	for _, t := range st.targets {
		if t.isClass() {
			a.note("%q is left out: it holds classes.", t.Name)
			count.add(ctx, 1)
			continue
		}
		predict, err := st.fit(ctx, a.Model, data, t.labelled, t.encode())
		if err != nil {
			return nil, err
		}
		game := game{func(x *mat.Dense) []float64 { return predict(x)[0] }, blocks, background(data, t.labelled, a.Model, random)}
		c := Contributions{Target: t.Target}
		c.Base, c.Values = game.play(ctx, data.Rows(units))
		for b, values := range c.Values {
			r, _ := stats.Pearson(values, a.Features[b])
			c.MeanAbs, c.Correlation = append(c.MeanAbs, stat.Mean(lists.Map(values, math.Abs), nil)), append(c.Correlation, r)
		}
		a.Targets = append(a.Targets, c)
		count.add(ctx, 1)
	}
	if len(a.Targets) == 0 {
		return nil, errors.New("all the labels are classes, and Shapley values explain numbers")
	}
	return a, nil
}

// background needs only the units' mean for a linear model, whose mean prediction is its prediction for the mean.
func background(data *regress.Data, units []int, model Model, random stats.Random) *mat.Dense {
	if model == Forest {
		return data.Rows(lists.Take(units, random.Permutation(len(units))[:min(backgroundSize, len(units))]))
	}
	mean := data.Mean(units)
	return mat.NewDense(1, len(mean), mean)
}

type game struct {
	predict    func(*mat.Dense) []float64
	blocks     []embedding.Block
	background *mat.Dense
}

// play returns the worth of the empty coalition, and the rows' values by block, then row.
func (g game) play(ctx context.Context, x *mat.Dense) (base float64, values [][]float64) {
	rows := x.RawMatrix().Rows
	values = lists.Map(g.blocks, func(embedding.Block) []float64 { return make([]float64, rows) })
	parallel.For(rows, func(i int) {
		if ctx.Err() == nil {
			for b, value := range stats.Shapley(g.worth(x.RawRowView(i))) {
				values[b][i] = value
			}
		}
	})
	return stat.Mean(g.predict(g.background), nil), values
}

func (g game) worth(row []float64) []float64 {
	size, coalitions := g.background.RawMatrix().Rows, 1<<len(g.blocks)
	mixed := mat.NewDense(coalitions*size, len(row), slices.Repeat(g.background.RawMatrix().Data, coalitions))
	for i := range coalitions * size {
		for b, block := range g.blocks {
			if (i/size)>>b&1 == 1 {
				copy(mixed.RawRowView(i)[block.From:block.To], row[block.From:])
			}
		}
	}
	return lists.Map(slices.Collect(slices.Chunk(g.predict(mixed), size)), func(part []float64) float64 { return stat.Mean(part, nil) })
}
