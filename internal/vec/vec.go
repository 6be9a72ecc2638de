// Package vec holds the few inner loops that neither GoMLX nor gonum offers with wide vector
// instructions. The plain loops here finish each slice, and do all the work in a build without
// GOEXPERIMENT=simd.
package vec

func dot(x, y []float64) (sum float64) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

func addScaled[T float32 | float64](y []T, a T, x []T) {
	for i := range y {
		y[i] += a * x[i]
	}
}

func rotate(x, y []float64, c, s float64) {
	for i := range x {
		x[i], y[i] = c*x[i]-s*y[i], s*x[i]+c*y[i]
	}
}

func addRows(sum, table []float32, rows []int32, weights []float32, from int) {
	if from == len(sum) {
		return
	}
	for k, row := range rows {
		addScaled(sum[from:], weights[k], table[int(row)*len(sum)+from:])
	}
}
