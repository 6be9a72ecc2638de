package contrastive

import (
	. "github.com/gomlx/gomlx/core/graph"
)

// Norm returns the length of x along its last axis, as sqrt(Σx² + 1e-12), so that its gradient
// stays finite at zero.
func Norm(x *Node) *Node {
	// Differentiating one factor and doubling the small sum saves two passes over x.
	squares := ReduceSum(Mul(x, StopGradient(x)), -1)
	squares = IdentityWithCustomGradient(squares, func(_, v *Node) *Node { return Add(v, v) })
	return Sqrt(AddScalar(squares, 1e-12))
}

// Distance returns the Euclidean distance between matching rows of a and b.
func Distance(a, b *Node) *Node { return Norm(Sub(a, b)) }

// Unit scales x to length 1 along its last axis.
func Unit(x *Node) *Node { return Mul(x, ExpandAxes(Reciprocal(Norm(x)), -1)) }

// Products returns the dot product of every row of a with every row of b.
func Products(a, b *Node) *Node { return Einsum("id,jd->ij", a, b) }

// Cosines returns the cosine of every row of a with every row of b.
func Cosines(a, b *Node) *Node { return Products(Unit(a), Unit(b)) }

// Triplet is max(0, margin + dist(anchor, positive) − dist(anchor, negative)).
func Triplet(anchor, positive, negative *Node, margin float64) *Node {
	return ReduceAllMean(Hinges(anchor, positive, negative, margin))
}

// Hinges is each triplet's own loss, of which [Triplet] is the mean.
func Hinges(anchor, positive, negative *Node, margin float64) *Node {
	return MaxScalar(AddScalar(Sub(Distance(positive, anchor), Distance(negative, anchor)), margin), 0)
}

// InfoNCE asks each row of a to pick its own row of b from all of b, by cosine over temperature.
func InfoNCE(a, b *Node, temperature float64) *Node {
	a, b = DivScalar(Unit(a), temperature), Unit(b)
	return ReduceAllMean(Sub(LogSumExp(Products(a, b)), ReduceSum(Mul(a, b), -1)))
}

// SupCon is the supervised contrastive loss: each row of x is drawn to the other rows with its
// label, against all rows but itself. Rows whose label is unique in the batch are skipped.
func SupCon(x, labels *Node, temperature float64) *Node {
	g, dtype := x.Graph(), x.DType()
	labels = Reshape(labels, -1, 1)
	self := ConvertDType(Diagonal(g, x.Shape().Dim(0)), dtype)
	positives := Sub(ConvertDType(Equal(labels, Reshape(labels, 1, -1)), dtype), self)
	counts := StopGradient(ReduceSum(positives, -1))
	logits := DivScalar(Cosines(x, x), temperature)
	others := LogSumExp(Sub(logits, MulScalar(self, 1e9)))
	losses := Sub(others, Div(ReduceSum(Mul(logits, StopGradient(positives)), -1), MaxScalar(counts, 1)))
	scored := MinScalar(counts, 1)
	return Div(ReduceAllSum(Mul(losses, scored)), MaxScalar(ReduceAllSum(scored), 1))
}

// LogSumExp returns ln Σ exp(x) along the last axis, without overflow.
func LogSumExp(x *Node) *Node {
	largest := StopGradient(ReduceMax(x, -1))
	return Add(Log(ReduceSum(Exp(Sub(x, ExpandAxes(largest, -1))), -1)), largest)
}
