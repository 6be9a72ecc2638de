package baselines

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/matrix"
)

func (r *run) random(use string) *rand.Rand { return fit.Random(r.book.Seed, use) }

// uniform draws values between −limit and limit.
func uniform(rng *rand.Rand, rows, cols int, limit float64) matrix.Dense {
	m := fit.Linear(rng, rows, cols)
	linalg.Scale(m.Values, limit*math.Sqrt(float64(rows)))
	return m
}

// glorot draws a layer's weights as the graph networks' authors do.
func glorot(rng *rand.Rand, inputs, outputs int) matrix.Dense {
	return uniform(rng, inputs, outputs, math.Sqrt(6/float64(inputs+outputs)))
}

// stacked joins matrices of one width, top to bottom.
func stacked(parts ...matrix.Dense) (all matrix.Dense) {
	for _, part := range parts {
		all = matrix.Dense{Rows: all.Rows + part.Rows, Cols: part.Cols, Values: append(all.Values, part.Values...)}
	}
	return all
}

func total(values []float32) (sum float64) {
	for _, v := range values {
		sum += float64(v)
	}
	return sum
}

func isEmpty(m matrix.Sparse, row int) bool { return m.Starts[row] == m.Starts[row+1] }

func emptyRows(m matrix.Sparse) []int {
	return slices.DeleteFunc(lists.Indices(m.Rows), func(i int) bool { return !isEmpty(m, i) })
}

func filledRows(m matrix.Sparse) []int {
	return slices.DeleteFunc(lists.Indices(m.Rows), func(i int) bool { return isEmpty(m, i) })
}

// shifted returns rows as a batch lists them, for the part of a table that begins at offset.
func shifted[T int | int32](rows []T, offset int) []int32 {
	moved := make([]int32, len(rows))
	for k, row := range rows {
		moved[k] = int32(offset + int(row))
	}
	return moved
}

// mostSimilar returns, for each row, up to k of the candidate rows with which it has the largest
// positive cosine, best first and without itself. Ties go to the lower row. It stops early if ctx ends.
func mostSimilar(ctx context.Context, rows matrix.Sparse, candidates []int, k int) [][]int {
	const together = 64
	rows = linalg.UnitSparseRows(rows)
	found := make([][]int, rows.Rows)
	for queries := range slices.Chunk(lists.Indices(rows.Rows), together) {
		if ctx.Err() != nil {
			break
		}
		block := matrix.NewDense(rows.Cols, len(queries))
		for q, i := range queries {
			columns, values := rows.Row(i)
			for at, column := range columns {
				block.Row(int(column))[q] = values[at]
			}
		}
		cosines := rows.Times(block)
		parallel.For(len(queries), func(q int) {
			cosine := func(j int) float32 { return cosines.Values[j*len(queries)+q] }
			best, least := make([]int, 0, k+1), float32(0)
			for _, j := range candidates {
				if cosine(j) > least && j != queries[q] {
					rank, _ := slices.BinarySearchFunc(best, j, func(a, b int) int { return cmp.Or(cmp.Compare(cosine(b), cosine(a)), a-b) })
					if best = slices.Insert(best, rank, j); len(best) >= k {
						best, least = best[:k], cosine(best[k-1])
					}
				}
			}
			found[queries[q]] = best
		})
	}
	return found
}
