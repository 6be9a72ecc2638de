package plotting

import (
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/option"
)

// Option changes a figure or a table. One that does not apply to it has no effect.
type Option func(*settings)

type settings struct {
	title, xLabel, yLabel, colourLabel string
	notes                              []string
	width, height                      float64
	logX, logY, logColour, diverging   bool
	colourRange                        *[2]float64
	level                              datasets.Level
	only                               []string
	colourBy                           *datasets.Column
	trend, titled                      bool
	metrics                            []eval.Metric
	protocol                           eval.Protocol
	gains, meanOnly                    bool
	radiusKm                           float64
	zoom                               bool
	around                             string
}

// with applies a caller's options over a constructor's defaults.
func (s settings) with(options []Option) settings {
	s.notes = slices.Clone(s.notes)
	option.Apply(&s, options)
	return s
}

// Title sets the heading. An empty one leaves it out, for a paper that has its own captions.
func Title(text string) Option { return func(s *settings) { s.title, s.titled = text, true } }

// Axes names the horizontal and the vertical axis.
func Axes(x, y string) Option { return func(s *settings) { s.xLabel, s.yLabel = x, y } }

// Legend names what the colours stand for.
func Legend(text string) Option { return func(s *settings) { s.colourLabel = text } }

// Note adds a line of small print.
func Note(text string) Option { return func(s *settings) { s.notes = append(s.notes, text) } }

// Of names the city that plain numbers came from, so that a synthetic one is declared.
func Of(city *datasets.City) Option {
	return func(s *settings) { s.notes = append(s.notes, caveats(city != nil && city.Synthetic)...) }
}

// Size sets the room for the drawing, in points; the title, legend and notes add to the height. Text
// keeps its size. One column of a paper is about 240 wide, and a page 500.
func Size(width, height float64) Option {
	return func(s *settings) { s.width, s.height = width, height }
}

// LogX spaces the horizontal axis by ratios.
func LogX() Option { return func(s *settings) { s.logX = true } }

// LogY spaces the vertical axis by ratios.
func LogY() Option { return func(s *settings) { s.logY = true } }

// LogColours spaces colours by ratios, which suits counts. Values of 0 or less take the lowest colour.
func LogColours() Option { return func(s *settings) { s.logColour = true } }

// Diverging colours values from blue through white, at zero, to red.
func Diverging() Option { return func(s *settings) { s.diverging = true } }

// ColourRange fixes the ends of the colour scale, so that several figures can share it. By default
// it spans the 2nd to the 98th percentile.
func ColourRange(low, high float64) Option {
	return func(s *settings) { s.colourRange = &[2]float64{low, high} }
}

// ColourBy colours the points of a scatter plot by a number or a class, given in the points' order.
func ColourBy(column datasets.Column) Option { return func(s *settings) { s.colourBy = &column } }

// Trend adds the least-squares line to a scatter plot.
func Trend() Option { return func(s *settings) { s.trend = true } }

// At says which units a map's ids name, where regions and districts share ids.
func At(level datasets.Level) Option { return func(s *settings) { s.level = level } }

// Only picks columns, targets or layers by name, in the order given.
func Only(names ...string) Option { return func(s *settings) { s.only = names } }

const syntheticNote = "Synthetic city: the data is made up."

func simulatedNote(label string) string { return "Simulated, not observed: " + label + "." }

// caveats returns the notes that made-up data must carry.
func caveats(synthetic bool, columns ...datasets.Column) []string {
	if synthetic {
		return []string{syntheticNote}
	}
	var notes []string
	for _, column := range columns {
		if column.Simulated {
			notes = append(notes, simulatedNote(column.Name))
		}
	}
	return notes
}
