package plotting

import (
	"math"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/paint"
)

const chartWidth, chartHeight = 330, 210

// chart is a pair of axes, what is drawn between them, and a legend.
type chart struct {
	x, y   axis
	square bool    // a unit is as long on one axis as on the other
	right  float64 // room for labels on the right
	legend legend
	marks  func(frame)
}

// frame is the inside of a chart.
type frame struct {
	*paint.Page
	box  paint.Box
	x, y axis
}

// at stops at the frame's edge, so that no mark leaves it, however long its error bar.
func (f frame) at(x, y float64) orb.Point {
	across, up := f.x.share(f.x.within(x)), f.y.share(f.y.within(y))
	return orb.Point{f.box.Left + across*f.box.Width(), f.box.Bottom - up*f.box.Height()}
}

// between returns the box that has two given corners.
func (f frame) between(x0, y0, x1, y1 float64) paint.Box {
	a, b := f.at(x0, y0), f.at(x1, y1)
	return paint.Box{Left: min(a[0], b[0]), Top: min(a[1], b[1]), Right: max(a[0], b[0]), Bottom: max(a[1], b[1])}
}

func (c chart) draw(page *paint.Page, box paint.Box) float64 {
	f := frame{page, box, c.x, c.y}
	f.box.Top += 4
	f.box.Right -= 8 + c.right
	f.box.Bottom -= 14
	if c.x.label != "" {
		f.box.Bottom -= 13
	}
	yLabel := labelText.Wrap(c.y.label, f.box.Height())
	if len(yLabel) > 2 {
		yLabel = []string{yLabel[0], labelText.Shorten(yLabel[1]+" "+yLabel[2]+" …", f.box.Height())}
	}
	indent := labelText.Leading()*float64(len(yLabel)) + 7
	f.box.Left += indent + 20 // a first guess, which settles the range of square axes
	if c.square {
		f.equalise()
	}
	yTicks, widest := f.yTicks(box.Width() * 0.42)
	f.box.Left = box.Left + indent + widest
	if c.square {
		f.box.Right = min(f.box.Right, f.box.Left+box.Width()-indent-28)
		f.x = c.x
		f.equalise()
	}
	for i, line := range yLabel {
		page.Text(labelText.Centred().Turned(), orb.Point{box.Left + labelText.Leading()*(float64(i)+0.4), f.box.Centre()[1]}, line)
	}
	f.drawY(yTicks)
	bottom := f.drawX(box)
	c.marks(f)
	if c.x.label != "" {
		width := 2 * min(f.box.Centre()[0]-box.Left, box.Right-f.box.Centre()[0])
		bottom = page.Lines(labelText.Centred(), orb.Point{f.box.Centre()[0], bottom + 2}, labelText.Wrap(c.x.label, width))
	}
	return c.legend.draw(page, paint.Box{Left: min(f.box.Left, box.Left+40), Top: bottom, Right: box.Right})
}

// equalise widens whichever axis has the longer unit.
func (f *frame) equalise() {
	ratio := (f.x.high - f.x.low) / f.box.Width() / ((f.y.high - f.y.low) / f.box.Height())
	if ratio < 1 {
		f.x = f.x.widened((1/ratio - 1) / 2)
	} else {
		f.y = f.y.widened((ratio - 1) / 2)
	}
}

func (f frame) yTicks(room float64) (ticks []tick, widest float64) {
	if f.y.names == nil {
		ticks = f.y.ticks(f.box.Height(), func(string) float64 { return 20 })
	} else {
		ticks = nameTicks(f.y.names, f.box.Height(), room)
	}
	for _, t := range ticks {
		widest = max(widest, smallText.Width(t.label))
	}
	return ticks, widest
}

// nameTicks shortens names to the room beside an axis, and skips some where they would collide along it.
func nameTicks(names []string, length, room float64) []tick {
	var ticks []tick
	last := math.Inf(-1)
	for i, name := range names {
		if at := float64(i) * length / float64(len(names)); name != "" && at-last > smallText.Size {
			ticks, last = append(ticks, tick{float64(i), smallText.Shorten(name, room)}), at
		}
	}
	return ticks
}

func (f frame) drawY(ticks []tick) {
	for _, t := range ticks {
		at := f.at(f.x.low, t.value)
		if f.y.names == nil {
			f.Line(gridPen, at, f.at(f.x.high, t.value))
		}
		f.Text(smallText.Right(), orb.Point{at[0] - 4, at[1]}, t.label)
	}
}

// drawX keeps its labels inside the outer box, and returns where they end.
func (f frame) drawX(outer paint.Box) (bottom float64) {
	if f.x.names != nil {
		return f.drawNames()
	}
	label := labelRow(f.Page, outer, f.box.Bottom+9)
	for _, t := range f.x.ticks(f.box.Width(), func(label string) float64 { return smallText.Width(label) + 14 }) {
		at := f.at(t.value, f.y.low)
		if f.y.names != nil {
			f.Line(gridPen, at, f.at(t.value, f.y.high))
		}
		f.Line(axisPen, at, orb.Point{at[0], at[1] + 3})
		label(at[0], t.label)
	}
	f.Line(axisPen, f.at(f.x.low, f.y.low), f.at(f.x.high, f.y.low))
	return f.box.Bottom + 14
}

// labelRow returns a function that writes labels from left to right. It moves those at the ends
// inside the outer box, and skips one that would then collide.
func labelRow(page *paint.Page, outer paint.Box, y float64) func(x float64, label string) {
	taken := math.Inf(-1)
	return func(x float64, label string) {
		half := smallText.Width(label) / 2
		if x = min(max(x, outer.Left-margin/2+half), outer.Right+margin/2-half); x-half > taken+2 {
			page.Text(smallText.Centred(), orb.Point{x, y}, label)
			taken = x + half
		}
	}
}

// drawNames writes names level where each fits under its column, and upwards otherwise.
func (f frame) drawNames() (bottom float64) {
	ticks := nameTicks(f.x.names, f.box.Width(), 90)
	style, depth := smallText.Centred(), smallText.Size
	anchor := f.box.Bottom + 4 + depth/2
	var labels []string
	pitch := f.box.Width()
	for i, t := range ticks {
		labels = append(labels, t.label)
		at := f.at(t.value, 0)[0]
		pitch = min(pitch, 2*(at-f.box.Left)+4, 2*(f.box.Right-at)+4)
		if i > 0 {
			pitch = min(pitch, at-f.at(ticks[i-1].value, 0)[0])
		}
	}
	if widest := smallText.Widest(labels...); widest+3 > pitch {
		style, depth, anchor = smallText.Right().Turned(), widest, f.box.Bottom+4
	}
	for _, t := range ticks {
		f.Text(style, orb.Point{f.at(t.value, 0)[0], anchor}, t.label)
	}
	return f.box.Bottom + 6 + depth
}
