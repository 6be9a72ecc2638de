package datasets_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/m3g"
)

// The other tests show that each spelling gives the same inputs. This one goes on to vectors.
func TestRespeltFilesGiveIdenticalVectors(t *testing.T) {
	train := func(respell func(rows []string) string) []float32 {
		testkit.FreshStore(t)
		folder := t.TempDir()
		must(0, datasets.Demo(1, 40).Save(folder))
		for _, name := range []string{"pois.csv", "poi_counts.csv", "reviews.csv", "photo_features.csv"} {
			path := filepath.Join(folder, name)
			rows := strings.Split(strings.TrimSpace(string(must(os.ReadFile(path)))), "\n")
			must(0, os.WriteFile(path, []byte(respell(rows)), 0o666))
		}
		graph := must(m3g.BuildMultigraph(must(datasets.Load(t.Context(), folder))))
		return must(m3g.TrainM3G(t.Context(), graph, m3g.Width(16))).Values
	}
	want := train(func(rows []string) string { return strings.Join(rows, "\n") })
	got := train(func(rows []string) string {
		slices.Reverse(rows[1:])
		rows[0] = "\ufeffA title\r\n\r\n" + strings.ToUpper(rows[0])
		return strings.Join(rows, "\r\n")
	})
	if len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("the vectors differ: %v and %v", got[:4], want[:4])
	}
}
