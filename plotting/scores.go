package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
)

// Metrics picks what a table or figure of scores shows. The default is R², and accuracy for classes.
func Metrics(metrics ...eval.Metric) Option { return func(s *settings) { s.metrics = metrics } }

// Under picks the scores of one protocol.
func Under(protocol eval.Protocol) Option { return func(s *settings) { s.protocol = protocol } }

// Gains shows each row of a comparison less its reference row, paired on the same folds.
func Gains() Option { return func(s *settings) { s.gains = true } }

// measure is a column of scores: one metric of one target, or its mean over several.
type measure struct {
	heading string
	metric  eval.Metric
	mean    bool
	of      func(eval.Row) eval.Estimate
}

// scoreboard is the part of some scores that a caller asked for.
type scoreboard struct {
	settings
	sheets   []eval.Sheet
	measures []measure
	what     string // the metrics, for a title or an axis
}

var noEstimate = eval.Estimate{Value: math.NaN()}

func newScoreboard(scores *eval.Scores, options []Option) (scoreboard, error) {
	if scores == nil || len(scores.Sheets) == 0 {
		return scoreboard{}, errNoResult("scores", "eval.Probe")
	}
	asked := settings{}.with(options)
	targets, err := pick(scores.Targets, func(t eval.Target) string { return t.Name }, asked.only, "target")
	if err != nil {
		return scoreboard{}, err
	}
	b := scoreboard{settings: asked, sheets: slices.Clone(scores.Sheets)}
	if b.protocol != "" {
		if b.sheets = slices.DeleteFunc(b.sheets, func(s eval.Sheet) bool { return s.Protocol != b.protocol }); len(b.sheets) == 0 {
			return scoreboard{}, fmt.Errorf("these scores have no protocol %q: ask eval for it first", b.protocol)
		}
	}
	if b.gains && !hasGains(scores) {
		return scoreboard{}, errors.New("only eval.Compare and eval.Ablate measure gains, and they need two rows or more")
	}
	if b.addMeasures(scores, targets); b.measures == nil {
		return scoreboard{}, fmt.Errorf("no target has the metric %v", b.metrics)
	}
	b.settings = from(scores.Origin, targets...).headed("%s", b.heading(scores, b.what)).with(options)
	return b, nil
}

func (b scoreboard) heading(scores *eval.Scores, metrics string) string {
	if b.gains {
		return fmt.Sprintf("%s: gain in %s over %q", scores.City, metrics, scores.Reference)
	}
	return scores.City + ": " + metrics
}

func hasGains(scores *eval.Scores) bool {
	return slices.ContainsFunc(scores.Sheets[0].Rows, func(row eval.Row) bool { return row.Gains != nil })
}

func (b *scoreboard) addMeasures(scores *eval.Scores, targets []eval.Target) {
	metrics := b.metrics
	if metrics == nil {
		metrics = []eval.Metric{eval.R2, eval.Accuracy}
	}
	gains := b.gains
	var used []string
	for _, target := range targets {
		at := slices.IndexFunc(scores.Targets, func(t eval.Target) bool { return t.Name == target.Name })
		for _, metric := range metrics {
			if (target.Classes != nil) != (metric == eval.Accuracy || metric == eval.MacroF1) {
				continue
			}
			used = append(used, string(metric))
			b.measures = append(b.measures, measure{target.Name, metric, false, func(row eval.Row) eval.Estimate {
				byTarget := row.Targets
				if gains {
					byTarget = row.Gains
				}
				if at >= len(byTarget) {
					return noEstimate
				}
				return estimateOf(byTarget[at], metric)
			}})
		}
	}
	for _, metric := range metrics {
		b.addMean(metric, len(targets) == len(scores.Targets))
	}
	used = distinct(used)
	for i, m := range b.measures {
		if len(used) > 1 && (b.metrics != nil || m.metric != eval.R2 || m.mean) {
			b.measures[i].heading += " (" + string(m.metric) + ")"
		}
	}
	b.what = strings.Join(used, ", ")
}

