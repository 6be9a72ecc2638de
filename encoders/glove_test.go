package encoders

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func gloveFile(t *testing.T, content string) GloVe {
	path := filepath.Join(t.TempDir(), "vectors.txt")
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return GloVe(path)
}

func TestGloVeFilesAsTheyAreSaved(t *testing.T) {
	const clean = "park 1 2\nat name@domain.com 9 9\ncafé -3e-1 4\nPark 5 6\npark 7 7\n"
	for name, content := range map[string]string{
		"clean":    clean,
		"fastText": "5 2\n" + strings.ReplaceAll(clean, "\n", " \n"),
		"Windows":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n") + "\r\n",
		"tabs":     strings.ReplaceAll(clean, " ", "\t"),
		"UTF-16":   must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
	} {
		vectors, found, err := gloveFile(t, content).Vectors(t.Context(), []string{"CAFÉ", "at", "park", "Park", ""})
		if err != nil || !slices.Equal(vectors.Values, []float32{-0.3, 4, 0, 0, 1, 2, 5, 6, 0, 0}) || !slices.Equal(found, []bool{true, false, true, true, false}) {
			t.Error(name, vectors, found, err)
		}
	}
}

func TestABadGloVeFileIsAnErrorThatNamesTheLine(t *testing.T) {
	for content, cause := range map[string]string{
		"a 1 2\npark 1\n":       "line 2 has 1 numbers, not 2",
		"a 1 2\npark 1 2 3\n":   "line 2 has 3 numbers, not 2",
		"a 1 2\n\npark 1 NaN\n": `line 3 has "NaN"`,
		"park,1,2\n":            "line 1 has 0 numbers",
		"PK\x03\x04 \x00\x08\n": "unzipped text",
		"":                      "no vectors",
	} {
		_, _, err := gloveFile(t, content).Vectors(t.Context(), []string{"park"})
		wantError(t, err, "vectors.txt", cause)
	}
	_, _, err := GloVe("nowhere.txt").Vectors(t.Context(), nil)
	wantError(t, err, "nowhere.txt: no such file")
}
