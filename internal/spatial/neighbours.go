package spatial

import (
	"cmp"
	"math"
	"slices"

	"github.com/paulmach/orb"
)

// Neighbour is a point found by a search: its place in the indexed list, and its distance.
type Neighbour struct {
	Index int
	Km    float64
}

// Points is a k-d tree over positions. It is safe for concurrent searches.
type Points struct {
	nodes []node // each range's middle node splits the rest of it
}

type node struct {
	at          XYZ
	index, axis int
}

// IndexPoints builds the tree.
func IndexPoints(points []orb.Point) *Points {
	nodes := make([]node, len(points))
	for i, p := range points {
		nodes[i] = node{at: ToXYZ(p), index: i}
	}
	split(nodes)
	return &Points{nodes}
}

const leafSize = 12

func split(nodes []node) {
	if len(nodes) <= leafSize {
		return
	}
	axis, widest := 0, 0.0
	for a := range 3 {
		low, high := math.Inf(1), math.Inf(-1)
		for i := range nodes {
			low, high = min(low, nodes[i].at[a]), max(high, nodes[i].at[a])
		}
		if high-low > widest {
			axis, widest = a, high-low
		}
	}
	slices.SortFunc(nodes, func(a, b node) int { return cmp.Compare(a.at[axis], b.at[axis]) })
	middle := len(nodes) / 2
	nodes[middle].axis = axis
	split(nodes[:middle])
	split(nodes[middle+1:])
}

// visit calls found for each node within *reach (squared kilometres), which found may shrink.
func visit(nodes []node, from XYZ, reach *float64, found func(index int, squaredKm float64)) {
	if len(nodes) <= leafSize {
		for i := range nodes {
			if d := from.squaredKm(nodes[i].at); d <= *reach {
				found(nodes[i].index, d)
			}
		}
		return
	}
	middle := len(nodes) / 2
	near, far := nodes[:middle], nodes[middle+1:]
	gap := from[nodes[middle].axis] - nodes[middle].at[nodes[middle].axis]
	if gap > 0 {
		near, far = far, near
	}
	visit(near, from, reach, found)
	if gap*gap <= *reach {
		visit(nodes[middle:middle+1], from, reach, found)
		visit(far, from, reach, found)
	}
}

// Nearest returns up to k points that keep accepts (all, if it is nil), nearest first.
// Ties go to the lower index.
func (t *Points) Nearest(from orb.Point, k int, keep func(index int) bool) []Neighbour {
	k = min(k, len(t.nodes))
	if k <= 0 {
		return nil
	}
	best, reach := make([]Neighbour, 0, k+1), math.Inf(1)
	visit(t.nodes, ToXYZ(from), &reach, func(index int, squaredKm float64) {
		if keep != nil && !keep(index) {
			return
		}
		at := len(best)
		for at > 0 && (best[at-1].Km > squaredKm || best[at-1].Km == squaredKm && best[at-1].Index > index) {
			at--
		}
		if best = slices.Insert(best, at, Neighbour{index, squaredKm}); len(best) >= k {
			best, reach = best[:k], best[k-1].Km
		}
	})
	for i := range best {
		best[i].Km = math.Sqrt(best[i].Km)
	}
	return best
}

// Within returns the points at most km away, by ascending index.
func (t *Points) Within(from orb.Point, km float64) []Neighbour {
	var inside []Neighbour
	reach := km * km
	visit(t.nodes, ToXYZ(from), &reach, func(index int, squaredKm float64) {
		inside = append(inside, Neighbour{index, math.Sqrt(squaredKm)})
	})
	slices.SortFunc(inside, func(a, b Neighbour) int { return a.Index - b.Index })
	return inside
}
