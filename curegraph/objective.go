package curegraph

import (
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/internal/fit"
)

// autocorrelation is Eq. 14 for all pairs of a step's circles, given their TF-IDF rows and their
// positions in kilometres. It is computed afresh because a city's whole matrix would be quadratic.
func autocorrelation(profiles, positions *Node) *Node {
	squares := ScalarZero(positions.Graph(), positions.DType())
	for axis := range positions.Shape().Dim(1) {
		// Differences, because |a|² + |b|² − 2ab loses the short distances in float32.
		along := Slice(positions, AxisRange(), AxisElem(axis))
		squares = Add(squares, Square(Sub(along, Reshape(along, 1, -1))))
	}
	km := MaxScalar(Sqrt(squares), leastKm)
	return StopGradient(Div(contrastive.Products(profiles, profiles), fit.Logarithm(OnePlus(km))))
}

// reconstruction is the first term of Eq. 19: the mean over i ≠ j of (S_ij − e_i·e_j)². Counted is a
// column with 1 for each circle and 0 for padding, where S must be 0 too.
func reconstruction(e, s, counted *Node) *Node {
	e = Mul(e, counted)
	rows := Iota(e.Graph(), shapes.Make(dtypes.Int32, e.Shape().Dim(0), 1), 0)
	residuals := Where(Equal(rows, Reshape(rows, 1, -1)), ScalarZero(e.Graph(), e.DType()), Sub(contrastive.Products(e, e), s))
	// The residuals R are symmetric, so the sum of their squares has the gradient 4Re. Saying so
	// saves a product and several passes over all the pairs.
	residuals = StopGradient(residuals)
	total := fit.WithSlope(ReduceAllSum(Square(residuals)), e, StopGradient(MulScalar(MatMul(residuals, e), 4)))
	n := StopGradient(ReduceAllSum(counted))
	return Div(total, MaxScalar(Mul(n, MinusOne(n)), 1))
}

// alignment is the second term of Eq. 19: the mean distance from a circle's first modality to each
// of its others, where both are there. Nodes is circles × modalities × width, and present is
// circles × modalities.
func alignment(nodes, present, counted *Node) *Node {
	modality := func(x *Node, m int) *Node { return Squeeze(Slice(x, AxisRange(), AxisElem(m)), 1) }
	total := ScalarZero(nodes.Graph(), nodes.DType())
	for m := 1; m < nodes.Shape().Dim(1); m++ {
		both := Mul(Mul(modality(present, 0), modality(present, m)), Reshape(counted, -1))
		total = Add(total, ReduceAllSum(Mul(contrastive.Distance(modality(nodes, 0), modality(nodes, m)), both)))
	}
	return Div(total, ReduceAllSum(counted))
}