// addMean adds the mean over the targets shown. Its uncertainty is known only for the mean of all.
func (b *scoreboard) addMean(metric eval.Metric, ofAll bool) {
	parts := slices.DeleteFunc(slices.Clone(b.measures), func(m measure) bool { return m.metric != metric })
	if len(parts) < 2 || isError(metric) {
		return
	}
	gains := b.gains
	b.measures = append(b.measures, measure{"mean", metric, true, func(row eval.Row) eval.Estimate {
		switch {
		case !ofAll:
			return eval.Estimate{Value: floats.Sum(lists.Map(parts, func(m measure) float64 { return m.of(row).Value })) / float64(len(parts))}
		case gains:
			return estimateOf(row.MeanGain, metric)
		}
		return estimateOf(row.Mean, metric)
	}})
}

func estimateOf(score eval.Score, metric eval.Metric) eval.Estimate {
	if estimate, found := score[metric]; found {
		return estimate
	}
	return noEstimate
}

// isError reports whether a metric is in the target's units, with less being better.
func isError(metric eval.Metric) bool { return metric == eval.MAE || metric == eval.RMSE }

// rows leaves out the reference when gains are shown, since it has none.
func (b scoreboard) rows(sheet eval.Sheet) []eval.Row {
	return slices.DeleteFunc(slices.Clone(sheet.Rows), func(row eval.Row) bool { return b.gains && row.Gains == nil })
}

func caption(sheet eval.Sheet) string {
	return fmt.Sprintf("%s protocol (%s)", sheet.Protocol, sheet.Description)
}

// ScoreTable lays out scores with a row for each method, the controls under them, and a column for
// each target. See [Metrics], [Under], [Only] and [Gains].
func ScoreTable(scores *eval.Scores, options ...Option) (*Table, error) {
	b, err := newScoreboard(scores, options)
	if err != nil {
		return nil, err
	}
	t := Table{Corner: cmp.Or(scores.Varied, "method"), Columns: lists.Map(b.measures, func(m measure) string { return m.heading }), Provenance: provenanceOf(scores.Origin)}
	for _, sheet := range b.sheets {
		rows := b.rows(sheet)
		columns := lists.Map(b.measures, func(m measure) []Cell { return b.cells(m, rows) })
		for i, row := range rows {
			group := caption(sheet)
			if row.Control {
				group = joined("controls", b.tellApart(sheet))
			}
			t.Rows = append(t.Rows, Row{group, row.Name, lists.Map(columns, func(cells []Cell) Cell { return cells[i] })})
		}
	}
	b.notes = append(b.notes, strings.Join(distinct([]string{coverageNote(scores.Coverage, scores.Origin), b.boldNote(), uncertaintyNote(t.Rows, scores.Seeds)}), " "))
	return b.table(t), nil
}

func (b scoreboard) cells(m measure, rows []eval.Row) []Cell {
	estimates := lists.Map(rows, m.of)
	values := sorted(lists.Map(estimates, func(e eval.Estimate) float64 { return e.Value }))
	digits, best := 3, math.NaN()
	if len(values) > 1 {
		best = values[len(values)-1]
	}
	if isError(m.metric) && len(values) > 0 {
		digits, best = digitsFor(values...), values[0]
	}
	return lists.Map(estimates, func(e eval.Estimate) Cell {
		cell := Number(e.Value, digits).PlusMinus(e.SD).Between(e.Low, e.High)
		if cell.Bold = e.Value == best; b.gains {
			cell.Bold = e.Low > 0 || e.High < 0
		}
		return cell
	})
}

func (b scoreboard) boldNote() string {
	if b.gains {
		return "Bold: the interval excludes zero."
	}
	return "Bold: best under its protocol."
}

func uncertaintyNote(rows []Row, seeds int) string {
	cells := slices.Concat(lists.Map(rows, func(r Row) []Cell { return r.Cells })...)
	switch {
	case slices.ContainsFunc(cells, func(c Cell) bool { return c.low < c.high }):
		return intervalNote("Brackets", seeds)
	case slices.ContainsFunc(cells, func(c Cell) bool { return c.spread > 0 }):
		return "± is the standard deviation."
	}
	return ""
}

func intervalNote(marks string, seeds int) string {
	return fmt.Sprintf("%s: 95%% confidence intervals, with %s.", marks, count(max(1, seeds), "training seed"))
}
