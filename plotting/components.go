package plotting

import (
	"errors"
	"image/color"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/cityvec/cityvec/matrix"
)

// components returns each row's score on the k leading principal components, by component.
func components(m matrix.Dense, k int) ([][]float64, error) {
	x := mat.NewDense(m.Rows, m.Cols, each(m.Values, func(v float32) float64 { return float64(v) }))
	var pc stat.PC
	if !pc.PrincipalComponents(x, nil) {
		return nil, errors.New("the principal components could not be found")
	}
	var axes, projected mat.Dense
	pc.VectorsTo(&axes)
	projected.Mul(x, &axes)
	scores := make([][]float64, k)
	for j := range scores {
		if scores[j] = make([]float64, m.Rows); j < projected.RawMatrix().Cols {
			mat.Col(scores[j], j, &projected)
		}
	}
	return scores, nil
}

// vectorColours puts the first component on the blue-yellow axis and the second on lightness. The
// third, which matters least, gets the red-green axis that some readers cannot see.
func vectorColours(m matrix.Dense) ([]color.NRGBA, error) {
	scores, err := components(m, 3)
	if err != nil {
		return nil, err
	}
	for j, steps := range []float64{3, 3, 2} {
		ascending := sorted(scores[j])
		low, high := quantile(ascending, 0.03), quantile(ascending, 0.97)
		for i, v := range scores[j] {
			scores[j][i] = math.Round(steps*min(1, max(-1, (2*v-low-high)/(high-low+1e-12)))) / steps
		}
	}
	colours := make([]color.NRGBA, m.Rows)
	for i := range colours {
		yellow, light, red := scores[0][i], scores[1][i], scores[2][i]
		r, g, b := color.YCbCrToRGB(uint8(138+62*light+14*yellow), uint8(128-62*yellow), uint8(124+22*yellow+34*red))
		colours[i] = color.NRGBA{r, g, b, 255}
	}
	return colours, nil
}
