// Package crs converts positions from the coordinate systems of users' files to WGS84.
package crs

import (
	"fmt"
	"strings"

	"github.com/paulmach/orb"
)

// Transform converts a position, easting or longitude first, to WGS84 longitude and latitude.
type Transform func(orb.Point) orb.Point

// Parse reads the name of a coordinate system. Blank text means WGS84.
func Parse(text string) (Transform, error) {
	switch squeeze(text) {
	case "", "wgs84", "4326", "epsg4326", "crs84", "ogccrs84", "urnogcdefcrsogc13crs84", "urnogcdefcrsepsg4326", "urnogcdefcrsepsg4269":
		return unchanged, nil
	case "gcj02":
		return fromGCJ02, nil
	case "bd09", "bd09ll":
		return fromBD09, nil
	}
	return nil, fmt.Errorf("the coordinate system %q is not supported: save the file in WGS84 (EPSG:4326)", text)
}

func unchanged(p orb.Point) orb.Point { return p }

// squeeze keeps a name's letters and digits, in lower case, so that spellings compare equal.
func squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r > 127 {
			return r
		}
		return -1
	}, strings.ToLower(name))
}
