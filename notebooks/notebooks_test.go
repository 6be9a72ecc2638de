package notebooks_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/notebooks"
)

var fetches = regexp.MustCompile(`(\bsrc=|<link[^>]*href=|url\(|\bimport\b[( ]*)["']?(https?:)?//[^"')]*`)

func TestEveryNotebookRuns(t *testing.T) {
	dir := t.TempDir() // notebooks may save files beside themselves
	written, _, err := notebooks.CopyTo(dir)
	must(t, err)
	for _, path := range written {
		if filepath.Ext(path) != ".ipynb" {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			metadata := parse(t, path).Metadata
			if metadata.Kernelspec.Name != "cityvec" {
				t.Errorf("it would open on the kernel %q", metadata.Kernelspec.Name)
			}
			for _, city := range metadata.Cityvec.Cities {
				if _, err := datasets.Load(t.Context(), city); err != nil {
					testkit.Unavailable(t, err.Error())
				}
			}
			page := filepath.Join(dir, "page.html")
			if said, err := cityvec(t, "run", path, "--quick", "-o", page).CombinedOutput(); err != nil {
				testkit.SkipIfModelUnreachable(t, string(said))
				t.Fatalf("%v\n%s", err, said)
			}
			html := read(t, page)
			contains(t, html, `src="data:image/png;base64,`, "highlight hl-go")
			if found := fetches.FindString(html); found != "" {
				t.Errorf("the page needs the network: %s", found)
			}
		})
	}
}

func TestNewKeepsTheUsersFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a study")
	contains(t, succeed(t, cityvec(t, "new", dir)), "01-quick-start.ipynb", "city.yaml")
	edited := filepath.Join(dir, "01-quick-start.ipynb")
	must(t, os.WriteFile(edited, []byte("my work"), 0o644))
	contains(t, succeed(t, cityvec(t, "new", dir)), "kept your "+edited)
	if read(t, edited) != "my work" {
		t.Error("an edited notebook was overwritten")
	}
}
