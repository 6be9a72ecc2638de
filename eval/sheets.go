package eval

import (
	"context"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/stats"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

// contender is one row of every sheet.
type contender struct {
	name    string
	control bool
	seeds   []matrix.Dense // by seed: one row per unit
	learner learner        // for a control that does not take the sheet's model; seeds then only identifies its input
}

// score fills a sheet for each plan. With a reference row, it adds intervals and gains.
func (st *study) score(ctx context.Context, plans []plan, rows []contender, reference string) (*Scores, error) {
	fits := 0
	for _, p := range plans {
		for _, row := range rows {
			fits += p.fits() * len(row.seeds)
		}
	}
	count := newCounter("Scoring", "fits", fits)
	scores := &Scores{Origin: st.origin, Coverage: st.coverage, Reference: reference}
	scores.Targets = lists.Map(st.targets, func(t target) Target { return t.Target })
	if p := plans[0]; p.protocol == Transferred || p.protocol == RegionBenchmark {
		scores.countTested(p)
	}
	for _, p := range plans {
		var jackknife []int
		if reference != "" {
			jackknife = st.jackknife(p)
		}
		runs, err := st.runSheet(ctx, p, rows, jackknife, count)
		if err != nil {
			return nil, err
		}
		sheet := Sheet{Protocol: p.protocol, Model: p.model, Description: p.description()}
		for _, row := range rows {
			filled := Row{Name: row.name, Control: row.control}
			filled.Targets, filled.Mean = summariseRow(runs[row.name], nil)
			if reference != "" && row.name != reference {
				filled.Gains, filled.MeanGain = summariseRow(runs[row.name], runs[reference])
			}
			sheet.Rows = append(sheet.Rows, filled)
		}
		scores.Sheets = append(scores.Sheets, sheet)
	}
	return scores, nil
}

// countTested corrects the counts for a plan that holds out only some of the labelled units.
func (s *Scores) countTested(p plan) {
	tested := map[int]bool{}
	for _, g := range p.groups {
		count := 0
		for _, fold := range g.folds {
			count += len(fold.Test)
			for _, unit := range fold.Test {
				tested[unit] = true
			}
		}
		for _, t := range g.targets {
			s.Targets[t].Scored = count
		}
	}
	if rest := s.Coverage.Scored - len(tested); rest > 0 {
		s.note("%d further %ss have labels, but this protocol does not score them.", rest, s.Level)
	}
	s.Coverage.Scored = len(tested)
}

// jackknife groups the units: by block where blocks are what is held out, else at random.
func (st *study) jackknife(p plan) []int {
	if p.blocks != nil {
		return p.blocks
	}
	return lists.Map(stats.NewRandom(st.seed+1).Permutation(len(st.units)), func(rank int) int { return rank % blockCount })
}

// runSheet returns figures by row, seed and target. Each run is stored by itself, so that a
// comparison with one more method scores only that one.
func (st *study) runSheet(ctx context.Context, p plan, rows []contender, jackknife []int, count *counter) (map[string][][]figures, error) {
	shared, runs := store.Digest(p, st.targets, st.points, st.seed, jackknife), map[string][][]figures{}
	for _, row := range rows {
		for _, x := range row.seeds {
			kind, stored := "", p.fits()
			if row.learner != nil {
				kind = row.name
			}
			run, err := store.Memo(ctx, store.NewKey("run", shared, kind, x), func() ([]figures, error) {
				learn := row.learner
				if stored = 0; learn == nil {
					learn = st.learner(p.model, x)
				}
				results, err := st.validate(ctx, p, learn, count)
				if err != nil {
					return nil, err
				}
				return st.scoreAll(p, results, jackknife), nil
			})
			if err != nil {
				return nil, err
			}
			if stored > 0 {
				count.add(ctx, stored)
			}
			runs[row.name] = append(runs[row.name], run)
		}
	}
	return runs, nil
}

// summariseRow takes figures by seed, then target.
func summariseRow(runs, reference [][]figures) (targets []Score, mean Score) {
	by := func(pick func([]figures) figures) Score {
		if reference == nil {
			return summarise(lists.Map(runs, pick), nil)
		}
		return summarise(lists.Map(runs, pick), lists.Map(reference, pick))
	}
	for t := range runs[0] {
		targets = append(targets, by(func(run []figures) figures { return run[t] }))
	}
	return targets, by(overTargets)
}
