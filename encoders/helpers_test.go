package encoders

import (
	"context"
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/progress"
)

func TestMain(m *testing.M) {
	testkit.ShareModels()
	testkit.Main(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func cosine(a, b []float32) float64 { return dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b)) }

// listener records what a call tells the user.
type listener struct {
	sync.Mutex
	notes   string
	encoded int // how many items went through a model
}

func listen(ctx context.Context) (context.Context, *listener) {
	l := &listener{}
	return progress.WithHook(ctx, func(e progress.Event) {
		l.Lock()
		defer l.Unlock()
		if e.Note != "" {
			l.notes += e.Note + "\n"
		} else if strings.HasPrefix(e.Task, "Encoding") {
			l.encoded = e.Done
		}
	}), l
}

func nycRows(t *testing.T, file string) [][]string {
	content := must(os.ReadFile(testkit.Shared(t, "cities", "nyc", file)))
	return must(csv.NewReader(strings.NewReader(string(content))).ReadAll())[1:]
}

func number(text string) float64 { return must(strconv.ParseFloat(text, 64)) }

func nycPhotos(t *testing.T) (photos []datasets.Photo) {
	for _, row := range nycRows(t, "photos.csv") {
		path := filepath.Join(testkit.Shared(t, "cities", "nyc"), row[2])
		photos = append(photos, datasets.Photo{Point: orb.Point{number(row[0]), number(row[1])}, Path: path})
	}
	return photos
}

func nycReviews(t *testing.T) (texts []string) {
	for _, row := range nycRows(t, "reviews.csv") {
		texts = append(texts, row[4])
	}
	return texts
}

// spread returns n items from all over a list.
func spread[T any](items []T, n int) (chosen []T) {
	for chunk := range slices.Chunk(items, (len(items)+n-1)/n) {
		chosen = append(chosen, chunk[0])
	}
	return chosen
}
