package testkit

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/cityvec/cityvec/matrix"
)

// The oracle's tolerances.
const (
	Float64 = 1e-8
	Float32 = 1e-3
)

// Fields are the named inputs or expected values of an oracle case.
type Fields map[string]any

// Oracle runs check as a subtest on each case of testdata/oracle/<name>.json.
func Oracle(t *testing.T, name string, check func(t *testing.T, in, want Fields)) {
	t.Helper()
	content, err := os.ReadFile(Root("testdata", "oracle", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	var file struct {
		Cases []struct {
			Name             string
			Inputs, Expected Fields
		}
	}
	if err := json.Unmarshal(content, &file); err != nil || len(file.Cases) == 0 {
		t.Fatalf("oracle %s has no cases: %v", name, err)
	}
	for _, c := range file.Cases {
		t.Run(c.Name, func(t *testing.T) { check(t, c.Inputs, c.Expected) })
	}
}

// Number returns a scalar field.
func (f Fields) Number(name string) float64 { return f[name].(float64) }

// Flat returns the numbers of a field of any rank, row by row. True counts as 1.
func (f Fields) Flat(name string) []float64 { return flatten(f[name]) }

// Rows returns a field that is a list of lists.
func (f Fields) Rows(name string) [][]float64 {
	var rows [][]float64
	for _, row := range f[name].([]any) {
		rows = append(rows, flatten(row))
	}
	return rows
}

// Dense returns a field as a matrix, with any axes after the first run together.
func (f Fields) Dense(name string) matrix.Dense {
	rows := f.Rows(name)
	m := matrix.NewDense(len(rows), len(rows[0]))
	for i, v := range f.Flat(name) {
		m.Values[i] = float32(v)
	}
	return m
}

func flatten(value any) (numbers []float64) {
	switch v := value.(type) {
	case float64:
		return []float64{v}
	case bool:
		if v {
			return []float64{1}
		}
		return []float64{0}
	}
	for _, item := range value.([]any) {
		numbers = append(numbers, flatten(item)...)
	}
	return numbers
}

// Close fails the test unless |got − want| ≤ tolerance·(1 + |want|) throughout.
func Close[G, W float32 | float64](t testing.TB, what string, got []G, want []W, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: got %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		if g, w := float64(got[i]), float64(want[i]); !(math.Abs(g-w) <= tolerance*(1+math.Abs(w))) {
			t.Fatalf("%s[%d] = %v, want %v", what, i, g, w)
		}
	}
}
