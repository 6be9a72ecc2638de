// Package matrix holds the two float32 containers that cityvec's packages hand to one another:
// Dense for vectors and features, Sparse for edges and word counts. Both are stored row by row.
package matrix

import "math"

// Dense is a Rows × Cols matrix.
type Dense struct {
	Rows, Cols int
	Values     []float32
}

// NewDense returns a matrix of zeros.
func NewDense(rows, cols int) Dense {
	return Dense{rows, cols, make([]float32, rows*cols)}
}

// Row returns row i, sharing the matrix's memory.
func (m Dense) Row(i int) []float32 {
	return m.Values[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols]
}

// Take returns a copy of the given rows, in the given order.
func (m Dense) Take(rows []int) Dense {
	taken := NewDense(len(rows), m.Cols)
	for i, row := range rows {
		copy(taken.Row(i), m.Row(row))
	}
	return taken
}

// Columns returns a copy of columns [from, to).
func (m Dense) Columns(from, to int) Dense {
	part := NewDense(m.Rows, to-from)
	for i := range m.Rows {
		copy(part.Row(i), m.Row(i)[from:to])
	}
	return part
}

// Finite reports whether the matrix is free of NaN and infinity.
func (m Dense) Finite() bool {
	for _, v := range m.Values {
		if math.IsNaN(float64(v - v)) {
			return false
		}
	}
	return true
}

// Beside joins matrices that have the same number of rows, left to right.
func Beside(parts ...Dense) Dense {
	cols := 0
	for _, part := range parts {
		cols += part.Cols
	}
	joined := NewDense(parts[0].Rows, cols)
	for i := range joined.Rows {
		row := joined.Row(i)
		for _, part := range parts {
			row = row[copy(row, part.Row(i)):]
		}
	}
	return joined
}

// Span returns rows [from, to), sharing the matrix's memory.
func (m Dense) Span(from, to int) Dense {
	return Dense{to - from, m.Cols, m.Values[from*m.Cols : to*m.Cols : to*m.Cols]}
}

// Clone returns a copy.
func (m Dense) Clone() Dense { return m.Columns(0, m.Cols) }
