package crs

import (
	"math"

	"github.com/paulmach/orb"
)

// Maps published in mainland China are offset from WGS84 by a few hundred metres (GCJ-02), and
// Baidu's are offset again (BD-09). Both offsets are defined in the forward direction only.

func fromGCJ02(p orb.Point) orb.Point { return invert(toGCJ02, p) }

func fromBD09(p orb.Point) orb.Point { return fromGCJ02(invert(gcj02ToBD09, p)) }

// invert undoes an offset that varies slowly with position, to well under a centimetre.
func invert(forward Transform, target orb.Point) orb.Point {
	p := target
	for range 5 {
		reached := forward(p)
		p = orb.Point{p[0] + target[0] - reached[0], p[1] + target[1] - reached[1]}
	}
	return p
}

// china is the box outside which GCJ-02 equals WGS84.
var china = orb.Bound{Min: orb.Point{72.004, 0.8293}, Max: orb.Point{137.8347, 55.8271}}

func toGCJ02(p orb.Point) orb.Point {
	if !china.Contains(p) {
		return p
	}
	wave := func(metres, halfTurns float64) float64 { return metres * 2 / 3 * math.Sin(halfTurns*math.Pi) }
	x, y := p.Lon()-105, p.Lat()-35
	ripple, root := wave(20, 6*x)+wave(20, 2*x), math.Sqrt(math.Abs(x))
	east := 300 + x + 2*y + 0.1*x*x + 0.1*x*y + 0.1*root + ripple +
		wave(20, x) + wave(40, x/3) + wave(150, x/12) + wave(300, x/30)
	north := -100 + 2*x + 3*y + 0.2*y*y + 0.1*x*y + 0.2*root + ripple +
		wave(20, y) + wave(40, y/3) + wave(160, y/12) + wave(320, y/30)

	const a, e2 = 6378245, 0.00669342162296594323 // Krassovsky's ellipsoid
	sin, cos := math.Sincos(p.Lat() * degree)
	w := math.Sqrt(1 - e2*sin*sin)
	return orb.Point{p.Lon() + east*w/(a*cos)/degree, p.Lat() + north*w*w*w/(a*(1-e2))/degree}
}

func gcj02ToBD09(p orb.Point) orb.Point {
	const frequency = 3000 * degree
	radius := math.Hypot(p[0], p[1]) + 0.00002*math.Sin(p[1]*frequency)
	sin, cos := math.Sincos(math.Atan2(p[1], p[0]) + 0.000003*math.Cos(p[0]*frequency))
	return orb.Point{radius*cos + 0.0065, radius*sin + 0.006}
}

const degree = math.Pi / 180
