package curegraph

import (
	. "github.com/gomlx/gomlx/core/graph"
)

// Edges is a sparse graph cut into dense blocks, so that passing messages is a batched matrix
// product. A missing node has no edges at all, and its output is ignored.
type Edges struct {
	// Within has a block for each circle. Its factors are 1 between the circle's nodes, and from a node to itself.
	Within Blocks
	// Between joins the same modality's nodes of linked circles, with the factor 1/ln(km+1).
	Between Blocks
}

// Weighted returns the same edges with other factors.
func (e Edges) Weighted(factors func(Blocks) *Node) Edges {
	e.Within.Factors, e.Between.Factors = factors(e.Within), factors(e.Between)
	return e
}

// Propagate gives each node the sum of its sources' rows of x, weighted by the factors.
func (e Edges) Propagate(x *Node) *Node {
	return e.collect(func(b Blocks) *Node { return Einsum("bts,bsc->btc", b.Factors, b.Sources(x)) })
}

// Degrees is the sum of each node's factors, as nodes × 1.
func (e Edges) Degrees() *Node {
	return e.collect(func(b Blocks) *Node { return ReduceAndKeep(b.Factors, ReduceSum, -1) })
}

func (e Edges) collect(each func(Blocks) *Node) *Node {
	return e.Collect(each(e.Within), each(e.Between))
}

// Collect adds up each node's rows from both kinds of block, which are blocks × targets × c, into nodes × c.
func (e Edges) Collect(within, between *Node) *Node {
	return ScatterSum(Reshape(within, -1, within.Shape().Dim(2)), e.Between.targets, between, false, false)
}

// Blocks each join some target nodes to some source nodes. A target may be in several.
type Blocks struct {
	Factors *Node // blocks × targets × sources, with 0 where there is no edge

	targets, sources *Node // nil when the blocks take all nodes in order
}

func edgesOf(inputs []*Node) Edges {
	present := inputs[presentInput]
	return Edges{
		Within:  Blocks{Factors: Mul(ExpandAxes(present, 2), ExpandAxes(present, 1))},
		Between: Blocks{inputs[factorsInput], inputs[targetsInput], inputs[sourcesInput]},
	}
}

// Targets maps nodes × c to blocks × targets × c.
func (b Blocks) Targets(x *Node) *Node { return b.take(x, b.targets) }

// Sources maps nodes × c to blocks × sources × c.
func (b Blocks) Sources(x *Node) *Node { return b.take(x, b.sources) }

func (b Blocks) take(x, nodes *Node) *Node {
	if nodes == nil {
		return Reshape(x, b.Factors.Shape().Dim(0), -1, x.Shape().Dim(1))
	}
	return Gather(x, nodes)
}
