package fit

import . "github.com/gomlx/gomlx/core/graph"

// WithSlope returns value, and declares its gradient with respect to x. That saves the passes which
// differentiating it would take.
func WithSlope(value, x, slope *Node) *Node {
	sum := ReduceAllSum(IdentityWithCustomGradient(x, func(_, v *Node) *Node { return Mul(slope, v) }))
	return Add(StopGradient(value), Sub(sum, StopGradient(sum)))
}

// WithBackward returns forward(x), and declares how x's gradient follows from the result's.
func WithBackward(x *Node, forward, backward func(*Node) *Node) *Node {
	var slope *Node // gradients flow backwards, so it is set before it is used
	x = IdentityWithCustomGradient(x, func(_, _ *Node) *Node { return backward(slope) })
	return IdentityWithCustomGradient(forward(x), func(_, v *Node) *Node { slope = v; return v })
}

// Times is the matrix product x × w of a batch and a weight. For the weight's gradient, GoMLX would
// transpose both the batch and the product's gradient. This transposes only the narrower.
func Times(x, w *Node) *Node {
	return WithBackward(w, func(w *Node) *Node { return MatMul(x, w) }, func(slope *Node) *Node {
		if w.Shape().Dim(0) <= w.Shape().Dim(1) {
			return MatMul(Transpose(x, 0, 1), slope)
		}
		return Transpose(MatMul(Transpose(slope, 0, 1), x), 0, 1)
	})
}
