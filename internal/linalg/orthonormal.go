package linalg

import (
	"math"

	"github.com/cityvec/cityvec/internal/vec"
	"github.com/cityvec/cityvec/matrix"
)

// Orthonormal returns orthonormal columns that span those of x. Columns that add nothing to the
// ones before them are left out.
//
// It is Gram-Schmidt carried out on xᵀx, so that the tall matrix meets only fast products.
func Orthonormal(x matrix.Dense) matrix.Dense {
	if len(x.Values) == 0 {
		return x
	}
	n, wide := x.Cols, widened(x.Values)
	gram := Multiply(AtB, wide, x.Rows, wide, x.Rows)
	var mixes, images []float64 // per kept column: its weights on x's columns, and gram times those
	for j := range n {
		mix, image := make([]float64, n), append([]float64(nil), gram[j*n:(j+1)*n]...)
		mix[j] = 1
		for at := 0; at < len(mixes); at += n {
			overlap := images[at+j]
			vec.AddScaled(mix[:j], -overlap, mixes[at:])
			vec.AddScaled(image[j:], -overlap, images[at+j:])
		}
		if image[j] <= 1e-11*gram[j*n+j] {
			continue
		}
		scale := 1 / math.Sqrt(image[j])
		for i := range n {
			mixes, images = append(mixes, scale*mix[i]), append(images, scale*image[i])
		}
	}
	basis := matrix.NewDense(x.Rows, len(mixes)/n)
	if basis.Cols > 0 {
		for i, v := range Multiply(ABt, wide, x.Rows, mixes, basis.Cols) {
			basis.Values[i] = float32(v)
		}
	}
	return basis
}
