// Package geofile reads files of polygons and points: GeoJSON, Shapefile (zipped too), GeoPackage
// and, from the rows that package table reads, GeoParquet. Whatever the format, attributes come
// back as text that keeps every digit, and shapes in WGS84.
package geofile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/project"

	"github.com/cityvec/cityvec/internal/crs"
)

// Options says what a file does not say itself.
type Options struct {
	Layer    string // which one to read, from a GeoPackage or zip that holds several
	Encoding string // of its text, such as "gbk"; replaces a shapefile's .cpg
	CRS      string // its coordinate system; replaces the one that the file names
}

// Layer is the content of a file. Rows and Geometries have one entry per feature.
type Layer struct {
	Columns    []string
	Rows       [][]string     // a missing value is ""
	Geometries []orb.Geometry // nil where the geometry is null or empty; no part of one is empty

	path  string
	crs   string // as the file names it
	lines []int  // where each feature starts, in a text format
}

// Where names a row for a message, such as "tracts.geojson, line 17 (feature 12)".
func (l *Layer) Where(row int) string {
	if row < len(l.lines) {
		return fmt.Sprintf("%s, line %d (feature %d)", l.path, l.lines[row], row+1)
	}
	return fmt.Sprintf("%s, feature %d", l.path, row+1)
}

// featureError is a fault in the feature that is being read, which has no entry in Geometries yet.
type featureError struct{ error }

func (l *Layer) locate(err error) error {
	if inFeature, ok := errors.AsType[featureError](err); ok {
		return fmt.Errorf("%s: %w", l.Where(len(l.Geometries)), inFeature.error)
	}
	if _, named := errors.AsType[*fs.PathError](err); named {
		return err
	}
	return fmt.Errorf("%s: %w", l.path, err)
}

func readerFor(path string) func(*Layer, Options) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".geojson", ".json", ".geojsonl":
		return (*Layer).readGeoJSON
	case ".shp", ".zip":
		return (*Layer).readShapefile
	case ".gpkg":
		return (*Layer).readGeoPackage
	}
	return nil
}

// Supported reports whether the file's extension is that of a format which Read knows.
func Supported(path string) bool { return readerFor(path) != nil }

// Read reads a file, in the format that its extension names.
func Read(path string, options Options) (*Layer, error) {
	read := readerFor(path)
	if read == nil {
		return nil, fmt.Errorf("%s: its name must end in .geojson, .shp, .zip or .gpkg", path)
	}
	return readWith(read, path, options)
}

func readWith(read func(*Layer, Options) error, path string, options Options) (*Layer, error) {
	layer := &Layer{path: path}
	if err := read(layer, options); err != nil {
		return nil, layer.locate(err)
	}
	if err := layer.toWGS84(cmp.Or(options.CRS, layer.crs)); err != nil {
		return nil, err
	}
	return layer, nil
}

func (l *Layer) toWGS84(system string) error {
	transform, err := crs.Parse(system)
	if err != nil {
		return fmt.Errorf("%s: %w", l.path, err)
	}
	inDegrees, moved := true, false
	for row, geometry := range l.Geometries {
		if geometry == nil {
			continue
		}
		l.Geometries[row] = project.Geometry(geometry, func(p orb.Point) orb.Point {
			converted := transform(p)
			inDegrees = inDegrees && math.Abs(p[0]) <= 180 && math.Abs(p[1]) <= 90
			moved = moved || math.Abs(converted[0]-p[0])+math.Abs(converted[1]-p[1]) > 1
			if err == nil {
				err = checkPosition(p, converted)
			}
			return converted
		})
		if err != nil {
			return fmt.Errorf("%s: %w", l.Where(row), err)
		}
	}
	if inDegrees && moved {
		return fmt.Errorf("%s: its coordinate system is projected, but all its positions look like longitude and latitude: declare crs: EPSG:4326", l.path)
	}
	return nil
}

// checkPosition refuses a position that is not on Earth once converted, and says the likely cause.
func checkPosition(raw, converted orb.Point) error {
	const slack = 1e-6 // files that were cut at the antimeridian overshoot it by rounding
	lon, lat := math.Abs(converted.Lon()), math.Abs(converted.Lat())
	cause := "does not fit the coordinate system: declare the right one, such as crs: EPSG:32616"
	switch {
	case lon <= 180+slack && lat <= 90+slack:
		return nil
	case math.IsNaN(raw[0] - raw[0] + raw[1] - raw[1]):
		return errNullVertex
	case raw != converted:
	case lon <= 90 && lat <= 180:
		cause = "has no valid latitude: longitude and latitude look swapped, and longitude must come first"
	default:
		cause = "is not a longitude and latitude: it looks projected, so declare its coordinate system, such as crs: EPSG:32616"
	}
	return fmt.Errorf("the position (%.10g, %.10g) %s", raw[0], raw[1], cause)
}
