package plotting

import (
	"fmt"
	"math"
	"slices"

	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
)

func (s settings) predicted(predictions *eval.Predictions) ([]eval.Prediction, []eval.Target, error) {
	if predictions == nil {
		return nil, nil, errNoResult("predictions", "eval.Predict")
	}
	picked, err := pick(predictions.Targets, func(p eval.Prediction) string { return p.Name }, s.only, "target")
	return picked, lists.Map(picked, func(p eval.Prediction) eval.Target { return p.Target }), err
}

// Predicted draws out-of-fold predictions against observed values, with a panel for each target,
// or for those named by [Only]. A class label gets a table of counts.
func Predicted(predictions *eval.Predictions, options ...Option) (*Figure, error) {
	picked, targets, err := settings{}.with(options).predicted(predictions)
	if err != nil {
		return nil, err
	}
	s := from(predictions.Origin, targets...).with(options)
	s.notes = append(s.notes, fmt.Sprintf("Out-of-fold predictions, %s protocol (%s).", predictions.Protocol, predictions.Description))
	var figures []*Figure
	for _, p := range picked {
		panel := settings{xLabel: "observed", yLabel: "predicted", logX: s.logX, logY: s.logY}
		draw, metric := panel.agreement, eval.R2
		if p.Classes != nil {
			draw, metric = panel.confusion, eval.Accuracy
		}
		c, err := draw(p)
		if err != nil {
			return nil, fmt.Errorf("target %q: %w", p.Name, err)
		}
		title := fmt.Sprintf("%s: %s %s", p.Name, metric, Number(p.Score.Value(metric), 2))
		figures = append(figures, &Figure{title: title, notes: panel.notes, width: 230, height: 210, body: c.draw})
	}
	return s.panels(figures)
}

func (s *settings) agreement(p eval.Prediction) (chart, error) {
	rows := chart{}.drawable(p.Observed, p.Predicted)
	observed, predicted := take(p.Observed, rows, 0), take(p.Predicted, rows, 0)
	c, err := s.scatter(observed, predicted)
	if err != nil || s.logX != s.logY {
		return c, err
	}
	c.x, c.y = spanning(s.xLabel, s.logX, observed, predicted), spanning(s.yLabel, s.logY, observed, predicted)
	return c.over(func(f frame) { f.Line(guidePen, f.at(f.x.low, f.y.low), f.at(f.x.high, f.y.high)) }), nil
}

func (s *settings) confusion(p eval.Prediction) (chart, error) {
	counts := lists.Map(p.Classes, func(string) []float64 { return make([]float64, len(p.Classes)) })
	for _, i := range (chart{}).drawable(p.Observed, p.Predicted) {
		counts[int(p.Predicted[i])][int(p.Observed[i])]++
	}
	return s.heatmap(counts, p.Classes, p.Classes)
}

func predictionTable(predictions *eval.Predictions) (*Table, error) {
	picked, targets, err := settings{}.predicted(predictions)
	if err != nil {
		return nil, err
	}
	t := Table{Corner: "target", Provenance: provenanceOf(predictions.Origin), Columns: []string{
		string(eval.R2), string(eval.MAE), string(eval.Accuracy), fmt.Sprintf("inside %.0f%% interval", 100*predictions.Confidence),
		"Moran's I of residuals", "p of I", "labelled", "unlabelled",
	}}
	for _, p := range picked {
		mae := p.Score.Value(eval.MAE)
		t.Rows = append(t.Rows, Row{Label: p.Name, Cells: []Cell{
			Number(p.Score.Value(eval.R2), 3), Number(mae, digitsFor(mae)), Number(p.Score.Value(eval.Accuracy), 3), Number(p.Covered, 3),
			Number(p.Moran.I, 3), Number(p.Moran.P, 3), whole(p.Scored), whole(len(p.Predicted) - p.Scored),
		}})
	}
	return from(predictions.Origin, targets...).
		headed("%s: out-of-fold predictions, %s protocol (%s)", predictions.City, predictions.Protocol, predictions.Description).
		table(t.withoutEmptyColumns()), nil
}

func breakdownTable(b *eval.Breakdown) (*Table, error) {
	if b == nil {
		return nil, errNoResult("errors", "Predictions.ErrorsBy")
	}
	t := Table{Corner: b.By, Columns: []string{string(b.Level) + "s", "bias", "MAE", "RMSE", "inside interval", "accuracy"}, Provenance: provenanceOf(b.Origin)}
	for k, target := range b.Targets {
		digits := digitsFor(lists.Map(b.Errors[k], func(e eval.GroupError) float64 { return e.RMSE })...)
		for g, e := range b.Errors[k] {
			t.Rows = append(t.Rows, Row{target.Name, b.Groups[g], []Cell{
				whole(e.Units), Number(e.Bias, digits), Number(e.MAE, digits), Number(e.RMSE, digits), Number(e.Covered, 3), Number(e.Accuracy, 3),
			}})
		}
	}
	s := from(b.Origin, b.Targets...).headed("%s: out-of-fold errors by %s", b.City, b.By)
	s.notes = append(s.notes, "Bias is the mean of predicted less observed.")
	return s.table(t.withoutEmptyColumns()), nil
}

func (t Table) withoutEmptyColumns() Table {
	var kept []int
	for c := range t.Columns {
		if slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Cells[c].Text != "" || !math.IsNaN(r.Cells[c].Value()) }) {
			kept = append(kept, c)
		}
	}
	t.Columns = take(t.Columns, kept, "")
	t.Rows = lists.Map(t.Rows, func(r Row) Row { return Row{r.Group, r.Label, take(r.Cells, kept, Cell{})} })
	return t
}

// Correlation draws two columns against each other, with their least-squares line, r and p.
func Correlation(c *eval.Correlation, options ...Option) (*Figure, error) {
	if c == nil {
		return nil, errNoResult("correlations", "eval.Correlate")
	}
	p := "p = " + decimal(c.P, 3)
	if c.P < 0.001 {
		p = "p < 0.001"
	}
	simulated := lists.Map(c.Simulated, func(name string) eval.Target { return eval.Target{Name: name, Simulated: true} })
	s := from(c.Origin, simulated...).
		headed("r = %s, %s, n = %s", Number(c.R, 2), p, whole(len(c.X)))
	s.xLabel, s.yLabel, s.trend = c.XName, c.YName, true
	s = s.with(options)
	drawn, err := s.scatter(c.X, c.Y)
	if err != nil {
		return nil, err
	}
	return s.figure(chartWidth, 240, drawn.draw)
}
