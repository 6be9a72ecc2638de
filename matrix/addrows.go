package matrix

import "gonum.org/v1/gonum/blas/gonum"

// addRows adds the weighted rows of table, each as wide as sum, to sum.
func addRows(sum, table []float32, rows []int32, weights []float32) {
	for k, row := range rows {
		gonum.Implementation{}.Saxpy(len(sum), weights[k], table[int(row)*len(sum):], 1, sum, 1)
	}
}
