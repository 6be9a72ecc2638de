package plotting

import (
	"image/color"
	"math"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/clip"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/paint"
	"github.com/cityvec/cityvec/internal/spatial"
)

// atlas is a map: its ground, what is drawn on it, a scale bar and a legend.
type atlas struct {
	ground
	legend legend
	marks  func(sheet)
}

// sheet is a ground placed on a page.
type sheet struct {
	*paint.Page
	ground
	box paint.Box
}

func (s settings) atlas(a atlas) (*Figure, error) {
	width, height := a.natural()
	return s.figure(width, height, a.draw)
}

func (a atlas) draw(page *paint.Page, box paint.Box) float64 {
	s := sheet{page, a.ground, box.Fit(a.size())}
	s.box.Left, s.box.Right = box.Left, box.Left+s.box.Width()
	a.marks(s)
	if a.cropped {
		page.Rect(paint.None, axisPen, s.box)
	}
	s.scaleBar(orb.Point{box.Left, box.Bottom + 8}, box.Width()/3)
	return a.legend.draw(page, paint.Box{Left: box.Left, Top: box.Bottom + 12, Right: box.Right})
}

func (s sheet) pointsPerKm() float64 { return s.box.Width() / (s.bound.Max[0] - s.bound.Min[0]) }

func (s sheet) at(point orb.Point) orb.Point {
	km, scale := s.km(point), s.pointsPerKm()
	return orb.Point{s.box.Left + (km[0]-s.bound.Min[0])*scale, s.box.Top + (km[1]-s.bound.Min[1])*scale}
}

func (s sheet) window() orb.Bound {
	return orb.Bound{Min: orb.Point{s.box.Left, s.box.Top}, Max: orb.Point{s.box.Right, s.box.Bottom}}
}

// rings places a shape on the page, with its holes wound against its outlines.
func (s sheet) rings(shape orb.MultiPolygon) []orb.Ring {
	var rings []orb.Ring
	for _, polygon := range shape {
		for i, ring := range polygon {
			placed := make(orb.Ring, len(ring))
			for k, point := range ring {
				placed[k] = s.at(point)
			}
			if s.cropped {
				placed = clip.Ring(s.window(), placed)
			}
			if len(placed) < 3 {
				continue
			}
			if (placed.Orientation() == orb.CW) == (i == 0) {
				placed.Reverse()
			}
			rings = append(rings, placed)
		}
	}
	return rings
}

// fill colours shapes. Where most are small, each gets an edge of its own colour, which hides the
// seams between them; white edges would hide the shapes.
func (s sheet) fill(areas []datasets.Area, colours []color.NRGBA) {
	sizes := lists.Map(areas, func(a datasets.Area) float64 {
		bound := a.Shape.Bound()
		return spatial.Km(bound.Min, bound.Max) * s.pointsPerKm()
	})
	roomy := quantile(sorted(sizes), 0.5) > 9
	for i, colour := range colours {
		edge := paint.Pen{Colour: colour, Width: 0.5}
		if min(colour.R, colour.G, colour.B) > 0xd8 { // too pale to show against the paper
			edge = paint.Pen{Colour: noValue, Width: 0.25}
		} else if roomy {
			edge = paint.Pen{Colour: white, Width: 0.25}
		}
		s.Shape(colour, edge, s.rings(areas[i].Shape)...)
	}
}

// backdrop draws areas faintly, to go under points and lines.
func (s sheet) backdrop(areas []datasets.Area) {
	edge := paint.Pen{Colour: rgb(0xd4d4d4), Width: 0.35}
	if !s.cropped && len(areas) > 600 {
		edge.Colour = land
	}
	for _, area := range areas {
		s.Shape(land, edge, s.rings(area.Shape)...)
	}
}

func (s sheet) dot(point orb.Point, radius float64, colour color.NRGBA, pen paint.Pen) {
	if at := s.at(point); s.window().Contains(at) {
		s.Disc(colour, pen, at, radius)
	}
}

// dotRadius shrinks as points crowd a box.
func dotRadius(box paint.Box, points int) float64 {
	return min(3, max(0.6, 0.25*math.Sqrt(box.Width()*box.Height()/float64(points+1))))
}

func (s sheet) scaleBar(at orb.Point, room float64) {
	km := roundStep(min(room, max(s.box.Width()/3, 25)) / s.pointsPerKm() / 2.5)
	label, end := decimal(km, 0)+" km", at[0]+km*s.pointsPerKm()
	if km < 1 {
		label = decimal(km*1000, 0) + " m"
	}
	s.Line(inkPen, orb.Point{at[0], at[1] - 2}, orb.Point{at[0], at[1] + 1}, orb.Point{end, at[1] + 1}, orb.Point{end, at[1] - 2})
	s.Text(smallText, orb.Point{end + 4, at[1]}, label)
}
