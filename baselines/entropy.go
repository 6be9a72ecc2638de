package baselines

import (
	. "github.com/gomlx/gomlx/core/graph"
)

// entropy is the weighted cross-entropy of sigmoid(logits), where each logit counts as a one with the
// weight in ones, and as a zero with the rest of the weight in all. Its gradient is entropySlope.
func entropy(logits, ones, all *Node) *Node {
	softplus := Sub(MaxScalar(logits, 0), Log(Logistic(Abs(logits))))
	return ReduceAllSum(Sub(Mul(all, softplus), Mul(ones, logits)))
}

func entropySlope(logits, ones, all *Node) *Node { return Sub(Mul(Logistic(logits), all), ones) }

// withSlope returns value, and declares its gradient with respect to x. That saves the passes which
// differentiating it would take.
func withSlope(value, x, slope *Node) *Node {
	sum := ReduceAllSum(IdentityWithCustomGradient(x, func(_, v *Node) *Node { return Mul(slope, v) }))
	return Add(StopGradient(value), Sub(sum, StopGradient(sum)))
}
