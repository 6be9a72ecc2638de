package pickle

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/internal/npy"
)

// The catalogue's tests read NumPy's real pickles.
func TestReadsOnlyData(t *testing.T) {
	parse := func(content string) (npy.Array, error) {
		path := filepath.Join(t.TempDir(), "a.pkl")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return Array(path)
	}
	got, err := parse("\x80\x03](K\x01K\x02e](K\x03K\x04e\x86.")
	if want := (npy.Array{Rows: 2, Cols: 2, Values: []float64{1, 2, 3, 4}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for content, want := range map[string]string{
		"\x80\x03cdatetime\ndate\n)R.":       "datetime.date, which is code",
		"\x80\x03](K\x01K\x02e](K\x03e\x86.": "differ in length",
		"\x80\x03K\x01.":                     "what was expected",
		"\x80\x03](K":                        "cannot be read",
	} {
		if _, err := parse(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error that says %q", content, err, want)
		}
	}
}
