package exif

import (
	"math"
	"os"
	"testing"

	"github.com/paulmach/orb"
)

// photos were written by Pillow, in both byte orders.
var photos = map[string]orb.Point{"sydney": {151.215, -33.857}, "chicago": {-87.65, 41.85}, "nofix": {}}

func read(t testing.TB, name string) []byte {
	content, err := os.ReadFile("testdata/" + name + ".jpg")
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestPosition(t *testing.T) {
	for name, want := range photos {
		content := read(t, name)
		got, found := Position(content)
		if found != (want != orb.Point{}) || math.Hypot(got[0]-want[0], got[1]-want[1]) > 1e-9 {
			t.Errorf("%s is at %v (%v), want %v", name, got, found, want)
		}
		for n := range content {
			if cut, found := Position(content[:n]); found && cut != got {
				t.Fatalf("the first %d bytes of %s are at %v", n, name, cut)
			}
		}
	}
}

func FuzzPosition(f *testing.F) {
	for name := range photos {
		f.Add(read(f, name))
	}
	f.Fuzz(func(t *testing.T, head []byte) {
		if at, found := Position(head); found && !(math.Abs(at[0]) <= 180 && math.Abs(at[1]) <= 90) {
			t.Fatalf("%v is not on Earth", at)
		}
	})
}
