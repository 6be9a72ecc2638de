package linalg

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/cityvec/cityvec/matrix"
)

func asGonum(x matrix.Dense) *mat.Dense { return mat.NewDense(x.Rows, x.Cols, widened(x.Values)) }

func TestTallMatricesGiveTheSameInBlocks(t *testing.T) {
	tall, small := gaussian(2*blockRows+1, 5), gaussian(5, 5)
	for form, c := range map[Form]struct {
		b           matrix.Dense
		left, right mat.Matrix
	}{
		AB:  {small, asGonum(tall), asGonum(small)},
		ABt: {small, asGonum(tall), asGonum(small).T()},
		AtB: {tall.Columns(1, 4), asGonum(tall).T(), asGonum(tall.Columns(1, 4))},
	} {
		var want mat.Dense
		want.Mul(c.left, c.right)
		if !mat.EqualApprox(asGonum(Product(form, tall, c.b)), &want, 1e-3) {
			t.Errorf("%s differs from gonum's product", form)
		}
	}
	x := Product(AB, tall, small)
	got, want := ProjectBeside([]matrix.Dense{x.Columns(0, 2), x.Columns(2, 5)}, 3), Project(x, 3)
	if apart := math.Sqrt(SquaredDistance(got.Values, want.Values) / SumSquares(want.Values)); got.Cols != 3 || !(apart < 1e-4) {
		t.Errorf("the projection of the parts is %v from that of the whole", apart)
	}
}
