package geofile

import (
	"encoding/binary"
	"math"

	"github.com/paulmach/orb"
)

// cursor reads binary values. Past the end it yields zeros and sets short, so callers check once.
type cursor struct {
	data  []byte
	order binary.ByteOrder
	short bool
}

func (c *cursor) take(n int) []byte {
	if n > len(c.data) {
		c.data, c.short = nil, true
		return make([]byte, n)
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

func (c *cursor) uint32() uint32 { return c.order.Uint32(c.take(4)) }

// count reads the length of a list whose items take at least size bytes, which must all be there.
func (c *cursor) count(size int) int {
	n := int(c.uint32())
	if n > len(c.data)/size {
		c.short = true
		return 0
	}
	return n
}

// point reads a position of that many numbers, and keeps the first two.
func (c *cursor) point(numbers int) orb.Point {
	raw := c.take(8 * numbers)
	return orb.Point{math.Float64frombits(c.order.Uint64(raw)), math.Float64frombits(c.order.Uint64(raw[8:]))}
}

func (c *cursor) points(n, numbers int) []orb.Point {
	points := make([]orb.Point, n)
	for i := range points {
		points[i] = c.point(numbers)
	}
	return points
}
