// Package npy reads and writes NumPy's .npy files of numbers.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// Array is a matrix stored row by row. A vector has one column, and a scalar one row too.
type Array struct {
	Rows, Cols int
	Values     []float64
}

// At returns one value.
func (a Array) At(row, col int) float64 { return a.Values[row*a.Cols+col] }

// maxValues is the size of the largest array that is read.
const maxValues = 1 << 30

const magic = "\x93NUMPY"

var errDamaged = errors.New("the file is cut short or damaged: save it again with numpy.save")

// Read reads a file of integers, floats or booleans with at most two dimensions longer than 1.
func Read(path string) (Array, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Array{}, err
	}
	array, err := Parse(content)
	if err != nil {
		return Array{}, fmt.Errorf("%s: %w", path, err)
	}
	return array, nil
}

// Parse is Read for a file's content.
func Parse(content []byte) (Array, error) {
	rest, isNPY := bytes.CutPrefix(content, []byte(magic))
	if !isNPY || len(rest) < 6 {
		return Array{}, errors.New("this is not a .npy file: save the array with numpy.save")
	}
	start, length := 4, uint64(binary.LittleEndian.Uint16(rest[2:]))
	switch rest[0] {
	case 1:
	case 2, 3:
		start, length = 6, uint64(binary.LittleEndian.Uint32(rest[2:]))
	default:
		return Array{}, fmt.Errorf("version %d of the .npy format is not supported", rest[0])
	}
	if rest = rest[start:]; length > uint64(len(rest)) {
		return Array{}, errDamaged
	}
	layout, err := parseHeader(string(rest[:length]))
	if err != nil {
		return Array{}, err
	}
	return layout.Decode(rest[length:])
}

func parseHeader(header string) (layout Layout, err error) {
	field := func(name, pattern string) []string {
		return regexp.MustCompile(`['"]` + name + `['"]\s*:\s*` + pattern).FindStringSubmatch(header)
	}
	descr, order, shape := field("descr", `['"]?([^'"]+)`), field("fortran_order", `(True|False)`), field("shape", `\(([^)]*)\)`)
	if descr == nil || order == nil || shape == nil {
		return layout, errDamaged
	}
	layout = Layout{Type: descr[1], ByColumn: order[1] == "True"}
	for _, size := range strings.FieldsFunc(shape[1], func(r rune) bool { return r == ',' || r == ' ' || r == 'L' }) {
		n, err := strconv.Atoi(size)
		if err != nil {
			return layout, errDamaged
		}
		layout.Shape = append(layout.Shape, n)
	}
	return layout, nil
}

// Write writes a matrix, given row by row.
func Write[T float32 | float64](w io.Writer, rows, cols int, values []T) error {
	header := fmt.Sprintf("{'descr': '<f%d', 'fortran_order': False, 'shape': (%d, %d), }", binary.Size(T(0)), rows, cols)
	header += strings.Repeat(" ", 63-(len(magic)+4+len(header))%64) + "\n" // the data starts at a multiple of 64
	start := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(header)))
	if _, err := w.Write(append(start, header...)); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, values)
}
