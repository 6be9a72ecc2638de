package npy

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Layout says how an array's bytes are arranged.
type Layout struct {
	Type     string // as NumPy writes it, such as "<f8"
	Shape    []int
	ByColumn bool // Fortran order
}

// Decode reads an array from its bare bytes.
func (l Layout) Decode(data []byte) (Array, error) {
	size, value := l.element()
	if value == nil {
		return Array{}, fmt.Errorf("the array holds %.20q values, not plain numbers: save it as array.astype(float)", l.Type)
	}
	shape := l.Shape
	if len(shape) > 2 {
		shape = slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	}
	if len(shape) > 2 {
		return Array{}, fmt.Errorf("the array has %d dimensions, and a table has two", len(shape))
	}
	shape = append(slices.Clone(shape), 1, 1)
	rows, cols := shape[0], shape[1]
	switch {
	case rows > maxValues || cols > maxValues || rows*cols > maxValues:
		return Array{}, fmt.Errorf("the array is %d × %d, past the limit of %d values", rows, cols, maxValues)
	case rows < 0 || cols < 0 || rows*cols*size != len(data):
		return Array{}, errDamaged
	case len(data) == 0:
		return Array{}, nil
	}
	array := Array{rows, cols, make([]float64, rows*cols)}
	for k := range array.Values {
		at := k
		if l.ByColumn {
			at = k%rows*cols + k/rows
		}
		array.Values[at] = value(data[k*size:])
	}
	return array, nil
}

func (l Layout) element() (size int, value func([]byte) float64) {
	var order binary.ByteOrder = binary.LittleEndian
	if strings.HasPrefix(l.Type, ">") {
		order = binary.BigEndian
	}
	switch strings.TrimLeft(l.Type, "<>|=") {
	case "b1", "u1":
		return 1, func(b []byte) float64 { return float64(b[0]) }
	case "i1":
		return 1, func(b []byte) float64 { return float64(int8(b[0])) }
	case "u2":
		return 2, func(b []byte) float64 { return float64(order.Uint16(b)) }
	case "i2":
		return 2, func(b []byte) float64 { return float64(int16(order.Uint16(b))) }
	case "u4":
		return 4, func(b []byte) float64 { return float64(order.Uint32(b)) }
	case "i4":
		return 4, func(b []byte) float64 { return float64(int32(order.Uint32(b))) }
	case "u8":
		return 8, func(b []byte) float64 { return float64(order.Uint64(b)) }
	case "i8":
		return 8, func(b []byte) float64 { return float64(int64(order.Uint64(b))) }
	case "f2":
		return 2, func(b []byte) float64 { return half(order.Uint16(b)) }
	case "f4":
		return 4, func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) }
	case "f8":
		return 8, func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) }
	}
	return 0, nil
}

// half decodes IEEE 754 binary16.
func half(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}
