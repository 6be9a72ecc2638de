package spatial

import (
	"math"

	"github.com/paulmach/orb"
)

type indexedBox struct {
	orb.Bound
	index int
}

// boxTree is a bounding interval hierarchy (Wächter and Keller, 2006). It only finds the boxes
// around a point, with a quarter of an R-tree's work.
type boxTree struct {
	axis              int
	lowEnd, highStart float64 // how far the boxes of each half reach along the axis
	low, high         *boxTree
	boxes             []indexedBox // of a leaf
}

// newBoxTree reorders the boxes, and keeps them.
func newBoxTree(boxes []indexedBox) *boxTree {
	const leafBoxes = 6
	if len(boxes) <= leafBoxes {
		return &boxTree{boxes: boxes}
	}
	t, lows := &boxTree{lowEnd: math.Inf(-1), highStart: math.Inf(1)}, 0
	var middle float64
	t.axis, middle = widestSpread(boxes)
	for i := range boxes {
		if b := boxes[i]; b.Center()[t.axis] < middle {
			t.lowEnd = max(t.lowEnd, b.Max[t.axis])
			boxes[i], boxes[lows], lows = boxes[lows], b, lows+1
		} else {
			t.highStart = min(t.highStart, b.Min[t.axis])
		}
	}
	if lows == 0 || lows == len(boxes) { // they share one centre
		return &boxTree{boxes: boxes}
	}
	t.low, t.high = newBoxTree(boxes[:lows]), newBoxTree(boxes[lows:])
	return t
}

// widestSpread returns the axis along which the boxes' centres spread most, and their middle on it.
func widestSpread(boxes []indexedBox) (axis int, middle float64) {
	low := boxes[0].Center()
	high := low
	for i := range boxes {
		x, y := (boxes[i].Min[0]+boxes[i].Max[0])/2, (boxes[i].Min[1]+boxes[i].Max[1])/2
		low[0], low[1], high[0], high[1] = min(low[0], x), min(low[1], y), max(high[0], x), max(high[1], y)
	}
	if high[1]-low[1] > high[0]-low[0] {
		axis = 1
	}
	return axis, (low[axis] + high[axis]) / 2
}

// search calls found for each box that holds p, edges included.
func (t *boxTree) search(p orb.Point, found func(index int)) {
	for t.low != nil {
		if at := p[t.axis]; at > t.lowEnd {
			t = t.high
		} else {
			if at >= t.highStart {
				t.high.search(p, found)
			}
			t = t.low
		}
	}
	for i := range t.boxes {
		if b := &t.boxes[i]; b.Min[0] <= p[0] && p[0] <= b.Max[0] && b.Min[1] <= p[1] && p[1] <= b.Max[1] {
			found(b.index)
		}
	}
}
