package geofile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/paulmach/orb"
)

var errDamagedShape = errors.New("the geometry is cut short or damaged: export the file again")

var wkbKinds = [...]string{1: "Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection",
	"CircularString", "CompoundCurve", "CurvePolygon", "MultiCurve", "MultiSurface", 15: "PolyhedralSurface", "TIN", "Triangle"}

// parseWKB reads well-known binary, as ISO or PostGIS writes it, without heights and measures.
func parseWKB(data []byte) (orb.Geometry, error) {
	if len(data) == 0 {
		return nil, nil
	}
	return (&cursor{data: data}).wkbGeometry(0)
}

// wkbHeader returns a geometry's type, and how many numbers each of its positions has.
func (c *cursor) wkbHeader() (kind string, numbers int, err error) {
	order := c.take(1)[0]
	if c.order = binary.ByteOrder(binary.LittleEndian); order == 0 {
		c.order = binary.BigEndian
	}
	const hasZ, hasM, hasSRID = 31, 30, 29 // PostGIS's flags; ISO adds thousands instead
	code := c.uint32()
	c.take(4 * int(code>>hasSRID&1))
	iso := int(code & (1<<hasSRID - 1))
	if c.short || order > 1 || iso >= 4000 || iso%1000 >= len(wkbKinds) || wkbKinds[iso%1000] == "" {
		return "", 0, errDamagedShape
	}
	return wkbKinds[iso%1000], 2 + max((iso/1000+1)/2, int(code>>hasZ&1+code>>hasM&1)), nil
}

func (c *cursor) wkbGeometry(depth int) (orb.Geometry, error) {
	kind, numbers, err := c.wkbHeader()
	if err != nil {
		return nil, err
	}
	if kind != "GeometryCollection" {
		coordinates, err := c.wkbCoordinates(kind, numbers)
		if err != nil {
			return nil, err
		}
		return coordinates.geometry(kind)
	}
	if depth == maxNesting {
		return nil, errTooDeep
	}
	members := make([]orb.Geometry, c.count(9))
	for i := range members {
		if members[i], err = c.wkbGeometry(depth + 1); err != nil {
			return nil, err
		}
	}
	return collect(members), c.check()
}

func (c *cursor) wkbCoordinates(kind string, numbers int) (n nest, err error) {
	switch kind {
	case "Point":
		if p := c.point(numbers); !math.IsNaN(p[0]) || !math.IsNaN(p[1]) { // else it is POINT EMPTY
			n = position(p)
		}
	case "LineString":
		n = line(c.points(c.count(8*numbers), numbers))
	case "Polygon":
		for range c.count(4) {
			_ = n.add(line(c.points(c.count(8*numbers), numbers))) // lines are of one depth
		}
	case "MultiPoint", "MultiLineString", "MultiPolygon":
		for i := c.count(9); i > 0 && err == nil; i-- {
			err = c.wkbPart(&n, kind)
		}
	}
	if err != nil {
		return n, err
	}
	return n, c.check()
}

func (c *cursor) wkbPart(whole *nest, wholeKind string) error {
	kind, numbers, err := c.wkbHeader()
	if err != nil {
		return err
	}
	if "Multi"+kind != wholeKind {
		return fmt.Errorf("a %s holds a %s: export the file again", wholeKind, kind)
	}
	part, err := c.wkbCoordinates(kind, numbers)
	if err != nil {
		return err
	}
	return whole.add(part)
}

func (c *cursor) check() error {
	if c.short {
		return errDamagedShape
	}
	return nil
}
