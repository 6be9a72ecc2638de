// Package pickle reads Python pickles as data only: containers, numbers, text and NumPy arrays.
// Nothing that a pickle names is ever run, and any other class is refused.
package pickle

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	gopickle "github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"

	"github.com/cityvec/cityvec/internal/npy"
)

// Array reads a NumPy array, or lists of integers of one length, each of which becomes a row.
func Array(path string) (npy.Array, error) {
	return read(path, func(value any) (array npy.Array) {
		if numpy, isNumpy := value.(*ndarray); isNumpy {
			return numpy.Array
		}
		for _, row := range items(value) {
			for _, item := range items(row) {
				array.Values = append(array.Values, float64(item.(int)))
			}
			if array.Rows, array.Cols = array.Rows+1, len(items(row)); len(array.Values) != array.Rows*array.Cols {
				panic("its lists differ in length")
			}
		}
		return array
	})
}

// Numbering reads a dictionary of dictionaries. The one under key numbers names from 0, and those
// names are returned in the order of their numbers.
func Numbering(path, key string) ([]string, error) {
	return read(path, func(value any) []string {
		entries := *value.(*types.Dict).MustGet(key).(*types.Dict)
		names := make([]string, len(entries))
		for _, entry := range entries {
			names[entry.Value.(int)] = fmt.Sprint(entry.Key)
		}
		return names
	})
}

// read turns panics into errors, since both the unpickler and convert assert the types they need.
func read[T any](path string, convert func(any) T) (result T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s does not hold what was expected: %v", path, cause)
		}
	}()
	unpickler := gopickle.NewUnpickler(bufio.NewReader(file))
	unpickler.FindClass = findClass
	value, err := unpickler.Load()
	if err != nil {
		return result, fmt.Errorf("%s cannot be read as plain data: %w", path, err)
	}
	return convert(value), nil
}

func items(value any) []any {
	if tuple, isTuple := value.(*types.Tuple); isTuple {
		return *tuple
	}
	return *value.(*types.List)
}

type function func(args ...any) (any, error)

func (f function) Call(args ...any) (any, error) { return f(args...) }

func findClass(module, name string) (any, error) {
	switch library, _, _ := strings.Cut(module, "."); library + "." + name {
	case "numpy.ndarray", "numpy._reconstruct":
		return function(func(...any) (any, error) { return &ndarray{}, nil }), nil
	case "numpy.dtype":
		return function(func(args ...any) (any, error) { return &dtype{args[0].(string)}, nil }), nil
	case "numpy.scalar":
		return function(scalar), nil
	}
	return nil, fmt.Errorf("it asks for %s.%s, which is code", module, name)
}

func scalar(args ...any) (any, error) {
	array, err := npy.Layout{Type: args[0].(*dtype).name}.Decode(args[1].([]byte))
	if err != nil {
		return nil, err
	}
	if v := array.Values[0]; v == float64(int(v)) {
		return int(v), nil
	}
	return array.Values[0], nil
}

type dtype struct{ name string }

// PySetState takes the byte order.
func (d *dtype) PySetState(state any) error {
	d.name = items(state)[1].(string) + d.name
	return nil
}

type ndarray struct{ npy.Array }

// PySetState takes a version, the shape, the type, the order and the bytes.
func (a *ndarray) PySetState(state any) (err error) {
	fields := items(state)
	layout := npy.Layout{Type: fields[2].(*dtype).name, ByColumn: fields[3].(bool)}
	for _, size := range items(fields[1]) {
		layout.Shape = append(layout.Shape, size.(int))
	}
	a.Array, err = layout.Decode(fields[4].([]byte))
	return err
}
