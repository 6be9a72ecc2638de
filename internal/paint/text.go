package paint

import (
	"image/color"
	"slices"
	"strings"
	"unicode"

	"github.com/paulmach/orb"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/vg"
)

// Style is how text is set.
type Style struct {
	Size    float64
	Colour  color.NRGBA
	Bold    bool
	Align   float64 // the share of the text that lies before its anchor: 0, 0.5 or 1
	Upwards bool    // turned to read from bottom to top
}

// Label is a line of text and the room that it takes.
type Label struct {
	Text  string
	Box   Box
	Style Style
}

// Centred returns the style, anchored at the middle of the text.
func (s Style) Centred() Style { s.Align = 0.5; return s }

// Right returns the style, anchored at the end of the text.
func (s Style) Right() Style { s.Align = 1; return s }

// Turned returns the style, reading upwards.
func (s Style) Turned() Style { s.Upwards = true; return s }

// Leading returns the distance between lines.
func (s Style) Leading() float64 { return 1.25 * s.Size }

// Width measures a line of text.
func (s Style) Width(text string) float64 {
	var width fixed.Int26_6
	for _, char := range printable(text) {
		width += glyphOf(char, s.Bold).advance
	}
	return s.Size * float64(width) / float64(em)
}

// Widest measures the longest of several lines.
func (s Style) Widest(texts ...string) float64 {
	widest := 0.0
	for _, text := range texts {
		widest = max(widest, s.Width(text))
	}
	return widest
}

// Shorten cuts text to a width, ending it with an ellipsis.
func (s Style) Shorten(text string, width float64) string {
	if s.Width(text) <= width+1e-6 {
		return text
	}
	return strings.TrimSpace(text[:s.fitting(text, width-s.Width("…"))]) + "…"
}

// Wrap breaks text into lines no wider than width, at spaces where it has them.
func (s Style) Wrap(text string, width float64) []string {
	var lines []string
	for paragraph := range strings.Lines(text) {
		for rest := strings.TrimSpace(paragraph); rest != ""; {
			end := s.fitting(rest, width)
			if end < len(rest) {
				if space := strings.LastIndexByte(rest[:end+1], ' '); space > 0 {
					end = space
				}
			}
			lines = append(lines, rest[:end])
			rest = strings.TrimSpace(rest[end:])
		}
	}
	return lines
}

// fitting returns how many bytes of text fit in a width: at least one character's.
func (s Style) fitting(text string, width float64) int {
	for i, char := range text {
		if width -= s.Width(string(char)); width < -1e-6 && i > 0 {
			return i
		}
	}
	return len(text)
}

// Box returns the room that a line takes when the middle of its height is at the anchor.
func (s Style) Box(at orb.Point, text string) Box {
	width := s.Width(text)
	if s.Upwards {
		return Around(orb.Point{at[0], at[1] - (0.5-s.Align)*width}, s.Size, width)
	}
	return Around(orb.Point{at[0] + (0.5-s.Align)*width, at[1]}, width, s.Size)
}

// Text writes a line as outlines, so that it looks the same in every format and on every machine.
func (p *Page) Text(s Style, at orb.Point, text string) {
	if text = printable(text); strings.TrimSpace(text) == "" {
		return
	}
	p.Labels = append(p.Labels, Label{text, s.Box(at, text), s})
	scale, along := s.Size/float64(em), -s.Align*s.Width(text)
	place := func(point fixed.Point26_6) vg.Point {
		x, y := along+scale*float64(point.X), baseline*s.Size+scale*float64(point.Y)
		if s.Upwards {
			x, y = y, -x
		}
		return flipped(orb.Point{at[0] + x, at[1] + y})
	}
	var path vg.Path
	for _, char := range text {
		g := glyphOf(char, s.Bold)
		if g.missing && !slices.Contains(p.Missing, char) {
			p.Missing = append(p.Missing, char)
		}
		path = appendOutline(path, g.outline, place)
		along += scale * float64(g.advance)
	}
	p.marks = append(p.marks, mark{path: path, fill: s.Colour})
}

// baseline is how far below a line's middle its letters stand, as a share of its size.
const baseline = 0.34

// Lines writes lines downwards from an anchor on the top edge of the first, and returns where they end.
func (p *Page) Lines(s Style, at orb.Point, lines []string) (bottom float64) {
	for _, line := range lines {
		p.Text(s, orb.Point{at[0], at[1] + s.Leading()/2}, line)
		at[1] += s.Leading()
	}
	return at[1]
}

func appendOutline(path vg.Path, outline sfnt.Segments, place func(fixed.Point26_6) vg.Point) vg.Path {
	var pen vg.Point
	for _, segment := range outline {
		a, b, c := place(segment.Args[0]), place(segment.Args[1]), place(segment.Args[2])
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(a)
		case sfnt.SegmentOpLineTo:
			path.Line(a)
		case sfnt.SegmentOpQuadTo: // raised to a cubic, since PDF has no quadratic curves
			path.CubeTo(pen.Add(a.Sub(pen).Scale(2.0/3)), b.Add(a.Sub(b).Scale(2.0/3)), b)
		case sfnt.SegmentOpCubeTo:
			path.CubeTo(a, b, c)
		}
		pen = path[len(path)-1].Pos
	}
	return path
}

// printable turns tabs and line breaks into spaces, and drops marks that have no shape of their own.
func printable(text string) string {
	return strings.Map(func(char rune) rune {
		switch {
		case unicode.IsSpace(char), unicode.IsControl(char):
			return ' '
		case unicode.In(char, unicode.Cf, unicode.Variation_Selector, unicode.Noncharacter_Code_Point):
			return -1
		}
		return char
	}, text)
}
