package crs

import (
	"cmp"
	"math"
	"math/cmplx"
)

// inverse takes metres from a projection's origin to radians: east of its central meridian, and
// north of the equator.
type inverse func(x, y float64) (east, lat float64)

// parameters are keyed by role. A missing one is 0, except for the scale.
type parameters = map[string]float64

func scale(p parameters) float64 { return cmp.Or(p["k"], 1) }

// angleOr returns a parameter in radians, or another if it is missing.
func angleOr(p parameters, name, otherwise string) float64 {
	if value, given := p[name]; given {
		return value * degree
	}
	return p[otherwise] * degree
}

func projectionNamed(method string) func(ellipsoid, parameters) inverse {
	switch squeeze(method) {
	case "transversemercator", "gausskruger":
		return transverseMercator
	case "mercator", "mercator1sp", "mercator2sp", "mercatorvarianta", "mercatorvariantb":
		return mercator
	case "lambertconformalconic", "lambertconformalconic1sp", "lambertconformalconic2sp", "lambertconicconformal1sp", "lambertconicconformal2sp":
		return lambertConic
	case "albers", "albersequalarea", "albersconicequalarea":
		return albers
	case "lambertazimuthalequalarea":
		return lambertAzimuthal
	case "obliquestereographic", "doublestereographic":
		return stereographic
	case "hotineobliquemercator", "hotineobliquemercatorvarianta", "hotineobliquemercatorazimuthnaturalorigin", "rectifiedskeworthomorphicnaturalorigin":
		return func(e ellipsoid, p parameters) inverse { return obliqueMercator(e, p, false) }
	case "hotineobliquemercatorvariantb", "hotineobliquemercatorazimuthcenter", "rectifiedskeworthomorphiccenter":
		return func(e ellipsoid, p parameters) inverse { return obliqueMercator(e, p, true) }
	}
	return nil
}

func mercator(e ellipsoid, p parameters) inverse {
	radius := scale(p) * e.parallelRadius(p["lat1"]*degree)
	return func(x, y float64) (float64, float64) { return x / radius, e.fromIsometric(y / radius) }
}

// transverseMercator uses Krüger's series in the third flattening, which holds far outside a zone.
func transverseMercator(e ellipsoid, p parameters) inverse {
	n := (1 - math.Sqrt(1-e.e2)) / (1 + math.Sqrt(1-e.e2))
	n2, n3, n4 := n*n, n*n*n, n*n*n*n
	radius := scale(p) * e.a / (1 + n) * (1 + n2/4 + n4/64)
	forward := [...]float64{n/2 - 2*n2/3 + 5*n3/16 + 41*n4/180, 13*n2/48 - 3*n3/5 + 557*n4/1440, 61*n3/240 - 103*n4/140}
	backward := [...]float64{n/2 - 2*n2/3 + 37*n3/96 - n4/360, n2/48 + n3/15 - 437*n4/1440, 17*n3/480 - 37*n4/840}
	conformal := math.Atan(math.Sinh(e.isometric(p["lat0"] * degree)))
	origin := conformal
	for j, coefficient := range forward {
		origin += coefficient * math.Sin(float64(2*j+2)*conformal)
	}
	return func(x, y float64) (float64, float64) {
		plane := complex(y/radius+origin, x/radius)
		if math.Abs(real(plane)) > math.Pi/2 || math.Abs(imag(plane)) > 1 {
			return math.NaN(), math.NaN()
		}
		sphere := plane
		for j, coefficient := range backward {
			sphere -= complex(coefficient, 0) * cmplx.Sin(complex(float64(2*j+2), 0)*plane)
		}
		sin, cos := math.Sincos(real(sphere))
		return math.Atan2(math.Sinh(imag(sphere)), cos), e.fromIsometric(math.Atanh(sin / math.Cosh(imag(sphere))))
	}
}

func lambertConic(e ellipsoid, p parameters) inverse {
	first := angleOr(p, "lat1", "lat0")
	cone := math.Sin(first)
	if second, given := p["lat2"]; given && second != p["lat1"] {
		cone = math.Log(e.parallelRadius(first)/e.parallelRadius(second*degree)) / (e.isometric(second*degree) - e.isometric(first))
	}
	equator := scale(p) * e.parallelRadius(first) / cone * math.Exp(cone*e.isometric(first))
	origin := equator * math.Exp(-cone*e.isometric(p["lat0"]*degree))
	return func(x, y float64) (float64, float64) {
		radius, east := unroll(x, origin-y, cone)
		return east, e.fromIsometric(-math.Log(radius/equator) / cone)
	}
}

