package matrix_test

import (
	"fmt"

	"github.com/cityvec/cityvec/matrix"
)

func ExampleDense() {
	m := matrix.Dense{Rows: 3, Cols: 2, Values: []float32{1, 2, 3, 4, 5, 6}}
	fmt.Println(m.Row(1), m.Take([]int{2, 0}).Values, m.Span(1, 3).Values, m.Columns(1, 2).Values, m.Finite())
	// Output: [3 4] [5 6 1 2] [3 4 5 6] [2 4 6] true
}

func ExampleNewDense() {
	m := matrix.NewDense(2, 2)
	before := m.Clone()
	m.Row(1)[0] = 7
	fmt.Println(before.Values, m.Values)
	// Output: [0 0 0 0] [0 0 7 0]
}

func ExampleBeside() {
	left := matrix.Dense{Rows: 2, Cols: 1, Values: []float32{1, 2}}
	right := matrix.Dense{Rows: 2, Cols: 2, Values: []float32{3, 4, 5, 6}}
	fmt.Println(matrix.Beside(left, right).Row(1))
	// Output: [2 5 6]
}

func ExampleNewSparse() {
	trips := matrix.NewSparse(2, 3, []matrix.Entry{{Row: 1, Col: 2, Value: 4}, {Row: 0, Col: 1, Value: 1}, {Row: 1, Col: 2, Value: 1}})
	fmt.Println(trips.Entries(), trips.RowSums(), trips.Transposed().At(2, 1))
	fmt.Println(trips.Row(1))
	// Output:
	// [{0 1 1} {1 2 5}] [1 5] 5
	// [2] [5]
}

func ExampleSparse_Map() {
	trips := matrix.NewSparse(1, 2, []matrix.Entry{{Col: 0, Value: 1}, {Col: 1, Value: 5}})
	beyondOne := trips.Map(func(_, _ int, count float32) float32 { return count - 1 })
	fmt.Println(beyondOne.Entries(), beyondOne.Dense().Values)
	// Output: [{0 1 4}] [0 4]
}

// Shares and Times together take weighted means.
func ExampleSparse_Times() {
	trips := matrix.NewSparse(1, 2, []matrix.Entry{{Col: 0, Value: 3}, {Col: 1, Value: 1}})
	destinations := matrix.Dense{Rows: 2, Cols: 1, Values: []float32{10, 30}}
	fmt.Println(trips.Shares().Times(destinations).Values)
	// Output: [15]
}
