package geofile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
)

const (
	shpHeader    = 100
	recordHeader = 8
)

// words reads a size or an offset, which a shapefile counts in 16-bit words.
func words(data []byte) int { return 2 * int(binary.BigEndian.Uint32(data)) }

// shapeRecords cuts a .shp file into its records. Editors leave dead ones behind, which only the
// index skips, so it is followed where there is one.
func shapeRecords(shp, shx []byte) (records [][]byte, err error) {
	if len(shp) < shpHeader || binary.BigEndian.Uint32(shp) != 9994 {
		return nil, errors.New("it is not a shapefile: export it again")
	}
	indexed, total := len(shx) >= shpHeader, 0
	for at, entry := shpHeader, shpHeader; indexed && entry+recordHeader <= len(shx) || !indexed && at < min(words(shp[24:]), len(shp)); entry += recordHeader {
		if indexed {
			at = words(shx[entry:])
		}
		if at+recordHeader > len(shp) {
			return nil, errCutShort
		}
		start := at + recordHeader
		at = start + words(shp[at+4:])
		if total += at - start; at > len(shp) || total > len(shp) {
			return nil, errCutShort
		}
		records = append(records, shp[start:at])
	}
	return records, nil
}

// parseShapeRecord ignores heights and measures, which follow all of a record's positions.
func parseShapeRecord(record []byte) (orb.Geometry, error) {
	const boundingBox = 32
	c := &cursor{data: record, order: binary.LittleEndian}
	switch kind := c.uint32(); kind {
	case 0:
		return nil, nil
	case 1, 11, 21:
		if point := c.point(2); point[0] > -1e38 { // else it is "no data", or NaN
			return point, c.check()
		}
		return nil, nil
	case 8, 18, 28:
		c.take(boundingBox)
		points := c.points(c.count(16), 2)
		shape, _ := line(points).geometry("MultiPoint") // the depth fits
		return shape, c.check()
	case 3, 13, 23, 5, 15, 25:
		c.take(boundingBox)
		parts, err := c.shapeParts()
		if err != nil || parts.depth == 0 {
			return nil, err
		} else if kind%10 == 3 {
			return parts.geometry("MultiLineString")
		}
		return assemble(parts.polygon()), nil
	default:
		return nil, fmt.Errorf("the shape type %d is not supported: convert it to polygons or points", kind)
	}
}

func (c *cursor) shapeParts() (parts nest, err error) {
	starts := make([]int, c.count(4))
	total := c.count(16)
	for i := range starts {
		starts[i] = int(c.uint32())
	}
	points := c.points(total, 2)
	if starts = append(starts, total); c.short || !slices.IsSorted(starts) {
		return parts, errDamagedShape
	}
	if slices.ContainsFunc(points, func(p orb.Point) bool { return !(math.Abs(p[0])+math.Abs(p[1]) < 1e30) }) {
		return parts, errNullVertex
	}
	for i, end := range starts[1:] {
		_ = parts.add(line(points[starts[i]:end])) // lines are of one depth
	}
	return parts, nil
}

// assemble sorts a record's rings into polygons. Outlines wind as the largest ring does, which
// should be clockwise, and each other ring is a hole in the smallest outline around it.
func assemble(rings []orb.Ring) orb.Geometry {
	if len(rings) == 1 {
		return orb.Polygon(rings)
	}
	areas, order := lists.Map(rings, func(ring orb.Ring) float64 { return math.Abs(planar.Area(ring)) }), lists.Indices(len(rings))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(areas[a], areas[b]) })
	winding := rings[order[len(order)-1]].Orientation()
	var outlines []orb.MultiPolygon
	var outlineRows []int
	for _, i := range order {
		if rings[i].Orientation() == winding {
			outlines, outlineRows = append(outlines, orb.MultiPolygon{{rings[i]}}), append(outlineRows, i)
		}
	}
	polygons := make(orb.MultiPolygon, len(rings))
	for _, i := range outlineRows {
		polygons[i] = orb.Polygon{rings[i]}
	}
	locator := sync.OnceValue(func() *spatial.Locator { return spatial.NewLocator(outlines) })
	for i, ring := range rings {
		if polygons[i] != nil {
			continue
		}
		// The middle of an edge, since a hole may touch other rings at its corners.
		next := ring[min(1, len(ring)-1)]
		if around := locator().Locate(orb.Point{(ring[0][0] + next[0]) / 2, (ring[0][1] + next[1]) / 2}); around >= 0 {
			polygons[outlineRows[around]] = append(polygons[outlineRows[around]], ring)
		} else {
			polygons[i] = orb.Polygon{ring}
		}
	}
	if polygons = slices.DeleteFunc(polygons, func(p orb.Polygon) bool { return p == nil }); len(polygons) == 1 {
		return polygons[0]
	}
	return polygons
}
