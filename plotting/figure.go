package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/paint"
)

const (
	margin            = 6
	screenDPI         = 144
	printDPI          = 300
	smallest, largest = 90, 2000 // the limits of Size
	pageWidth         = 660      // what a notebook shows without shrinking
)

// Figure is a picture that can be shown in a notebook or saved.
type Figure struct {
	title         string
	notes         []string
	width, height float64
	rigid         bool // its height holds rows of text, so it does not shrink with its width
	body          drawing
}

// drawing fills a box, puts any legend below it, and returns where it ended.
type drawing func(page *paint.Page, box paint.Box) (bottom float64)

// figure wraps a drawing whose natural size is given.
func (s settings) figure(width, height float64, body drawing) (*Figure, error) {
	for _, side := range []float64{s.width, s.height} {
		if side != 0 && !(side >= smallest && side <= largest) {
			return nil, fmt.Errorf("a figure of %g × %g points cannot be drawn: each side must be from %d to %d, at 72 to the inch",
				s.width, s.height, smallest, largest)
		}
	}
	return &Figure{title: s.title, notes: s.notes, width: cmp.Or(s.width, width), height: cmp.Or(s.height, height), body: body}, nil
}

// With returns a copy with another Title or Size, or a further Note.
func (f *Figure) With(options ...Option) (*Figure, error) {
	return settings{title: f.title, notes: f.notes}.with(options).figure(f.width, f.height, f.body)
}

// PNG returns a compact picture for a notebook, with 1.5 times as many pixels across as Width says.
func (f *Figure) PNG() ([]byte, error) {
	return f.encode(func(p *paint.Page) ([]byte, error) { return p.SmallPNG(screenDPI) })
}

// Width returns the width at which to show the figure, in CSS pixels.
func (f *Figure) Width() int { return int(math.Ceil(f.width+2*margin) * 96 / 72) }

// String describes the figure, for readers who cannot see it.
func (f *Figure) String() string {
	return strings.Join(append([]string{"Figure: " + cmp.Or(f.title, "untitled") + "."}, distinct(f.notes)...), " ")
}

// Save writes the figure as .png (300 dots to the inch), .svg or .pdf.
func (f *Figure) Save(path string) error {
	return save(path, "a figure", formats{
		".png": func() ([]byte, error) {
			return f.encode(func(p *paint.Page) ([]byte, error) { return p.PNG(printDPI) })
		},
		".svg": func() ([]byte, error) { return f.encode((*paint.Page).SVG) },
		".pdf": func() ([]byte, error) { return f.encode((*paint.Page).PDF) },
	})
}

var errNoFigure = errors.New("the figure is empty: make one with a function such as plotting.Map, and check its error")

func (f *Figure) encode(format func(*paint.Page) ([]byte, error)) ([]byte, error) {
	if f == nil || f.body == nil {
		return nil, errNoFigure
	}
	return format(f.page())
}

func (f *Figure) page() *paint.Page {
	page := &paint.Page{Width: math.Ceil(f.width + 2*margin)}
	y := float64(margin)
	if f.title != "" {
		y = page.Lines(titleText, orb.Point{margin, y}, titleText.Wrap(f.title, f.width)) + 4
	}
	y = f.body(page, paint.Box{Left: margin, Top: y, Right: margin + f.width, Bottom: y + f.height})
	if len(f.notes) > 0 {
		y = page.Lines(noteText, orb.Point{margin, y + 4}, noteText.Wrap(strings.Join(distinct(f.notes), " "), f.width))
	}
	if len(page.Missing) > 0 {
		warning := noteText
		warning.Colour = vermilion
		y = page.Lines(warning, orb.Point{margin, y + 2}, warning.Wrap(page.Advice(), f.width))
	}
	page.Height = math.Ceil(y + margin)
	return page
}
