//go:build !goexperiment.simd

package vec

// Dot returns Σ x[i]·y[i].
func Dot(x, y []float64) float64 { return dot(x, y) }

// AddScaled adds a·x to y.
func AddScaled(y []float64, a float64, x []float64) { addScaled(y, a, x) }

// Rotate replaces x and y by c·x − s·y and s·x + c·y.
func Rotate(x, y []float64, c, s float64) { rotate(x, y, c, s) }

// AddRows adds the weighted rows of table, each as wide as sum, to sum.
func AddRows(sum, table []float32, rows []int32, weights []float32) {
	addRows(sum, table, rows, weights, 0)
}
