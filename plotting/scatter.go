package plotting

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/paint"
)

// mostPoints is where more points would only cover those already drawn.
const mostPoints = 20_000

// Scatter draws y against x. See [ColourBy], [Trend], [LogX] and [LogY].
func Scatter(x, y []float64, options ...Option) (*Figure, error) {
	s := settings{}.with(options)
	c, err := s.scatter(x, y)
	if err != nil {
		return nil, err
	}
	return s.figure(chartWidth, 240, c.draw)
}

func (s *settings) scatter(x, y []float64) (chart, error) {
	if len(x) != len(y) {
		return chart{}, fmt.Errorf("x has %s, but y has %d", count(len(x), "value"), len(y))
	}
	c := chart{x: axis{log: s.logX}, y: axis{log: s.logY}}
	rows := c.drawable(x, y)
	if len(rows) == 0 {
		return chart{}, errors.New("there are no points to draw: all are missing, or not above 0 on a log axis")
	}
	s.noteDropped(len(x) - len(rows))
	colours, key, err := s.pointColours(len(x), len(rows))
	if err != nil {
		return chart{}, err
	}
	x, y, colours = take(x, rows, 0), take(y, rows, 0), take(colours, rows, noValue)
	c.x, c.y, c.legend = spanning(s.xLabel, s.logX, x), spanning(s.yLabel, s.logY, y), key.explained(colours)
	drawn, trend := sample(len(x), mostPoints), s.trend
	if len(drawn) < len(x) {
		s.notes = append(s.notes, fmt.Sprintf("A random %s of %s are drawn.", decimal(mostPoints, 0), count(len(x), "point")))
	}
	c.marks = func(f frame) {
		radius := min(2.4, max(1, 0.7*dotRadius(f.box, len(drawn))))
		for _, i := range drawn {
			f.Disc(colours[i], noPen, f.at(x[i], y[i]), radius)
		}
		if trend {
			f.trend(x, y)
		}
	}
	return c, nil
}

func (s *settings) pointColours(points, drawn int) ([]color.NRGBA, legend, error) {
	if s.colourBy == nil {
		opacity := min(0.8, max(0.25, 14/math.Sqrt(float64(drawn))))
		return slices.Repeat([]color.NRGBA{translucent(blue, opacity)}, points), legend{}, nil
	}
	if len(s.colourBy.Values) != points {
		return nil, legend{}, fmt.Errorf("ColourBy has %s for %s", count(len(s.colourBy.Values), "value"), count(points, "point"))
	}
	s.notes = append(s.notes, caveats(slices.Contains(s.notes, syntheticNote), *s.colourBy)...)
	c, err := s.colouring(*s.colourBy)
	if c.legend.heading == "" {
		c.legend.heading = s.colourBy.Name
	}
	for i := range c.legend.keys {
		c.legend.keys[i].symbol = dot
	}
	return c.colours, c.legend, err
}

// sample returns up to most of n rows in a fixed random order, so that no class is always on top.
func sample(n, most int) []int { return seeded().Perm(n)[:min(n, most)] }

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// trend fits in the frame's own coordinates, so that the line is straight on log axes too.
func (f frame) trend(x, y []float64) {
	across, up := lists.Map(x, f.x.share), lists.Map(y, f.y.share)
	intercept, slope := stat.LinearRegression(across, up, nil, false)
	if !finite(slope) {
		return
	}
	from, to := slices.Min(across), slices.Max(across)
	if slope != 0 {
		bottom, top := -intercept/slope, (1-intercept)/slope
		from, to = max(from, min(bottom, top)), min(to, max(bottom, top))
	}
	f.Line(paint.Pen{Colour: vermilion, Width: 1.4},
		f.at(f.x.value(from), f.y.value(intercept+slope*from)), f.at(f.x.value(to), f.y.value(intercept+slope*to)))
}

// over returns the chart with further marks on top.
func (c chart) over(marks func(frame)) chart {
	under := c.marks
	c.marks = func(f frame) {
		under(f)
		marks(f)
	}
	return c
}
