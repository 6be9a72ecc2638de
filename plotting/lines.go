package plotting

import (
	"errors"
	"fmt"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/paint"
)

// Series is a named run of values: one line, or one colour of bars.
type Series struct {
	Name   string
	Values []float64
	Spread []float64 // optional: half the length of each value's error bar
}

func (s Series) spread(i int) float64 {
	if s.Spread == nil || !(s.Spread[i] > 0 && finite(s.Spread[i])) {
		return 0
	}
	return s.Spread[i]
}

// reach checks that each series has n values, and returns the ends of all their error bars.
func reach(series []Series, n int, what string) ([]float64, error) {
	if n == 0 || len(series) == 0 {
		return nil, errors.New("there are no values to draw")
	}
	var ends []float64
	for _, s := range series {
		if len(s.Values) != n {
			return nil, fmt.Errorf("series %q has %s for %s", s.Name, count(len(s.Values), "value"), count(n, what))
		}
		if s.Spread != nil && len(s.Spread) != n {
			return nil, fmt.Errorf("series %q has %s for %s", s.Name, count(len(s.Spread), "spread"), count(n, "value"))
		}
		for i, v := range s.Values {
			ends = append(ends, v-s.spread(i), v, v+s.spread(i))
		}
	}
	return ends, nil
}

// Lines draws each series against x. A missing value leaves a gap.
func Lines(x []float64, series []Series, options ...Option) (*Figure, error) {
	s := settings{}.with(options)
	c, err := s.lines(x, series)
	if err != nil {
		return nil, err
	}
	return s.figure(chartWidth, chartHeight, c.draw)
}

func (s *settings) lines(x []float64, series []Series) (chart, error) {
	ends, err := reach(series, len(x), "position")
	if err != nil {
		return chart{}, err
	}
	c := chart{x: spanning(s.xLabel, s.logX, x), y: spanning(s.yLabel, s.logY, ends), legend: legend{heading: s.colourLabel}}
	dropped := 0
	for i, line := range series {
		dropped += len(x) - len(c.drawable(x, line.Values))
		if line.Name != "" {
			c.legend.keys = append(c.legend.keys, key{line.Name, classColour(i), stroke})
		}
	}
	s.noteDropped(dropped)
	c.marks = func(f frame) {
		for i, line := range series {
			f.line(x, line, c.drawable(x, line.Values), paint.Pen{Colour: classColour(i), Width: 1.4})
		}
	}
	return c, nil
}

// drawable lists the points that have a place on the chart.
func (c chart) drawable(x, y []float64) []int {
	var rows []int
	for i := range x {
		if c.x.holds(x[i]) && c.y.holds(y[i]) {
			rows = append(rows, i)
		}
	}
	return rows
}

func (s *settings) noteDropped(n int) {
	if n > 0 {
		why := "missing"
		if s.logX || s.logY {
			why = "missing, or not above 0 on a log axis"
		}
		s.notes = append(s.notes, fmt.Sprintf("Left out: %s (%s).", count(n, "value"), why))
	}
}

func (f frame) line(x []float64, series Series, rows []int, pen paint.Pen) {
	var run []orb.Point
	for k, i := range rows {
		y := series.Values[i]
		run = append(run, f.at(x[i], y))
		last := k == len(rows)-1 || rows[k+1] != i+1
		if spread := series.spread(i); spread > 0 {
			f.Line(paint.Pen{Colour: pen.Colour, Width: 0.7}, f.at(x[i], y-spread), f.at(x[i], y+spread))
		}
		if len(x) <= 25 || last && len(run) == 1 {
			f.Disc(pen.Colour, noPen, f.at(x[i], y), 2)
		}
		if last {
			f.Line(pen, run...)
			run = nil
		}
	}
}

// Loss draws the training loss by epoch, with one panel for each stage.
func Loss(curves []embedding.Curve, options ...Option) (*Figure, error) {
	s := settings{xLabel: "epoch", yLabel: "loss"}.with(options)
	var stages []*Figure
	for _, curve := range curves {
		if len(curve.Losses) == 0 {
			continue
		}
		c, err := s.lines(ordinals(len(curve.Losses)), []Series{{Values: curve.Losses}})
		if err != nil {
			return nil, err
		}
		stages = append(stages, &Figure{title: curve.Stage, width: 260, height: 140, body: c.draw})
	}
	if stages == nil {
		return nil, errors.New("there is no loss to draw: the vectors were loaded, or made without training")
	}
	return s.panels(stages)
}
