package plotting

import (
	"errors"
	"fmt"
	"slices"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/floats"

	"github.com/cityvec/cityvec/internal/paint"
)

const gutter, thumbnailWidth = 16, 170

// Beside sets figures side by side, narrowing them to fit a page.
func Beside(figures ...*Figure) (*Figure, error) { return Grid(max(1, len(figures)), figures...) }

// Grid sets figures in rows of the given number of columns. Their notes are gathered at the foot.
func Grid(columns int, figures ...*Figure) (*Figure, error) {
	switch {
	case len(figures) == 0:
		return nil, errors.New("there are no figures to set side by side")
	case columns < 1 || columns > 6:
		return nil, fmt.Errorf("a row holds 1 to 6 figures, not %d: use plotting.Grid for several rows", columns)
	case slices.ContainsFunc(figures, func(f *Figure) bool { return f == nil || f.body == nil }):
		return nil, errNoFigure
	}
	return settings{}.grid(columns, slices.Clone(figures))
}

// panels lays out one figure per target, stage or the like. A lone one stays as it is.
func (s settings) panels(figures []*Figure) (*Figure, error) {
	if len(figures) == 1 {
		only := figures[0]
		s.notes = append(s.notes, only.notes...)
		if s.title == "" && !s.titled {
			s.title = only.title
		}
		return s.figure(only.width, only.height, only.body)
	}
	switch {
	case len(figures) == 4:
		return s.grid(2, figures)
	case len(figures) > 6 && figures[0].width <= thumbnailWidth:
		return s.grid(4, figures)
	}
	return s.grid(3, figures)
}

func (s settings) grid(columns int, figures []*Figure) (*Figure, error) {
	widths := make([]float64, min(columns, len(figures)))
	heights := make([]float64, (len(figures)+columns-1)/columns)
	for i, f := range figures {
		widths[i%columns] = max(widths[i%columns], f.width)
		s.notes = append(s.notes, f.notes...)
	}
	gutters := gutter * float64(len(widths)-1)
	shrink := min(1, (pageWidth-gutters)/floats.Sum(widths))
	for i, f := range figures {
		height := f.height
		if !f.rigid {
			height *= min(1, 1.15*shrink)
		}
		heights[i/columns] = max(heights[i/columns], height)
	}
	heading := labelText
	heading.Bold = true
	return s.figure(floats.Sum(widths)*shrink+gutters, floats.Sum(heights), func(page *paint.Page, box paint.Box) float64 {
		across, down := (box.Width()-gutters)/floats.Sum(widths), box.Height()/floats.Sum(heights)
		top := box.Top
		for r, height := range heights {
			row := figures[r*columns : min(len(figures), (r+1)*columns)]
			left, below := box.Left, top
			for c, f := range row {
				if f.title != "" {
					below = max(below, page.Lines(heading, orb.Point{left, top}, heading.Wrap(f.title, widths[c]*across))+3)
				}
				left += widths[c]*across + gutter
			}
			left = box.Left
			for c, f := range row {
				cell := paint.Box{Left: left, Top: below, Right: left + widths[c]*across, Bottom: below + height*down}
				top = max(top, f.body(page, cell)+gutter*0.6)
				left = cell.Right + gutter
			}
		}
		return top - gutter*0.6
	})
}
