// Package spatial answers geometric questions about WGS84 points and polygons. Distances are
// measured on a sphere, so they hold for a country or for several cities at once.
package spatial

import (
	"math"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"
	"github.com/paulmach/orb/planar"
)

const earthKm = 6371.0088

// XYZ is a position in kilometres from the Earth's centre.
type XYZ [3]float64

// ToXYZ places a longitude and latitude on the sphere.
func ToXYZ(p orb.Point) XYZ {
	sinLon, cosLon := math.Sincos(p.Lon() * math.Pi / 180)
	sinLat, cosLat := math.Sincos(p.Lat() * math.Pi / 180)
	return XYZ{earthKm * cosLat * cosLon, earthKm * cosLat * sinLon, earthKm * sinLat}
}

// Km returns the straight-line distance, which up to 300 km is within 0.01% of that over the ground.
func (a XYZ) Km(b XYZ) float64 { return math.Sqrt(a.squaredKm(b)) }

func (a XYZ) squaredKm(b XYZ) float64 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return x*x + y*y + z*z
}

// Km returns the distance between two points.
func Km(a, b orb.Point) float64 { return ToXYZ(a).Km(ToXYZ(b)) }

// Centroid returns the centre of mass of a shape.
func Centroid(shape orb.MultiPolygon) orb.Point {
	centre, _ := planar.CentroidArea(shape)
	return centre
}

// AreaKm2 returns the area of a shape, less its holes.
func AreaKm2(shape orb.MultiPolygon) float64 { return geo.Area(shape) / 1e6 }
