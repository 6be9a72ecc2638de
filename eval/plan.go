package eval

import (
	"context"
	"fmt"
	"slices"

	"github.com/cityvec/cityvec/internal/folds"
	"github.com/cityvec/cityvec/internal/lists"
)

const (
	foldCount  = 5
	blockCount = 25
	splitCount = 20
	testShare  = 0.15
)

// plan is a protocol laid out on a study: which units are held out when, and what is fitted.
type plan struct {
	protocol Protocol
	model    Model
	splits   string // how the folds are made, in words
	averaged bool   // the score is the mean over folds, not that of their pooled predictions
	clip     bool
	groups   []group
	blocks   []int // by unit, under Blocks
}

// group holds targets that have the same labelled units, and so share their folds and decompositions.
type group struct {
	targets []int
	folds   []folds.Fold
}

// plans returns a plan for each protocol and model that the settings ask for.
func (st *study) plans(ctx context.Context) ([]plan, error) {
	protocols := st.protocols
	if len(protocols) == 0 {
		if protocols = []Protocol{Ridge, Blocks}; st.points == nil {
			protocols = protocols[:1]
			st.origin.note("Without geometry, there are no spatial blocks and no neighbouring labels.")
		}
	}
	var plans []plan
	for _, protocol := range protocols {
		p, err := st.plan(ctx, protocol)
		if err != nil {
			return nil, err
		}
		if len(st.models) == 0 {
			plans = append(plans, p)
		}
		for _, p.model = range st.models {
			plans = append(plans, p)
		}
	}
	if st.points == nil && slices.Contains(st.models, Kriging) {
		return nil, fmt.Errorf("kriging needs to know where each %s is, and %s has no geometry: use ridge", st.origin.Level, st.city.Name)
	}
	return plans, nil
}

func (st *study) plan(ctx context.Context, protocol Protocol) (p plan, err error) {
	p = plan{protocol: protocol, model: TunedRidge, splits: "5 random folds, pooled"}
	split := func(t target) ([]folds.Fold, error) { return folds.Shuffled(t.labelled, foldCount, st.seed), nil }
	switch protocol {
	case Paper:
		p.model, p.averaged, p.splits = LeastSquares, true, "mean of 20 random 85/15 splits"
		split = func(t target) ([]folds.Fold, error) {
			return folds.Splits(t.labelled, splitCount, testShare, st.seed), nil
		}
	case CureGraph:
		p.model, p.clip, p.splits = PlainRidge, true, "5 random folds, clipped at 0, pooled"
	case Blocks:
		if p.blocks, err = st.mapBlocks(ctx); err != nil {
			return p, err
		}
		p.splits = "5 folds of spatial blocks, pooled"
		split = func(t target) ([]folds.Fold, error) { return st.blockFolds(ctx, t, p.blocks) }
	case Transferred:
		p.splits = fmt.Sprintf("fitted in %s, scored in %s", st.from, st.to)
		split = func(t target) ([]folds.Fold, error) { return []folds.Fold{st.transferFold(t.labelled)}, nil }
	case RegionBenchmark:
		p.model, p.clip, p.splits = PlainRidge, true, "the benchmark's folds, clipped at 0, pooled"
		split = st.benchmarkFolds
	}
	for i, t := range st.targets {
		cut, err := split(t)
		if err != nil {
			return p, err
		}
		p.add(i, cut)
	}
	return p, nil
}

func (p *plan) add(target int, cut []folds.Fold) {
	same := func(a, b folds.Fold) bool { return slices.Equal(a.Test, b.Test) && slices.Equal(a.Train, b.Train) }
	i := slices.IndexFunc(p.groups, func(g group) bool { return slices.EqualFunc(g.folds, cut, same) })
	if i < 0 {
		i, p.groups = len(p.groups), append(p.groups, group{folds: cut})
	}
	p.groups[i].targets = append(p.groups[i].targets, target)
}

// mapBlocks draws the blocks on the whole city, so they are the same whichever units have vectors.
func (st *study) mapBlocks(ctx context.Context) ([]int, error) {
	if st.points == nil {
		return nil, fmt.Errorf("spatial blocks need to know where each %s is, and %s has no geometry: use the protocol ridge", st.origin.Level, st.city.Name)
	}
	blocks, err := folds.Blocks(ctx, st.centres, blockCount, st.seed)
	if err != nil {
		return nil, err
	}
	return lists.Take(blocks, st.units), nil
}

// blockFolds draws new blocks over a target's own units if they crowd into one fold of the city's.
func (st *study) blockFolds(ctx context.Context, t target, blocks []int) ([]folds.Fold, error) {
	cut := folds.Grouped(t.labelled, blocks, foldCount)
	if !slices.ContainsFunc(cut, func(f folds.Fold) bool { return len(f.Test) > 2*len(f.Train) }) {
		return cut, nil
	}
	own, err := folds.Blocks(ctx, lists.Take(st.points, t.labelled), blockCount, st.seed)
	if err != nil {
		return nil, err
	}
	blocks = make([]int, len(st.units))
	for i, unit := range t.labelled {
		blocks[unit] = own[i]
	}
	if cut = folds.Grouped(t.labelled, blocks, foldCount); len(cut) < 2 {
		return nil, fmt.Errorf("all that have %q lie at one place, so they form no spatial blocks: use the protocol ridge", t.Name)
	}
	return cut, nil
}

func (p plan) fits() (count int) {
	for _, g := range p.groups {
		count += len(g.folds)
	}
	return count
}

func (p plan) description() string {
	model := map[Model]string{
		LeastSquares: "least squares on 50 components",
		Forest:       "random forest on 50 components",
		TunedRidge:   "ridge",
		PlainRidge:   "ridge with penalty 1 on unscaled vectors",
		Kriging:      "ridge with the neighbours' residuals",
	}
	return model[p.model] + "; " + p.splits
}
