package curegraph

import (
	"context"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/vec"
	"github.com/cityvec/cityvec/matrix"
)

// addLayer adds the starting weights of a linear layer, drawn as PyTorch draws them.
func (m model) addLayer(rng *rand.Rand, name string, inputs, outputs int) {
	m[name] = fit.Linear(rng, inputs, outputs)
	m[name+" bias"] = asRow(fit.Linear(rng, inputs, outputs).Row(0))
}

// layer applies a linear layer inside a graph.
func layer(s *fit.Scope, name string, x *Node) *Node {
	rows := x.Shape().Dim(0)
	if rows%2 == 1 { // the Go backend sums a lone last row in an order that depends on the cores
		padded := Concatenate([]*Node{x, ZerosLike(Slice(x, AxisElem(0)))}, 0)
		return Slice(layer(s, name, padded), AxisRange(0, rows))
	}
	return Add(fit.Times(x, s.Weights[name]), s.Weights[name+" bias"])
}

// throughHead applies an encoder's head outside a graph.
func (m model) throughHead(x matrix.Dense) matrix.Dense {
	y := linalg.Product(linalg.AB, x, m[head])
	for i := range y.Rows {
		addScaled(y.Row(i), 1, m[head+" bias"].Values)
	}
	return y
}

// relu reads its slope off its result, in two passes where the gradient of Max takes five.
func relu(x *Node) (y *Node) {
	return fit.WithBackward(x, func(x *Node) *Node { return MaxScalar(x, 0) }, func(slope *Node) *Node { return Mul(slope, Sign(y)) })
}

func addScaled(sum []float32, weight float32, row []float32) {
	vec.AddRows(sum, row, []int32{0}, []float32{weight})
}

func asRow(values []float32) matrix.Dense {
	return matrix.Dense{Rows: 1, Cols: len(values), Values: values}
}

// stacked returns a matrix of rows that have one length.
func stacked(rows [][]float32) matrix.Dense {
	if len(rows) == 0 {
		return matrix.Dense{}
	}
	return matrix.Dense{Rows: len(rows), Cols: len(rows[0]), Values: slices.Concat(rows...)}
}

// spread puts row k of x in row rows[k] of a matrix with n rows, and zeros in the others.
func spread(x matrix.Dense, rows []int, n int) matrix.Dense {
	all := matrix.NewDense(n, x.Cols)
	for k, row := range rows {
		copy(all.Row(row), x.Row(k))
	}
	return all
}

func isZero(row []float32) bool {
	return !slices.ContainsFunc(row, func(v float32) bool { return v != 0 })
}

// sample draws k different numbers below n, or all of them if there are fewer, in a time that does not grow with n.
func sample(rng *rand.Rand, n, k int) []int {
	drawn, moved := make([]int, min(n, k)), map[int]int{}
	for i := range drawn {
		j := i + rng.IntN(n-i)
		drawn[i], moved[j] = j+moved[j], i+moved[i]-j
	}
	return drawn
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// eachRow calls work for every row in parallel, and stops early once ctx has ended.
func eachRow(ctx context.Context, rows int, work func(i int)) {
	parallel.Chunks(rows, 32, func(from, to int) {
		for i := from; i < to && ctx.Err() == nil; i++ {
			work(i)
		}
	})
}

// sparseRows builds a matrix from one list of cells per row. Cells of one column add up.
func sparseRows(ctx context.Context, rows, cols int, cells func(i int, add func(col int, value float32))) matrix.Sparse {
	parts := make([]matrix.Sparse, rows)
	eachRow(ctx, rows, func(i int) {
		var entries []matrix.Entry
		cells(i, func(col int, value float32) { entries = append(entries, matrix.Entry{Col: int32(col), Value: value}) })
		row := matrix.NewSparse(1, cols, entries)
		parts[i].Columns, parts[i].Values = slices.Clone(row.Columns), slices.Clone(row.Values)
	})
	m := matrix.Sparse{Rows: rows, Cols: cols, Starts: make([]int, rows+1)}
	for i, part := range parts {
		m.Starts[i+1] = m.Starts[i] + len(part.Values)
	}
	m.Columns, m.Values = make([]int32, 0, m.Starts[rows]), make([]float32, 0, m.Starts[rows])
	for _, part := range parts {
		m.Columns, m.Values = append(m.Columns, part.Columns...), append(m.Values, part.Values...)
	}
	return m
}

// product returns a × b.
func product(a, b matrix.Sparse) matrix.Sparse {
	return sparseRows(context.Background(), a.Rows, b.Cols, func(i int, add func(int, float32)) {
		rows, weights := a.Row(i)
		for k, row := range rows {
			columns, values := b.Row(int(row))
			for l, column := range columns {
				add(int(column), weights[k]*values[l])
			}
		}
	})
}

// addSparseRow adds a multiple of one of m's rows to sum.
func addSparseRow(sum []float32, weight float32, m matrix.Sparse, row int) {
	columns, values := m.Row(row)
	for k, column := range columns {
		sum[column] += weight * values[k]
	}
}
