package crs

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/paulmach/orb"
)

// datum ties longitudes and latitudes to the Earth.
type datum struct {
	name          string
	a, flattening float64   // the ellipsoid's semi-major axis, and its inverse flattening (0: a sphere)
	shift         []float64 // to WGS84, as in TOWGS84: metres, arc seconds and parts per million
}

var wgs84 = datum{a: 6378137, flattening: 298.257223563}

func (d datum) ellipsoid() ellipsoid {
	if d.flattening == 0 {
		return ellipsoid{a: d.a}
	}
	e2 := (2 - 1/d.flattening) / d.flattening
	return ellipsoid{d.a, e2, math.Sqrt(e2)}
}

// isUnnamedWGS84 recognises what PROJ writes when it was given only a modern ellipsoid.
func (d datum) isUnnamedWGS84() bool {
	name, shift, _ := strings.Cut(datumKey(d.name), "towgs84")
	isUnnamed := strings.HasPrefix(name, "unknown") || strings.HasPrefix(name, "notspecified")
	return isUnnamed && strings.Trim(shift, "0") == "" && d.a == wgs84.a && math.Abs(d.flattening-wgs84.flattening) < 1e-5
}

func (d datum) toWGS84() (Transform, error) {
	if !(d.a > 0) {
		return nil, errMalformed
	}
	if known, found := datumNamed(d.name); found && math.Abs(known.a-d.a) < 1 {
		d.shift = known.shift
	}
	if d.shift == nil && !d.isUnnamedWGS84() {
		return nil, fmt.Errorf("cityvec has no accurate shift from its datum, %.60q", d.name)
	}
	var s [7]float64
	copy(s[:], d.shift)
	if !slices.ContainsFunc(s[:], func(v float64) bool { return v != 0 }) && d.a == wgs84.a {
		return unchanged, nil
	}
	const arcSecond = degree / 3600
	from, to := d.ellipsoid(), wgs84.ellipsoid()
	rx, ry, rz, growth := s[3]*arcSecond, s[4]*arcSecond, s[5]*arcSecond, 1+s[6]/1e6
	return func(p orb.Point) orb.Point {
		if math.Abs(p.Lon()) > 180 || math.Abs(p.Lat()) > 90 {
			return p // so that the caller sees what is wrong with it
		}
		x, y, z := from.geocentric(p)
		return to.geodetic(s[0]+growth*(x-rz*y+ry*z), s[1]+growth*(rz*x+y-rx*z), s[2]+growth*(rx*y-ry*x+z))
	}, nil
}

// ellipsoid has a semi-major axis in metres and an eccentricity. Its latitudes are in radians.
type ellipsoid struct{ a, e2, e float64 }

func (e ellipsoid) normalRadius(lat float64) float64 {
	return e.a / math.Sqrt(1-e.e2*math.Sin(lat)*math.Sin(lat))
}

func (e ellipsoid) parallelRadius(lat float64) float64 { return e.normalRadius(lat) * math.Cos(lat) }

// gaussSphere returns the radius of the sphere that fits best at lat, and its ratio of longitudes.
func (e ellipsoid) gaussSphere(lat float64) (radius, ratio float64) {
	return math.Pow(e.normalRadius(lat), 2) * math.Sqrt(1-e.e2) / e.a, math.Sqrt(1 + e.e2*math.Pow(math.Cos(lat), 4)/(1-e.e2))
}

func (e ellipsoid) isometric(lat float64) float64 {
	return math.Atanh(math.Sin(lat)) - e.e*math.Atanh(e.e*math.Sin(lat))
}

func (e ellipsoid) fromIsometric(isometric float64) float64 {
	spherical := isometric
	for range 5 { // each round gains two digits
		spherical = isometric + e.e*math.Atanh(e.e*math.Tanh(spherical))
	}
	return math.Atan(math.Sinh(spherical))
}

// zoneArea is the area between the equator and lat, in units of πa².
func (e ellipsoid) zoneArea(lat float64) float64 {
	sin := math.Sin(lat)
	return (1 - e.e2) * (sin/(1-e.e2*sin*sin) + math.Atanh(e.e*sin)/e.e)
}

func (e ellipsoid) fromAuthalic(lat float64) float64 {
	e4, e6 := e.e2*e.e2, e.e2*e.e2*e.e2
	return lat + (e.e2/3+31*e4/180+517*e6/5040)*math.Sin(2*lat) + (23*e4/360+251*e6/3780)*math.Sin(4*lat) + 761*e6/45360*math.Sin(6*lat)
}

func (e ellipsoid) geocentric(p orb.Point) (x, y, z float64) {
	lat := p.Lat() * degree
	sin, cos := math.Sincos(p.Lon() * degree)
	return e.parallelRadius(lat) * cos, e.parallelRadius(lat) * sin, e.normalRadius(lat) * (1 - e.e2) * math.Sin(lat)
}

func (e ellipsoid) geodetic(x, y, z float64) orb.Point {
	lat := math.Atan2(z, math.Hypot(x, y)*(1-e.e2))
	for range 2 {
		lat = math.Atan2(z+e.e2*e.normalRadius(lat)*math.Sin(lat), math.Hypot(x, y))
	}
	return orb.Point{math.Atan2(y, x) / degree, lat / degree}
}
