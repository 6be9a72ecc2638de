package plotting

import (
	"image/color"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/paint"
)

// legend sits under a drawing: a heading, then a colour bar and keys that wrap like words.
type legend struct {
	heading string
	ramp    *ramp
	keys    []key
}

type key struct {
	label  string
	colour color.NRGBA
	symbol symbol
}

type symbol int

const (
	swatch symbol = iota
	dot
	stroke
	dashes
	arrow
)

// draw starts at the top of the box, and returns where it ended.
func (l legend) draw(page *paint.Page, box paint.Box) float64 {
	if l.ramp == nil && len(l.keys) == 0 {
		return box.Top
	}
	const line, symbolWidth, gap = 12, 15, 10
	y := page.Lines(smallText, orb.Point{box.Left, box.Top + 4}, smallText.Wrap(l.heading, box.Width())) + line/2
	x, bottom := box.Left, y+line/2
	if l.ramp != nil {
		width := min(170, box.Width())
		if beside := box.Width() - 58; len(l.keys) > 0 && beside > 90 {
			width = min(width, beside)
		}
		bottom = l.ramp.draw(page, paint.Box{Left: x, Top: y - 4, Right: x + width, Bottom: y + 4})
		x += width + gap
	}
	for _, k := range l.keys {
		label := smallText.Shorten(k.label, box.Width()-symbolWidth)
		width := symbolWidth + smallText.Width(label)
		if x > box.Left && x+width > box.Right {
			x, y = box.Left, bottom+line/2
		}
		k.draw(page, orb.Point{x + 6, y})
		page.Text(smallText, orb.Point{x + symbolWidth, y}, label)
		x, bottom = x+width+gap, max(bottom, y+line/2)
	}
	return bottom
}

func (k key) draw(page *paint.Page, at orb.Point) {
	left, right := orb.Point{at[0] - 6, at[1]}, orb.Point{at[0] + 6, at[1]}
	switch k.symbol {
	case swatch:
		page.Rect(k.colour, noPen, paint.Around(at, 11, 8))
	case dot:
		page.Disc(k.colour, noPen, at, 3)
	case stroke, dashes:
		page.Line(paint.Pen{Colour: k.colour, Width: 1.3, Dashed: k.symbol == dashes}, left, right)
	case arrow:
		page.Arrow(paint.Pen{Colour: k.colour, Width: 1}, left, right)
	}
}
