package plotting

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
)

// ScoreBars draws scores as bars, methods in blue and controls in grey, with a panel for each
// target under each protocol. [MeanOnly] leaves one panel a protocol. See also [ScoreTable]'s options.
func ScoreBars(scores *eval.Scores, options ...Option) (*Figure, error) {
	b, err := newScoreboard(scores, options)
	if err != nil {
		return nil, err
	}
	if b.meanOnly && len(b.measures) > 1 {
		means := slices.DeleteFunc(slices.Clone(b.measures), func(m measure) bool { return !m.mean })
		if b.measures = means; len(means) == 0 {
			return nil, fmt.Errorf("%s has no mean over these targets: leave out MeanOnly", b.what)
		}
		b.measures = lists.Map(means, func(m measure) measure { m.heading = ""; return m }) // the axes name them
		if !b.titled {
			b.title = b.heading(scores, joined(lists.Map(means, func(m measure) string { return "mean " + string(m.metric) })...))
		}
	}
	if panels := len(b.sheets) * len(b.measures); panels > 4*mostPanels {
		return nil, fmt.Errorf("%d panels are too many for one figure: narrow them with Under, Only or MeanOnly", panels)
	}
	var figures []*Figure
	for _, sheet := range b.sheets {
		for _, m := range b.measures {
			panel := b.panel(sheet, m)
			panel.title = joined(panel.title, b.tellApart(sheet))
			figures = append(figures, panel)
		}
		b.notes = append(b.notes, fmt.Sprintf("Protocol %s: %s.", sheet.Protocol, sheet.Description))
	}
	if len(figures) == 1 && !b.titled {
		b.title = joined(b.title, figures[0].title)
	}
	if slices.ContainsFunc(b.rows(b.sheets[0]), func(row eval.Row) bool { return row.Control }) {
		b.notes = append(b.notes, "Grey bars are controls.")
	}
	b.notes = append(b.notes, whiskerNote(b.measures[0].of(b.rows(b.sheets[0])[0]), scores.Seeds))
	return b.panels(figures)
}

// tellApart names what sets a sheet apart from the others shown.
func (b scoreboard) tellApart(sheet eval.Sheet) string {
	var traits []string
	if slices.ContainsFunc(b.sheets, func(other eval.Sheet) bool { return other.Protocol != sheet.Protocol }) {
		traits = append(traits, string(sheet.Protocol)+" protocol")
	}
	if slices.ContainsFunc(b.sheets, func(other eval.Sheet) bool { return other.Protocol == sheet.Protocol && other.Model != sheet.Model }) {
		traits = append(traits, string(sheet.Model))
	}
	return joined(traits...)
}

// MeanOnly makes [ScoreBars] draw only the mean over targets.
func MeanOnly() Option { return func(s *settings) { s.meanOnly = true } }

func whiskerNote(e eval.Estimate, seeds int) string {
	switch {
	case e.Low < e.High:
		return intervalNote("Whiskers", seeds)
	case e.SD > 0:
		return "Whiskers: one standard deviation."
	}
	return ""
}

func whiskers(e eval.Estimate) (low, high float64) {
	switch {
	case e.Low < e.High:
		return e.Low, e.High
	case e.SD > 0:
		return e.Value - e.SD, e.Value + e.SD
	}
	return e.Value, e.Value
}

// scale is shared by all panels of a metric that has no unit. One very bad score would flatten the
// others, so the axis stops at −1; the score's label still tells its value.
func (b scoreboard) scale(m measure) axis {
	ends := []float64{0}
	for _, sheet := range b.sheets {
		for _, other := range b.measures {
			if other.metric != m.metric || isError(m.metric) && other.heading != m.heading {
				continue
			}
			for _, row := range b.rows(sheet) {
				low, high := whiskers(other.of(row))
				ends = append(ends, low, high)
			}
		}
	}
	if !isError(m.metric) {
		ends = lists.Map(ends, func(v float64) float64 { return math.Max(v, -1) })
	}
	return spanning(string(m.metric), false, ends).fromZero(ends)
}

func (b scoreboard) panel(sheet eval.Sheet, m measure) *Figure {
	rows := b.rows(sheet)
	cells := b.cells(m, rows)
	texts := lists.Map(cells, func(c Cell) string { main, _ := c.parts(); return main })
	c := chart{x: b.scale(m), y: naming(lists.Map(rows, func(r eval.Row) string { return r.Name })).downwards(), right: smallText.Widest(texts...)}
	if b.gains {
		c.x.label = "gain in " + c.x.label
	}
	c.marks = func(f frame) {
		for i, row := range rows {
			e, y := m.of(row), float64(i)
			if finite(e.Value) {
				f.Rect(barColour(row), noPen, f.between(0, y-0.34, e.Value, y+0.34))
			}
			if low, high := whiskers(e); high > f.x.low {
				f.errorBar(low, high, y)
			}
			style := smallText.Right()
			style.Bold = cells[i].Bold
			f.Text(style, orb.Point{f.box.Right + 6 + c.right, f.at(0, y)[1]}, texts[i])
		}
		f.Line(axisPen, f.at(0, f.y.low), f.at(0, f.y.high))
	}
	return &Figure{title: m.heading, width: 300, height: 36 + 15*float64(len(rows)), rigid: true, body: c.draw}
}

func barColour(row eval.Row) color.NRGBA {
	if row.Control {
		return noValue
	}
	return mix(blue, white, 0.2)
}
