package geofile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/paulmach/orb"
)

// nest is the coordinates of a geometry whose type may not be known yet. Depth 1 is a position,
// 2 a list of positions, and more a list of nests. Depth 0 is empty.
type nest struct {
	depth  int
	point  orb.Point
	points []orb.Point
	parts  []nest
}

// add appends one level's child, leaving out empty ones.
func (n *nest) add(child nest) error {
	switch {
	case child.depth == 0:
		return nil
	case n.depth != 0 && n.depth != child.depth+1:
		return errors.New("the coordinates mix different depths of brackets")
	case child.depth == 1:
		n.points = append(n.points, child.point)
	default:
		n.parts = append(n.parts, child)
	}
	n.depth = child.depth + 1
	return nil
}

var depths = map[string]int{"point": 1, "multipoint": 2, "linestring": 2, "multilinestring": 3, "polygon": 3, "multipolygon": 4}

// geometry gives the coordinates a type, named as in GeoJSON. It is nil when they are empty.
func (n nest) geometry(kind string) (orb.Geometry, error) {
	lower := strings.ToLower(kind)
	switch depth, known := depths[lower]; {
	case !known:
		return nil, fmt.Errorf("the geometry type %q is not supported: convert it to polygons or points", kind)
	case n.depth == 0:
		return nil, nil
	case n.depth != depth:
		return nil, fmt.Errorf("a %s needs coordinates %d brackets deep, not %d", kind, depth, n.depth)
	}
	switch lower {
	case "point":
		return n.point, nil
	case "multipoint":
		return orb.MultiPoint(n.points), nil
	case "linestring":
		return orb.LineString(n.points), nil
	case "multilinestring":
		return orb.MultiLineString(lists.Map(n.parts, func(part nest) orb.LineString { return part.points })), nil
	case "polygon":
		return n.polygon(), nil
	}
	return orb.MultiPolygon(lists.Map(n.parts, nest.polygon)), nil
}

func (n nest) polygon() orb.Polygon { return lists.Map(n.parts, nest.ring) }

// ring closes a ring that was left open.
func (n nest) ring() orb.Ring {
	if n.points[0] != n.points[len(n.points)-1] {
		return append(n.points, n.points[0])
	}
	return n.points
}

// collect makes one geometry of a collection's members. Clipping leaves stray lines and points
// beside a region's polygons, so where there are polygons, they are the geometry.
func collect(members []orb.Geometry) orb.Geometry {
	var polygons orb.MultiPolygon
	var others orb.Collection
	for _, member := range members {
		switch member := member.(type) {
		case nil:
		case orb.Polygon:
			polygons = append(polygons, member)
		case orb.MultiPolygon:
			polygons = append(polygons, member...)
		default:
			others = append(others, member)
		}
	}
	switch {
	case len(polygons) > 0:
		return polygons
	case len(others) == 1:
		return others[0]
	case len(others) > 1:
		return others
	}
	return nil
}

func position(p orb.Point) nest { return nest{depth: 1, point: p} }

func line(points []orb.Point) nest {
	if len(points) == 0 {
		return nest{}
	}
	return nest{depth: 2, points: slices.Clip(points)}
}
