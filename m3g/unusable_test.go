package m3g_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/m3g"
)

// Compare and the command line repeat a run's notes, so there cannot be one for every photo.
func TestUnusablePhotosAreCountedAndFewAreNamed(t *testing.T) {
	city := datasets.Demo(1, 6)
	city.Photos = nil
	for i := range 40 {
		city.Photos = append(city.Photos, datasets.Photo{Region: city.Regions[i%6].ID, Image: fmt.Append(nil, "not a photo ", i)})
	}
	vectors, _ := train(t, city, m3g.Epochs(0))
	notes := vectors.Provenance.Notes
	if named := strings.Count(strings.Join(notes, "\n"), "is not a JPEG"); named != 5 || !slices.Contains(notes, "40 of 40 photos cannot be used and are left out") {
		t.Errorf("the notes are %q", notes)
	}
}
