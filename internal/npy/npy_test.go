package npy

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

func file(header, data string) []byte {
	return []byte(magic + "\x01\x00" + string([]byte{byte(len(header)), 0}) + header + data)
}

func describe(kind, order, shape string) string {
	return "{'descr': '" + kind + "', 'fortran_order': " + order + ", 'shape': (" + shape + "), }\n"
}

func TestReadsEachLayout(t *testing.T) {
	for content, want := range map[string]Array{
		string(file(describe("|i1", "True", "2, 3"), "\x01\x04\x02\x05\x03\xff")):  {2, 3, []float64{1, 2, 3, 4, 5, -1}},
		string(file(describe(">u2", "False", "2L,"), "\x01\x00\x00\x02")):          {2, 1, []float64{256, 2}},
		string(file(describe("<f2", "False", "1, 3"), "\x00\x3e\x00\xc0\x01\x00")): {1, 3, []float64{1.5, -2, 0x1p-24}},
		string(file(describe("|b1", "False", ""), "\x01")):                         {1, 1, []float64{1}},
	} {
		if got, err := Parse([]byte(content)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v", content, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, content := range map[string][]byte{
		"cut short":         file(describe("<f8", "False", "2,"), "12345678"),
		"not plain numbers": file(describe("|O", "False", "1,"), "a pickle"),
		"3 dimensions":      file(describe("|u1", "False", "2, 2, 2"), "12345678"),
		"limit":             file(describe("|u1", "False", "4294967296, 4294967296"), ""),
		"not a .npy":        []byte("PK\x03\x04 an npz archive"),
	} {
		if _, err := Parse(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	var seed bytes.Buffer
	if err := Write(&seed, 2, 1, []float32{1, 2}); err != nil {
		f.Fatal(err)
	}
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, content []byte) {
		if a, err := Parse(content); err == nil && (len(a.Values) != a.Rows*a.Cols || len(a.Values) > len(content)) {
			t.Errorf("%d bytes gave %d values as %d × %d", len(content), len(a.Values), a.Rows, a.Cols)
		}
	})
}
