package plotting

import (
	"math"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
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

// including widens the ground to hold further points.
func (g ground) including(points []orb.Point) ground {
	for _, point := range points {
		g.bound = g.bound.Union(g.km(point).Bound().Pad(0.02 * max(g.size())))
	}
	return g
}

// closeUp narrows the ground to the bulk of some points.
func (g ground) closeUp(points []orb.Point) ground {
	for k := range 2 {
		along := sorted(lists.Map(points, func(p orb.Point) float64 { return g.km(p)[k] }))
		g.bound.Min[k], g.bound.Max[k] = quantile(along, 0.01), quantile(along, 0.99)
	}
	g.bound, g.cropped = g.bound.Pad(max(0.5, 0.07*max(g.size()))), true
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
