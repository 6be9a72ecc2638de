package fit

import . "github.com/gomlx/gomlx/core/graph"

// WithSlope returns value, and declares its gradient with respect to x. That saves the passes which
// differentiating it would take.
func WithSlope(value, x, slope *Node) *Node {
	sum := ReduceAllSum(IdentityWithCustomGradient(x, func(_, v *Node) *Node { return Mul(slope, v) }))
	return Add(StopGradient(value), Sub(sum, StopGradient(sum)))
}
