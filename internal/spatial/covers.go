package spatial

import (
	"iter"

	"github.com/paulmach/orb"
)

// part is one polygon of a shape. A detailed one lists its edges by band of latitude, so that a
// point meets only the few edges at its own height.
type part struct {
	shape         int
	rings         orb.Polygon
	bands         [][]edge
	south, height float64
}

// edge always runs upwards, so that the two polygons beside it round alike and no point slips
// between them.
type edge struct{ low, high orb.Point }

func between(a, b orb.Point) edge {
	if b[1] < a[1] {
		return edge{b, a}
	}
	return edge{a, b}
}

func (p *part) edges() iter.Seq[edge] {
	return func(yield func(edge) bool) {
		for _, ring := range p.rings {
			for i, a := range ring {
				b := ring[0]
				if i+1 < len(ring) {
					b = ring[i+1]
				}
				if !yield(between(a, b)) {
					return
				}
			}
		}
	}
}

func (p *part) cutIntoBands(bound orb.Bound) {
	p.south, p.height = bound.Min[1], bound.Max[1]-bound.Min[1]
	count, climb := 0, 0.0
	for e := range p.edges() {
		count, climb = count+1, climb+e.high[1]-e.low[1]
	}
	if count < 128 || !(p.height > 0) {
		return
	}
	// An edge is listed in each band that it crosses, so a comb gets fewer bands than a disc.
	p.bands = make([][]edge, max(1, min(count/16, int(float64(count)*p.height/climb))))
	for e := range p.edges() {
		for band := p.band(e.low[1]); band <= p.band(e.high[1]); band++ {
			p.bands[band] = append(p.bands[band], e)
		}
	}
}

func (p *part) band(lat float64) int {
	return max(0, min(len(p.bands)-1, int((lat-p.south)/p.height*float64(len(p.bands)))))
}

// covers counts the edges that a ray going east crosses.
func (p *part) covers(at orb.Point) bool {
	inside := false
	if p.bands != nil {
		for _, e := range p.bands[p.band(at[1])] {
			if e.spans(at) && e.holds(at, &inside) {
				return true
			}
		}
		return inside
	}
	for _, ring := range p.rings {
		for i, before := 0, len(ring)-1; i < len(ring); i, before = i+1, i {
			a, b := ring[before][1], ring[i][1]
			if (a <= at[1] || b <= at[1]) && (a >= at[1] || b >= at[1]) && between(ring[before], ring[i]).holds(at, &inside) {
				return true
			}
		}
	}
	return inside
}

func (e edge) spans(at orb.Point) bool { return e.low[1] <= at[1] && at[1] <= e.high[1] }

// holds reports whether a point at the edge's height lies on it, and flips inside if it lies to
// the west.
func (e edge) holds(at orb.Point, inside *bool) bool {
	// The conversions forbid fused multiply-adds, which would round otherwise on Arm.
	side := float64((e.high[0]-e.low[0])*(at[1]-e.low[1])) - float64((e.high[1]-e.low[1])*(at[0]-e.low[0]))
	if side > 0 && at[1] < e.high[1] {
		*inside = !*inside
	}
	if side == 0 && e.low[1] < e.high[1] {
		return true
	}
	return side == 0 && min(e.low[0], e.high[0]) <= at[0] && at[0] <= max(e.low[0], e.high[0])
}
