package eval

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/testkit"
)

func TestShapleyValuesMatchTheOracle(t *testing.T) {
	testkit.Oracle(t, "shapley", func(t *testing.T, in, want testkit.Fields) {
		rows := func(name string) *mat.Dense { return mat.NewDense(len(in.Rows(name)), 5, in.Flat(name)) }
		predict := func(x *mat.Dense) (predicted []float64) {
			for i := range x.RawMatrix().Rows {
				row := x.RawRowView(i)
				predicted = append(predicted, in.Number("intercept")+floats.Dot(in.Flat("coef"), row)+in.Number("interaction")*row[0]*row[2]*row[4])
			}
			return predicted
		}
		blocks := lists.Map(in.Rows("groups"), func(columns []float64) embedding.Block {
			return embedding.Block{From: int(columns[0]), To: int(columns[0]) + len(columns)}
		})
		base, values := game{predict, blocks, rows("background")}.play(t.Context(), rows("x"))
		testkit.Close(t, "base", []float64{base}, want.Flat("base"), testkit.Float64)
		for i, row := range want.Rows("values") {
			testkit.Close(t, "values", lists.Map(values, func(block []float64) float64 { return block[i] }), row, testkit.Float64)
		}
	})
}
