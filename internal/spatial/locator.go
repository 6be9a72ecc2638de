package spatial

import (
	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/parallel"
)

// Locator finds the shape that covers a point. A shape covers its inside and its whole outline,
// the edges of its holes included. Where several cover a point, as on a shared border, the first
// of them gets it. A Locator is safe for concurrent use.
type Locator struct {
	shapes []orb.MultiPolygon
	parts  []part // in the order of their shapes
	tree   *boxTree
}

// NewLocator indexes shapes, which must not change afterwards.
func NewLocator(shapes []orb.MultiPolygon) *Locator {
	l := &Locator{shapes: shapes, parts: make([]part, 0, len(shapes))}
	for i, shape := range shapes {
		for _, polygon := range shape {
			if len(polygon) > 0 && len(polygon[0]) > 0 {
				l.parts = append(l.parts, part{shape: i, rings: polygon})
			}
		}
	}
	boxes := make([]indexedBox, len(l.parts))
	parallel.Chunks(len(l.parts), 256, func(from, to int) {
		for i := from; i < to; i++ {
			b := l.parts[i].rings[0].Bound()
			l.parts[i].cutIntoBands(b)
			boxes[i] = indexedBox{b, i}
		}
	})
	l.tree = newBoxTree(boxes)
	return l
}

// Locate returns the index of the shape that gets the point, or -1.
func (l *Locator) Locate(p orb.Point) int { return l.LocateExcept(p, -1) }

// LocateExcept is Locate without one of the shapes.
func (l *Locator) LocateExcept(p orb.Point, except int) int {
	best := -1
	l.tree.search(p, func(i int) {
		if part := &l.parts[i]; part.shape != except && (best < 0 || part.shape < best) && part.covers(p) {
			best = part.shape
		}
	})
	return best
}

// Isolated returns the shapes that neither touch another nor come within about a metre of one.
func (l *Locator) Isolated() []int {
	touches := make([]bool, len(l.shapes))
	for i := range l.shapes {
		if other := l.anyNeighbour(i); other >= 0 {
			touches[i], touches[other] = true, true
		}
	}
	var isolated []int
	for i, shape := range l.shapes {
		if !touches[i] && len(shape) > 0 {
			isolated = append(isolated, i)
		}
	}
	return isolated
}

func (l *Locator) anyNeighbour(shape int) int {
	const gap = 1e-5 // degrees; simplified or reprojected borders no longer meet exactly
	for _, polygon := range l.shapes[shape] {
		for _, ring := range polygon {
			for _, v := range ring {
				for _, step := range [...]orb.Point{{0, 0}, {gap, gap}, {-gap, gap}, {gap, -gap}, {-gap, -gap}} {
					if other := l.LocateExcept(orb.Point{v[0] + step[0], v[1] + step[1]}, shape); other >= 0 {
						return other
					}
				}
			}
		}
	}
	return -1
}