func albers(e ellipsoid, p parameters) inverse {
	first, second := p["lat1"]*degree, angleOr(p, "lat2", "lat1")
	squared := func(lat float64) float64 { return math.Pow(e.parallelRadius(lat)/e.a, 2) }
	cone := math.Sin(first)
	if first != second {
		cone = (squared(first) - squared(second)) / (e.zoneArea(second) - e.zoneArea(first))
	}
	c := squared(first) + cone*e.zoneArea(first)
	origin := e.a * math.Sqrt(c-cone*e.zoneArea(p["lat0"]*degree)) / cone
	pole := e.zoneArea(math.Pi / 2)
	return func(x, y float64) (float64, float64) {
		radius, east := unroll(x, origin-y, cone)
		radius *= cone / e.a
		return east, e.fromAuthalic(math.Asin((c - radius*radius) / cone / pole))
	}
}

// unroll turns an offset from a cone's apex into a signed distance and a longitude.
func unroll(x, y, cone float64) (radius, east float64) {
	sign := math.Copysign(1, cone)
	return sign * math.Hypot(x, y), math.Atan2(sign*x, sign*y) / cone
}

func lambertAzimuthal(e ellipsoid, p parameters) inverse {
	lat0, pole := p["lat0"]*degree, e.zoneArea(math.Pi/2)
	centre, radius, stretch := math.Asin(e.zoneArea(lat0)/pole), e.a*math.Sqrt(pole/2), 1.0
	if math.Abs(p["lat0"]) < 89.999 {
		stretch = e.parallelRadius(lat0) / (radius * math.Cos(centre))
	}
	return func(x, y float64) (float64, float64) {
		x, y = x/stretch, y*stretch
		east, lat := travel(centre, math.Atan2(x, y), 2*math.Asin(math.Hypot(x, y)/(2*radius)))
		return east, e.fromAuthalic(lat)
	}
}

// stereographic goes through Gauss's conformal sphere, as the Dutch and Romanian grids do.
func stereographic(e ellipsoid, p parameters) inverse {
	lat0 := p["lat0"] * degree
	radius, n := e.gaussSphere(lat0)
	centre := math.Asin(math.Sin(lat0) / n)
	offset := math.Atanh(math.Sin(centre)) - n*e.isometric(lat0)
	radius *= scale(p)
	return func(x, y float64) (float64, float64) {
		east, lat := travel(centre, math.Atan2(x, y), 2*math.Atan(math.Hypot(x, y)/(2*radius)))
		return east / n, e.fromIsometric((math.Atanh(math.Sin(lat)) - offset) / n)
	}
}

// travel returns where one gets on a sphere by following a bearing from a latitude, for an angle.
func travel(from, bearing, angle float64) (east, lat float64) {
	sinFrom, cosFrom := math.Sincos(from)
	sinBearing, cosBearing := math.Sincos(bearing)
	sin, cos := math.Sincos(angle)
	return math.Atan2(sinBearing*sin, cosFrom*cos-sinFrom*sin*cosBearing), math.Asin(sinFrom*cos + cosFrom*sin*cosBearing)
}

// obliqueMercator is Hotine's, whose coordinates start at the centre or on the aposphere's equator.
func obliqueMercator(e ellipsoid, p parameters, fromCentre bool) inverse {
	lat0, azimuth := p["lat0"]*degree, p["azimuth"]*degree
	radius, n := e.gaussSphere(lat0)
	d := max(1, n*radius/e.parallelRadius(lat0))
	g := math.Copysign(math.Sqrt(d*d-1), lat0)
	offset := math.Asinh(g) - n*e.isometric(lat0)
	sinTilt, cosTilt := math.Sincos(math.Asin(math.Sin(azimuth) / d))
	node, along := math.Asin(max(-1, min(1, g*sinTilt/cosTilt))), 0.0
	if fromCentre {
		along = math.Atan(g / math.Abs(math.Cos(azimuth)))
	}
	sinSkew, cosSkew := math.Sincos(angleOr(p, "skew", "azimuth"))
	radius *= scale(p)
	return func(x, y float64) (float64, float64) {
		across := (y*sinSkew - x*cosSkew) / radius
		sin, cos := math.Sincos((y*cosSkew+x*sinSkew)/radius + along)
		east := -math.Atan2(math.Sinh(across)*cosTilt-sin*sinTilt, cos) - node
		return east / n, e.fromIsometric((math.Atanh((sin*cosTilt+math.Sinh(across)*sinTilt)/math.Cosh(across)) - offset) / n)
	}
}
