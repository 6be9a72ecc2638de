package plotting

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/paint"
)

const mostBars = 200

// Bars draws a horizontal bar for each name and series, from zero.
func Bars(names []string, series []Series, options ...Option) (*Figure, error) {
	return settings{}.with(options).bars(names, series, bySeries)
}

func bySeries(series, _ int) color.NRGBA { return classColour(series) }

func (s settings) bars(names []string, series []Series, colourOf func(series, bar int) color.NRGBA) (*Figure, error) {
	ends, err := reach(series, len(names), "name")
	if err != nil {
		return nil, err
	}
	if len(ends)/3 > mostBars {
		return nil, fmt.Errorf("%d bars are too many to read: draw up to %d, or use Histogram or Heatmap", len(ends)/3, mostBars)
	}
	c := chart{x: spanning(s.xLabel, s.logX, ends, []float64{0}).fromZero(ends), y: naming(names).downwards(), legend: legend{heading: s.colourLabel}}
	c.y.label = s.yLabel
	dropped := 0
	for k, bars := range series {
		dropped += len(names) - len(c.drawable(bars.Values, make([]float64, len(names))))
		if bars.Name != "" {
			c.legend.keys = append(c.legend.keys, key{bars.Name, colourOf(k, 0), swatch})
		}
	}
	s.noteDropped(dropped)
	c.marks = func(f frame) {
		thickness := 0.76 / float64(len(series))
		for k, bars := range series {
			for i, v := range bars.Values {
				if middle := float64(i) - 0.38 + thickness*(float64(k)+0.5); f.x.holds(v) {
					f.Rect(colourOf(k, i), noPen, f.between(f.x.base(), middle-0.46*thickness, v, middle+0.46*thickness))
					f.errorBar(v-bars.spread(i), v+bars.spread(i), middle)
				}
			}
		}
		f.Line(axisPen, f.at(f.x.base(), f.y.low), f.at(f.x.base(), f.y.high))
	}
	f, err := s.figure(chartWidth, max(smallest, 36+float64(len(names))*(8+7*float64(len(series)))), c.draw)
	if err == nil {
		f.rigid = true
	}
	return f, err
}

// base returns where bars start.
func (a axis) base() float64 { return max(0, a.low) }

func (f frame) errorBar(low, high, y float64) {
	if !(low < high) {
		return
	}
	ends := []orb.Point{f.at(low, y), f.at(high, y)}
	pen := paint.Pen{Colour: ink, Width: 0.6}
	f.Line(pen, ends...)
	for _, end := range ends {
		f.Line(pen, orb.Point{end[0], end[1] - 1.5}, orb.Point{end[0], end[1] + 1.5})
	}
}

// Histogram counts values in bins of a round width, or of equal ratio with [LogX].
func Histogram(values []float64, options ...Option) (*Figure, error) {
	s := settings{yLabel: "count"}.with(options)
	scale := axis{log: s.logX}
	held := slices.DeleteFunc(sorted(values), func(v float64) bool { return !scale.holds(v) })
	if len(held) == 0 {
		return nil, errors.New("there are no values to count: all are missing, or not above 0 on a log axis")
	}
	s.noteDropped(len(values) - len(held))
	edges := binEdges(held, s.logX)
	counts := make([]float64, len(edges)-1)
	for _, v := range held {
		bin, onEdge := slices.BinarySearch(edges, v)
		if !onEdge {
			bin--
		}
		counts[min(max(bin, 0), len(counts)-1)]++
	}
	c := chart{x: spanning(s.xLabel, s.logX, edges), y: spanning(s.yLabel, s.logY, counts, []float64{0, 1}).fromZero(counts)}
	c.x.whole = allWhole(held)
	c.marks = func(f frame) {
		for bin, n := range counts {
			if n > 0 {
				f.Rect(blue, paint.Pen{Colour: white, Width: 0.4}, f.between(edges[bin], f.y.base(), edges[bin+1], n))
			}
		}
	}
	return s.figure(chartWidth, 180, c.draw)
}

func binEdges(ascending []float64, log bool) []float64 {
	bins := min(50, 2*math.Sqrt(float64(len(ascending))))
	span := axis{low: ascending[0], high: ascending[len(ascending)-1], log: log, whole: allWhole(ascending)}.widened(0)
	var edges []float64
	if log {
		for i := range int(bins) + 1 {
			edges = append(edges, span.value(float64(i)/math.Floor(bins)))
		}
		return edges
	}
	step, shift := roundStep((span.high-span.low)/bins), 0.0
	if span.whole && step <= 1 {
		step, shift = 1, 0.5 // each whole number stands in the middle of its bar
	}
	first := math.Floor(span.low / step)
	for i := range int(math.Floor(span.high/step)-first) + 2 {
		edges = append(edges, (first+float64(i))*step-shift)
	}
	return edges
}
