package linalg_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
)

func toGonum(x matrix.Dense) *mat.Dense {
	m := mat.NewDense(x.Rows, x.Cols, nil)
	m.Apply(func(i, j int, _ float64) float64 { return float64(x.Row(i)[j]) }, m)
	return m
}

func TestEigenMatchesGonum(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		n, rank := rapid.IntRange(1, 40).Draw(r, "n"), rapid.IntRange(1, 50).Draw(r, "rank")
		x := fit.Normal(fit.Random(rapid.Uint64().Draw(r, "seed"), ""), n, rank, 1)
		clear(x.Row(rapid.IntRange(0, n-1).Draw(r, "empty row")))
		var a mat.SymDense
		a.SymOuterK(1, toGonum(x))
		full := mat.DenseCopyOf(&a)
		values, vectors := linalg.Eigen(slices.Clone(full.RawMatrix().Data), n, n)

		var reference mat.EigenSym
		reference.Factorize(&a, false)
		want := reference.Values(nil)
		slices.Reverse(want)
		testkit.Close(t, "eigenvalues", values, want, 1e-9)
		var rebuilt mat.Dense
		v := mat.NewDense(n, n, vectors)
		rebuilt.Product(v.T(), mat.NewDiagDense(n, values), v)
		testkit.Close(t, "VᵀΛV", rebuilt.RawMatrix().Data, full.RawMatrix().Data, 1e-9)
	})
}

func TestOrthonormalDropsRepeatedColumns(t *testing.T) {
	x := fit.Normal(fit.Random(1, ""), 50, 20, 1)
	q := linalg.Orthonormal(matrix.Beside(x.Columns(0, 7), matrix.NewDense(50, 1), x))
	if q.Cols != 20 {
		t.Fatalf("got %d columns, want 20", q.Cols)
	}
	testkit.Close(t, "QQᵀx", linalg.Product(linalg.AB, q, linalg.Product(linalg.AtB, q, x)).Values, x.Values, 1e-4)
}

func TestLeadingAxesKeepWhatTheExactSVDKeeps(t *testing.T) {
	rng := fit.Random(2, "")
	x := linalg.Product(linalg.AB, fit.Normal(rng, 90, 12, 1), fit.Normal(rng, 12, 300, 1))
	var entries []matrix.Entry
	for i := range x.Values {
		if x.Values[i] += float32(rng.NormFloat64()); rng.IntN(3) == 0 {
			x.Values[i] = 0
		}
		entries = append(entries, matrix.Entry{Row: int32(i / x.Cols), Col: int32(i % x.Cols), Value: x.Values[i]})
	}
	var svd mat.SVD
	svd.Factorize(toGonum(x), mat.SVDNone)
	sparse := matrix.NewSparse(x.Rows, x.Cols, entries)
	for name, scores := range map[string]matrix.Dense{"dense": linalg.Project(x, 10), "sparse": sparse.Times(linalg.SparseAxes(sparse, 10))} {
		var lengths []float64
		for j := range scores.Cols {
			lengths = append(lengths, math.Sqrt(linalg.SumSquares(scores.Columns(j, j+1).Values)))
		}
		testkit.Close(t, name, lengths, svd.Values(nil)[:10], 0.01)
	}
}

func TestSparseProductMatchesGonum(t *testing.T) {
	testkit.Property(t, func(r *rapid.T) {
		rows, cols, width := rapid.IntRange(1, 9).Draw(r, "rows"), rapid.IntRange(1, 9).Draw(r, "cols"), rapid.IntRange(1, 170).Draw(r, "width")
		rng := fit.Random(rapid.Uint64().Draw(r, "seed"), "")
		a := mat.NewDense(rows, cols, nil)
		entries := make([]matrix.Entry, rng.IntN(40))
		for k := range entries {
			i, j, v := rng.IntN(rows), rng.IntN(cols), rng.Float32()
			entries[k] = matrix.Entry{Row: int32(j), Col: int32(i), Value: v}
			a.Set(i, j, a.At(i, j)+float64(v))
		}
		x := fit.Normal(rng, cols, width, 1)
		var want mat.Dense
		want.Mul(a, toGonum(x))
		testkit.Close(t, "product", matrix.NewSparse(cols, rows, entries).Transposed().Times(x).Values, want.RawMatrix().Data, 1e-5)
	})
}
