package baselines

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/internal/fit"
)

// entropy is the weighted cross-entropy of sigmoid(logits), where each logit counts as a one with the
// weight in ones, and as a zero with the rest of the weight in all. Its gradient is entropySlope.
func entropy(logits, ones, all *Node) *Node {
	softplus := Add(MaxScalar(logits, 0), fit.Logarithm(Reciprocal(Logistic(Abs(logits)))))
	return ReduceAllSum(Sub(Mul(all, softplus), Mul(ones, logits)))
}

func entropySlope(logits, ones, all *Node) *Node { return Sub(Mul(Logistic(logits), all), ones) }
