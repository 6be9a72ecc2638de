package fit

import (
	"math"

	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
)

// Logarithm is ln x, for x ≥ 1, to within 4e-6, where no gradient is needed.
// The Go backend's Log has no vector code, but its Exp has.
func Logarithm(x *Node) *Node {
	// A float's bits, read as an integer, are within 0.03 of a linear function of its logarithm.
	y := AddScalar(MulScalar(ConvertDType(Bitcast(x, dtypes.Int32), dtypes.Float32), math.Ln2/(1<<23)), 0.03-127*math.Ln2)
	guess := Exp(y)
	return Add(y, Div(Sub(x, guess), MulScalar(Add(x, guess), 0.5))) // Halley's step
}
