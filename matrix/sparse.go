package matrix

import (
	"cmp"
	"slices"

	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/vec"
)

// Sparse is a Rows × Cols matrix in compressed rows. Each row's columns ascend, without repeats.
type Sparse struct {
	Rows, Cols int
	Starts     []int // row i is stored at [Starts[i], Starts[i+1])
	Columns    []int32
	Values     []float32
}

// Entry is one cell of a sparse matrix.
type Entry struct {
	Row, Col int32
	Value    float32
}

// NewSparse builds a matrix from entries in any order. Entries of one cell add up, to the same
// bits whatever their order, and cells that come to zero are left out.
func NewSparse(rows, cols int, entries []Entry) Sparse {
	ends := make([]int, rows+1)
	for _, e := range entries {
		ends[e.Row+1]++
	}
	for i := range rows {
		ends[i+1] += ends[i]
	}
	byRow := make([]Entry, len(entries))
	for _, e := range entries {
		byRow[ends[e.Row]] = e
		ends[e.Row]++
	}
	m := Sparse{rows, cols, make([]int, rows+1), make([]int32, 0, len(entries)), make([]float32, 0, len(entries))}
	from := 0
	for i := range rows {
		m.appendSums(byRow[from:ends[i]])
		from, m.Starts[i+1] = ends[i], len(m.Values)
	}
	return m
}

func (m *Sparse) appendSums(row []Entry) {
	slices.SortFunc(row, func(a, b Entry) int {
		if a.Col != b.Col {
			return int(a.Col - b.Col)
		}
		return cmp.Compare(a.Value, b.Value)
	})
	for i := 0; i < len(row); {
		col, sum := row[i].Col, 0.0
		for ; i < len(row) && row[i].Col == col; i++ {
			sum += float64(row[i].Value)
		}
		if sum != 0 {
			m.Columns, m.Values = append(m.Columns, col), append(m.Values, float32(sum))
		}
	}
}

// Row returns the columns and values stored in row i, sharing the matrix's memory.
func (m Sparse) Row(i int) (columns []int32, values []float32) {
	from, to := m.Starts[i], m.Starts[i+1]
	return m.Columns[from:to:to], m.Values[from:to:to]
}

// At returns the value of one cell.
func (m Sparse) At(row, col int) float32 {
	columns, values := m.Row(row)
	if k, found := slices.BinarySearch(columns, int32(col)); found {
		return values[k]
	}
	return 0
}

// Entries lists the stored cells, row by row.
func (m Sparse) Entries() []Entry {
	entries := make([]Entry, 0, len(m.Values))
	for i := range m.Rows {
		for k := m.Starts[i]; k < m.Starts[i+1]; k++ {
			entries = append(entries, Entry{int32(i), m.Columns[k], m.Values[k]})
		}
	}
	return entries
}

// Map returns a matrix with f applied to each stored cell, row by row. Cells mapped to zero are dropped.
func (m Sparse) Map(f func(row, col int, value float32) float32) Sparse {
	mapped := Sparse{m.Rows, m.Cols, make([]int, m.Rows+1), make([]int32, 0, len(m.Values)), make([]float32, 0, len(m.Values))}
	for i := range m.Rows {
		for k := m.Starts[i]; k < m.Starts[i+1]; k++ {
			if v := f(i, int(m.Columns[k]), m.Values[k]); v != 0 {
				mapped.Columns, mapped.Values = append(mapped.Columns, m.Columns[k]), append(mapped.Values, v)
			}
		}
		mapped.Starts[i+1] = len(mapped.Values)
	}
	return mapped
}

// Transposed returns the Cols × Rows transpose.
func (m Sparse) Transposed() Sparse {
	t := Sparse{m.Cols, m.Rows, make([]int, m.Cols+1), make([]int32, len(m.Values)), make([]float32, len(m.Values))}
	for _, col := range m.Columns {
		t.Starts[col+1]++
	}
	for j := range m.Cols {
		t.Starts[j+1] += t.Starts[j]
	}
	next := slices.Clone(t.Starts)
	for i := range m.Rows {
		for k := m.Starts[i]; k < m.Starts[i+1]; k++ {
			at := next[m.Columns[k]]
			t.Columns[at], t.Values[at] = int32(i), m.Values[k]
			next[m.Columns[k]]++
		}
	}
	return t
}

// RowSums returns the total of each row.
func (m Sparse) RowSums() []float64 {
	sums := make([]float64, m.Rows)
	for i := range sums {
		for _, v := range m.Values[m.Starts[i]:m.Starts[i+1]] {
			sums[i] += float64(v)
		}
	}
	return sums
}

// Shares returns the matrix with each row scaled to sum to 1, so that Times takes weighted means.
func (m Sparse) Shares() Sparse {
	sums := m.RowSums()
	return m.Map(func(row, _ int, v float32) float32 { return float32(float64(v) / sums[row]) })
}

// Times returns the product m × x, where x has m.Cols rows.
func (m Sparse) Times(x Dense) Dense {
	product := NewDense(m.Rows, x.Cols)
	parallel.Chunks(m.Rows, 64, func(from, to int) {
		clear(product.Span(from, to).Values) // a fresh page that is read before it is written faults twice
		for i := from; i < to; i++ {
			columns, values := m.Row(i)
			vec.AddRows(product.Row(i), x.Values, columns, values)
		}
	})
	return product
}

// Dense returns the matrix with its zeros written out.
func (m Sparse) Dense() Dense {
	dense := NewDense(m.Rows, m.Cols)
	for i := range m.Rows {
		for k := m.Starts[i]; k < m.Starts[i+1]; k++ {
			dense.Values[i*m.Cols+int(m.Columns[k])] = m.Values[k]
		}
	}
	return dense
}
