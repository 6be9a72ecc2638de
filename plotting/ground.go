package plotting

import (
	"image/color"
	"math"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/clip"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/paint"
	"github.com/cityvec/cityvec/internal/spatial"
)

// ground is a stretch of the Earth in Lambert's azimuthal equal-area projection, in kilometres
// east and south of its centre. That holds shapes well from a block to a continent.
type ground struct {
	up, east, north spatial.XYZ // unit vectors at the centre
	radius          float64
	bound           orb.Bound
	cropped         bool // shapes may pass the bound, and are cut at it
}

func dotProduct(a, b spatial.XYZ) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// groundOver holds all of the given areas and points.
func groundOver(areas []datasets.Area, points []orb.Point) ground {
	everywhere := func(visit func(orb.Point)) {
		for _, area := range areas {
			for _, polygon := range area.Shape {
				for _, point := range outline(polygon) {
					visit(point)
				}
			}
		}
		for _, point := range points {
			visit(point)
		}
	}
	var total spatial.XYZ
	everywhere(func(point orb.Point) {
		for k, v := range spatial.ToXYZ(point) {
			total[k] += v
		}
	})
	sinLon, cosLon := math.Sincos(math.Atan2(total[1], total[0]))
	sinLat, cosLat := math.Sincos(math.Atan2(total[2], math.Hypot(total[0], total[1])))
	g := ground{
		up:     spatial.XYZ{cosLat * cosLon, cosLat * sinLon, sinLat},
		east:   spatial.XYZ{-sinLon, cosLon, 0},
		north:  spatial.XYZ{-sinLat * cosLon, -sinLat * sinLon, cosLat},
		radius: spatial.ToXYZ(orb.Point{})[0],
		bound:  orb.Bound{Min: orb.Point{math.Inf(1), math.Inf(1)}, Max: orb.Point{math.Inf(-1), math.Inf(-1)}},
	}
	everywhere(func(point orb.Point) { g.bound = g.bound.Extend(g.km(point)) })
	g.bound = g.bound.Pad(max(0.012*max(g.size()), 0.01))
	return g
}

// groundAround is a window on the given points, with a margin.
func groundAround(points []orb.Point, marginKm float64) ground {
	g := groundOver(nil, points)
	g.bound, g.cropped = g.bound.Pad(marginKm), true
	return g
}

func outline(polygon orb.Polygon) orb.Ring {
	if len(polygon) == 0 {
		return nil
	}
	return polygon[0]
}

func (g ground) size() (width, height float64) {
	return g.bound.Max[0] - g.bound.Min[0], g.bound.Max[1] - g.bound.Min[1]
}

func (g ground) km(point orb.Point) orb.Point {
	p := spatial.ToXYZ(point)
	stretch := math.Sqrt(2 / max(1+dotProduct(p, g.up)/g.radius, 1e-9))
	return orb.Point{stretch * dotProduct(p, g.east), -stretch * dotProduct(p, g.north)}
}

// natural returns a size that suits the ground's proportions.
func (g ground) natural() (width, height float64) {
	box := paint.Box{Right: 400, Bottom: 320}.Fit(g.size())
	return max(box.Width(), 240), max(box.Height(), smallest)
}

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

// fill colours a shape. A small one gets an edge of its own colour, since a white one would hide it.
func (s sheet) fill(shape orb.MultiPolygon, colour color.NRGBA) {
	rings := s.rings(shape)
	if rings == nil {
		return
	}
	bound, edge := orb.Polygon(rings).Bound(), paint.Pen{Colour: colour, Width: 0.25}
	if bound.Max[0]-bound.Min[0]+bound.Max[1]-bound.Min[1] > 16 {
		edge.Colour = white
	}
	if min(colour.R, colour.G, colour.B) > 0xd8 { // too pale to show against the paper
		edge.Colour = noValue
	}
	s.Shape(colour, edge, rings...)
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
