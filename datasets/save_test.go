package datasets

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestSavedTextStaysTextAndLoadsUnchanged(t *testing.T) {
	city, folder := Demo(1, 10), t.TempDir()
	for i, text := range []string{"=1+1", "'=1+1", "+cmd", "-cmd", "@SUM(A1)", "'t Hoekje", "-5"} {
		city.Residences[i].Text = text
		poi := &city.POIs[i]
		poi.ID, poi.Name, poi.Categories, poi.Reviews = text, text, []string{text}, []Review{{Text: text, Rating: 3}}
	}
	city.Targets.Columns = city.Targets.Columns[:1]
	city.Targets.Columns[0].Name = "=income"
	if err := city.Save(folder); err != nil {
		t.Fatal(err)
	}
	formula := regexp.MustCompile(`^([=+@]|-\D)`)
	for _, name := range []string{"residences.csv", "pois.csv", "reviews.csv", "targets.csv"} {
		file, err := os.Open(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(file).ReadAll()
		if file.Close(); err != nil {
			t.Fatal(err)
		}
		for _, row := range rows {
			for _, cell := range row {
				if formula.MatchString(cell) {
					t.Errorf("%s holds the formula %q", name, cell)
				}
			}
		}
	}
	want, err := city.Tidy()
	if err != nil {
		t.Fatal(err)
	}
	got := loaded(t, folder)
	got.Photos, want.Photos = nil, nil // which are now files
	assertSame(t, got, want)
}
