// Package linalg is dense linear algebra on the CPU: products through GoMLX's vectorised Go
// backend, and the decompositions that gonum's portable code makes too slow for a notebook.
package linalg

import (
	"slices"
	"sync"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/matrix"
)

// Form is a kind of product, as an Einstein sum.
type Form string

// The products of a and b.
const (
	AB  Form = "ik,kj->ij"
	ABt Form = "ik,jk->ij" // a × bᵀ
	AtB Form = "ki,kj->ij" // aᵀ × b
)

var executors = sync.OnceValue(func() map[Form]*Exec {
	b, err := backend.Choice{Name: backend.Go}.Open()
	if err != nil {
		panic(err) // the Go backend has nothing to load
	}
	all := map[Form]*Exec{}
	for _, form := range []Form{AB, ABt, AtB} {
		all[form] = MustNewExec(b, func(a, b *Node) *Node { return Einsum(string(form), a, b) }).SetMaxCache(-1)
	}
	return all
})

// blockRows is how many rows of a tall matrix go to the backend at once, which copies what it is given.
const blockRows = 4096

// Multiply returns a product of two row-major matrices, stored with aRows and bRows rows. Neither may be empty.
func Multiply[T float32 | float64](form Form, a []T, aRows int, b []T, bRows int) (product []T) {
	aCols, bCols := len(a)/aRows, len(b)/bRows
	block := func(from int) []T {
		to := min(aRows, from+blockRows)
		if form == AtB {
			return multiplyEven(form, a[from*aCols:to*aCols], to-from, b[from*bCols:to*bCols], to-from)
		}
		return multiplyEven(form, a[from*aCols:to*aCols], to-from, b, bRows)
	}
	product = block(0)
	if form != AtB && aRows > blockRows {
		product = slices.Grow(product, len(product)/blockRows*(aRows-blockRows))
	}
	for from := blockRows; from < aRows; from += blockRows {
		if form == AtB {
			accumulate(product, block(from))
		} else {
			product = append(product, block(from)...)
		}
	}
	return product
}

func accumulate[T float32 | float64](sums, terms []T) {
	for i, term := range terms {
		sums[i] += term
	}
}

// multiplyEven pads an odd number of result rows: a core that is handed one last row by itself
// sums it in another order, so its last bit would depend on the number of cores.
func multiplyEven[T float32 | float64](form Form, a []T, aRows int, b []T, bRows int) []T {
	rows, cols := aRows, len(a)/aRows
	if form == AtB {
		rows = cols
	}
	if rows == 1 || rows%2 == 0 {
		return multiply(form, a, aRows, b, bRows)
	}
	var product []T
	if form == AtB {
		padded := make([]T, len(a)+aRows)
		for i := range aRows {
			copy(padded[i*(cols+1):], a[i*cols:(i+1)*cols])
		}
		product = multiply(form, padded, aRows, b, bRows)
	} else {
		product = multiply(form, slices.Concat(a, make([]T, cols)), aRows+1, b, bRows)
	}
	return product[:len(product)/(rows+1)*rows]
}

func multiply[T float32 | float64](form Form, a []T, aRows int, b []T, bRows int) []T {
	left := tensors.FromFlatDataAndDimensions(a, aRows, len(a)/aRows)
	right := left
	if &a[0] != &b[0] || len(a) != len(b) || aRows != bRows {
		right = tensors.FromFlatDataAndDimensions(b, bRows, len(b)/bRows)
		defer right.MustFinalizeAll()
	}
	defer left.MustFinalizeAll()
	product := executors()[form].MustCall1(left, right)
	defer product.MustFinalizeAll()
	return tensors.MustCopyFlatData[T](product)
}

// Product is Multiply for float32 matrices.
func Product(form Form, a, b matrix.Dense) matrix.Dense {
	rows, cols := a.Rows, b.Cols
	switch form {
	case ABt:
		cols = b.Rows
	case AtB:
		rows = a.Cols
	}
	if len(a.Values) == 0 || len(b.Values) == 0 {
		return matrix.NewDense(rows, cols)
	}
	return matrix.Dense{Rows: rows, Cols: cols, Values: Multiply(form, a.Values, a.Rows, b.Values, b.Rows)}
}
