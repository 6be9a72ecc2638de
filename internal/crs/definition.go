package crs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/paulmach/orb"
)

// definition is a coordinate system, whatever notation it came in.
type definition struct {
	name   string
	datum  datum
	method string             // the projection; blank for longitude and latitude
	params map[string]float64 // by role, in degrees and metres
	unit   float64            // metres in one unit of the coordinates
}

var (
	errMalformed  = errors.New("its definition is incomplete or damaged")
	errNotOnEarth = errors.New("it is not tied to longitude and latitude")
	errAngles     = errors.New("it does not measure degrees from Greenwich")
	errAxes       = errors.New("its axes point west or south")
)

// role maps the parameter names of EPSG, GDAL and Esri to what they stand for.
func role(parameter string) string {
	switch squeeze(parameter) {
	case "latitudeoforigin", "latitudeofnaturalorigin", "latitudeoffalseorigin", "latitudeofcenter", "latitudeofprojectioncentre":
		return "lat0"
	case "centralmeridian", "longitudeoforigin", "longitudeofnaturalorigin", "longitudeoffalseorigin", "longitudeofcenter", "longitudeofprojectioncentre":
		return "lon0"
	case "standardparallel1", "latitudeof1ststandardparallel":
		return "lat1"
	case "standardparallel2", "latitudeof2ndstandardparallel":
		return "lat2"
	case "scalefactor", "scalefactoratnaturalorigin", "scalefactoroninitialline", "scalefactoratprojectioncentre":
		return "k"
	case "falseeasting", "eastingatfalseorigin", "eastingatprojectioncentre":
		return "x0"
	case "falsenorthing", "northingatfalseorigin", "northingatprojectioncentre":
		return "y0"
	case "azimuth", "azimuthofinitialline", "azimuthatprojectioncentre":
		return "azimuth"
	case "rectifiedgridangle", "anglefromrectifiedtoskewgrid", "xyplanerotation":
		return "skew"
	}
	return ""
}

// set records a parameter. Its unit is in radians or metres, or 0 for the system's own.
func (d *definition) set(parameter string, value, unit float64) {
	name := role(parameter)
	switch name {
	case "":
		name = "?" + parameter
	case "x0", "y0":
		value *= cmp.Or(unit, d.unit)
	case "k":
		value *= cmp.Or(unit, 1)
	default:
		value *= cmp.Or(unit/degree, 1)
	}
	if d.params == nil {
		d.params = map[string]float64{}
	}
	d.params[name] = value
}

func isDegree(radians float64) bool { return math.Abs(radians/degree-1) < 1e-6 }

// isWebMercator knows the system by name too, since most notations pass it off as plain Mercator.
func (d definition) isWebMercator() bool {
	all := squeeze(d.method + d.name)
	for _, mark := range []string{"pseudomercator", "webmercator", "auxiliarysphere", "googlemaps", "popularvisualisation"} {
		if strings.Contains(all, mark) {
			return strings.Contains(squeeze(d.method), "mercator") && !strings.Contains(squeeze(d.method), "transverse")
		}
	}
	return false
}

func (d definition) transform() (Transform, error) {
	if d.isWebMercator() {
		d.method, d.datum = "mercator", datum{a: wgs84.a, shift: make([]float64, 7)} // a sphere
		delete(d.params, "?Auxiliary_Sphere_Type")
	}
	shift, err := d.datum.toWGS84()
	if err != nil || d.method == "" {
		return shift, err
	}
	build := projectionNamed(d.method)
	if build == nil {
		return nil, fmt.Errorf("cityvec lacks the projection %.60q", d.method)
	}
	for name := range d.params {
		if unknown, isUnknown := strings.CutPrefix(name, "?"); isUnknown {
			return nil, fmt.Errorf("cityvec lacks the parameter %.60q", unknown)
		}
	}
	if !(d.unit > 0) {
		return nil, errMalformed
	}
	unproject, x0, y0, lon0 := build(d.datum.ellipsoid(), d.params), d.params["x0"], d.params["y0"], d.params["lon0"]
	return func(p orb.Point) orb.Point {
		east, lat := unproject(p[0]*d.unit-x0, p[1]*d.unit-y0)
		if math.Abs(east) > math.Pi+1e-8 {
			east = math.NaN()
		}
		return shift(orb.Point{math.Remainder(lon0+east/degree, 360), lat / degree})
	}, nil
}
