// Package paint records shapes and text on a page, and plays them back on gonum/plot's PNG, SVG and
// PDF canvases. Lengths are in points, from the top left corner.
package paint

import (
	"image"
	"image/color"
	"math"

	"github.com/paulmach/orb"
	"gonum.org/v1/plot/vg"
)

// Page is a drawing. Its size may be set after the marks are made.
type Page struct {
	Width, Height float64
	Labels        []Label // every piece of text, in the order written
	Missing       []rune  // characters that no font has, which were drawn as boxes

	marks []mark
}

// mark is a path or a picture.
type mark struct {
	path    vg.Path
	fill    color.NRGBA
	pen     Pen
	picture image.Image
	box     Box
}

// Pen is the style of a line. The zero Pen draws nothing.
type Pen struct {
	Colour color.NRGBA
	Width  float64
	Dashed bool
}

// None is the fill of a shape that has only an outline.
var None color.NRGBA

// Box is an upright rectangle.
type Box struct{ Left, Top, Right, Bottom float64 }

// Width returns the box's width.
func (b Box) Width() float64 { return b.Right - b.Left }

// Height returns the box's height.
func (b Box) Height() float64 { return b.Bottom - b.Top }

// Centre returns the middle of the box.
func (b Box) Centre() orb.Point { return orb.Point{(b.Left + b.Right) / 2, (b.Top + b.Bottom) / 2} }

// Overlaps reports whether two boxes share any area.
func (b Box) Overlaps(o Box) bool {
	return b.Left < o.Right && o.Left < b.Right && b.Top < o.Bottom && o.Top < b.Bottom
}

// Fit returns the largest box in the middle of b that has the given proportions.
func (b Box) Fit(width, height float64) Box {
	scale := min(b.Width()/width, b.Height()/height)
	return Around(b.Centre(), width*scale, height*scale)
}

// Around returns the box of a given size that is centred on a point.
func Around(centre orb.Point, width, height float64) Box {
	return Box{centre[0] - width/2, centre[1] - height/2, centre[0] + width/2, centre[1] + height/2}
}

// Line joins points.
func (p *Page) Line(pen Pen, points ...orb.Point) {
	if len(points) > 1 {
		p.marks = append(p.marks, mark{path: trace(nil, points), pen: pen})
	}
}

// Shape draws closed rings. A hole must wind against the ring around it.
func (p *Page) Shape(fill color.NRGBA, pen Pen, rings ...orb.Ring) {
	var path vg.Path
	for _, ring := range rings {
		if len(ring) > 0 {
			path = trace(path, ring)
			path.Close()
		}
	}
	if path != nil {
		p.marks = append(p.marks, mark{path: path, fill: fill, pen: pen})
	}
}

// Rect draws a box.
func (p *Page) Rect(fill color.NRGBA, pen Pen, b Box) {
	p.Shape(fill, pen, orb.Ring{{b.Left, b.Top}, {b.Right, b.Top}, {b.Right, b.Bottom}, {b.Left, b.Bottom}})
}

// Disc draws a circle, with as many corners as it takes to look round in print.
func (p *Page) Disc(fill color.NRGBA, pen Pen, centre orb.Point, radius float64) {
	ring := make(orb.Ring, int(4+8*math.Sqrt(radius)))
	for i := range ring {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(ring)))
		ring[i] = orb.Point{centre[0] + radius*cos, centre[1] + radius*sin}
	}
	p.Shape(fill, pen, ring)
}

// Arrow draws a line with a head at its end.
func (p *Page) Arrow(pen Pen, from, to orb.Point) {
	sin, cos := math.Sincos(math.Atan2(to[1]-from[1], to[0]-from[0]))
	length := 2.5 + 2*pen.Width
	neck, half := orb.Point{to[0] - length*cos, to[1] - length*sin}, 0.4*length
	p.Line(pen, from, neck)
	p.Shape(pen.Colour, Pen{}, orb.Ring{to, {neck[0] - half*sin, neck[1] + half*cos}, {neck[0] + half*sin, neck[1] - half*cos}})
}

// Picture fits an image into a box.
func (p *Page) Picture(picture image.Image, box Box) {
	p.marks = append(p.marks, mark{picture: picture, box: box.Fit(float64(picture.Bounds().Dx()), float64(picture.Bounds().Dy()))})
}

// trace leaves out points too close to the last to be seen, which keeps detailed borders cheap.
func trace(path vg.Path, points []orb.Point) vg.Path {
	const grain = 0.2
	last := points[0]
	path.Move(flipped(last))
	for i, point := range points[1:] {
		if i == len(points)-2 || math.Abs(point[0]-last[0])+math.Abs(point[1]-last[1]) > grain {
			path.Line(flipped(point))
			last = point
		}
	}
	return path
}

// flipped converts to gonum's convention, in which y grows upwards.
func flipped(p orb.Point) vg.Point { return vg.Point{X: vg.Length(p[0]), Y: vg.Length(-p[1])} }
