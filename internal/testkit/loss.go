package testkit

import (
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
)

// OracleLoss checks a loss, and its gradient with respect to each named input, against the oracle.
func OracleLoss(t *testing.T, b compute.Backend, name string, inputs []string, loss func(in Fields, x []*Node) *Node) {
	t.Helper()
	Oracle(t, name, func(t *testing.T, in, want Fields) {
		var args []any
		for _, input := range inputs {
			m := in.Dense(input)
			args = append(args, tensors.FromFlatDataAndDimensions(m.Values, m.Rows, m.Cols))
		}
		got := MustNewExec(b, func(x []*Node) []*Node {
			value := loss(in, x)
			return append(autodiff.Gradient(value, x...), value)
		}).MustCall(args...)
		Close(t, "loss", tensors.MustCopyFlatData[float32](got[len(inputs)]), want.Flat("loss"), Float32)
		for i, input := range inputs {
			Close(t, "gradient of "+input, tensors.MustCopyFlatData[float32](got[i]), want.Flat("grad_"+input), Float32)
		}
	})
}
