package forest

import (
	"math/rand/v2"
	"slices"
)

// grower holds the working memory for one tree at a time. A node owns the same range of every
// feature's list of rows, and a split partitions each range without disturbing its order.
type grower struct {
	Features
	y []float64

	random   *rand.Rand
	draws    []draw    // by row
	lists    [][]int32 // by feature: the rows drawn
	goesLeft []uint8   // by row
	scratch  []int32
	nodes    []node
}

// draw is how often a row was drawn, and that times its label's distance from its node's mean.
type draw struct{ weight, pull float64 }

func newGrower(f Features, y []float64) *grower {
	g := &grower{Features: f, y: y, draws: make([]draw, len(y)), goesLeft: make([]uint8, len(y)), scratch: make([]int32, len(y))}
	for range f.order {
		g.lists = append(g.lists, make([]int32, len(y)))
	}
	return g
}

func (g *grower) tree(random *rand.Rand) []node {
	clear(g.draws)
	for range g.y {
		g.draws[random.IntN(len(g.y))].weight++
	}
	var drawn int32
	for j, list := range g.lists {
		drawn = 0
		for _, row := range g.order[j] {
			list[drawn] = row
			drawn += count(g.draws[row].weight > 0)
		}
	}
	g.random, g.nodes = random, append(g.nodes[:0], node{})
	g.grow(0, 0, int(drawn))
	return slices.Clone(g.nodes)
}

func (g *grower) grow(at int32, from, to int) {
	mean, weight, pure := g.centre(g.lists[0][from:to])
	feature, size := -1, 0
	if !pure {
		feature, size = g.bestSplit(from, to, weight)
	}
	if feature < 0 {
		g.nodes[at] = node{value: mean}
		return
	}
	rows, values, left := g.lists[feature][from:to], g.values[feature], int32(len(g.nodes))
	g.nodes[at] = node{int32(feature), left, (float64(values[rows[size-1]]) + float64(values[rows[size]])) / 2}
	if len(rows) == 2 { // a third of all splits, and there is nothing left to partition for
		g.nodes = append(g.nodes, node{value: g.y[rows[0]]}, node{value: g.y[rows[1]]})
		return
	}
	g.nodes = append(g.nodes, node{}, node{})
	for i, row := range rows {
		g.goesLeft[row] = uint8(count(i < size))
	}
	for _, list := range g.lists {
		partition(list[from:to], g.goesLeft, g.scratch)
	}
	g.grow(left, from, from+size)
	g.grow(left+1, from+size, to)
}

// centre sets the rows' pulls, and returns their mean label, their weight and whether all agree.
func (g *grower) centre(rows []int32) (mean, weight float64, pure bool) {
	pure = true
	for _, row := range rows {
		mean += g.draws[row].weight * g.y[row]
		weight += g.draws[row].weight
		pure = pure && g.y[row] == g.y[rows[0]]
	}
	mean /= weight
	for _, row := range rows {
		g.draws[row].pull = g.draws[row].weight * (g.y[row] - mean)
	}
	return mean, weight, pure
}

// bestSplit returns the feature, or -1, and the number of rows on the left that lower the squared
// error most. Features tie often in small nodes, so the search starts at a random one.
func (g *grower) bestSplit(from, to int, weight float64) (feature, size int) {
	feature, best, first := -1, -1.0, g.random.IntN(len(g.lists))
	for k := range g.lists {
		j := (first + k) % len(g.lists)
		if left, gain := scan(g.lists[j][from:to], g.draws, g.values[j], weight, best); left > 0 {
			feature, size, best = j, left, gain
			if to-from == 2 {
				break
			}
		}
	}
	return feature, size
}

// scan looks along one feature for a gain above best. The fall in squared error is proportional
// to pull² / (left weight × right weight), which is compared without dividing.
func scan(rows []int32, draws []draw, values []float32, weight, best float64) (size int, gain float64) {
	var left, pull float64
	for i, row := range rows[:len(rows)-1] {
		d := draws[row]
		left, pull = left+d.weight, pull+d.pull
		if balance := left * (weight - left); pull*pull > best*balance && values[row] < values[rows[i+1]] {
			size, best = i+1, pull*pull/balance*(1+1e-12) // so that rounding breaks no tie
		}
	}
	return size, best
}

func partition(rows []int32, goesLeft []uint8, scratch []int32) {
	left := 0
	for i, row := range rows {
		rows[left], scratch[i-left] = row, row
		left += int(goesLeft[row])
	}
	copy(rows[left:], scratch)
}
