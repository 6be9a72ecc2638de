// Package crs converts positions from the coordinate systems of users' files to WGS84.
//
// It knows the projections that city data comes in, and the datums that one Helmert shift brings
// to within a few metres of WGS84. Any other system is refused by name.
package crs

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/paulmach/orb"
)

// Transform converts a position, easting or longitude first, to WGS84 longitude and latitude.
// A position that the system cannot hold becomes NaN.
type Transform func(orb.Point) orb.Point

// maxText is the length of the longest definition that is read. Real ones take 5 kB at most.
const maxText = 1 << 20

// Parse reads a coordinate system: an EPSG or ESRI code (also as an OGC URN or URL), WKT as in a
// .prj file, WKT2, PROJJSON, or one of the names WGS84, NAD83, Web Mercator, UTM 16N, GCJ-02 and
// BD-09. Blank text means WGS84.
func Parse(text string) (Transform, error) {
	if len(text) > maxText {
		return nil, fmt.Errorf("the coordinate system's definition is longer than the limit of %d bytes", maxText)
	}
	text = strings.Trim(text, " \t\r\n\x00\ufeff")
	switch name := squeeze(text); {
	case strings.HasPrefix(text, "{"):
		return parseWith(fromPROJJSON, text)
	case strings.Contains(text, "["):
		return parseWith(fromWKT, text)
	case text == "" || name == "wgs84" || name == "wgs1984" || name == "epsg4326" || strings.HasSuffix(name, "crs84"):
		return unchanged, nil
	case name == "gcj02":
		return fromGCJ02, nil
	case name == "bd09" || name == "bd09ll":
		return fromBD09, nil
	}
	return parseWith(fromName, text)
}

func parseWith(read func(string) (definition, error), text string) (Transform, error) {
	system, err := read(text)
	var transform Transform
	if err == nil {
		transform, err = system.transform()
	}
	if err == nil {
		return transform, nil
	}
	if system.name == "" {
		system.name = text
	}
	return nil, fmt.Errorf("the coordinate system %.80q is not supported: %w; convert the data to EPSG:4326, as with ogr2ogr -t_srs or GeoPandas' to_crs", system.name, err)
}

func fromName(text string) (definition, error) {
	name := squeeze(text)
	if name == "webmercator" {
		return fromCode(webMercatorCode)
	}
	if name == "nad83" {
		return fromCode(4269)
	}
	if utm := regexp.MustCompile(`^(?:wgs84)?utm(?:zone)?(0?[1-9]|[1-5]\d|60)([ns])$`).FindStringSubmatch(name); utm != nil {
		zone, _ := strconv.Atoi(utm[1])
		return fromCode(map[string]int{"n": 32600, "s": 32700}[utm[2]] + zone)
	}
	if code := regexp.MustCompile(`(?i)^(?:.*(?:epsg|esri)(?:[:/][\d.]*[:/]|[:/ ]*))?(\d{1,7})$`).FindStringSubmatch(text); code != nil {
		number, _ := strconv.Atoi(code[1])
		return fromCode(number)
	}
	return definition{}, fmt.Errorf("it is neither a code such as EPSG:%d, nor WKT, GCJ-02 or BD-09", webMercatorCode)
}

func unchanged(p orb.Point) orb.Point { return p }

// squeeze keeps a name's letters and digits, in lower case, so that spellings compare equal.
func squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(name))
}
