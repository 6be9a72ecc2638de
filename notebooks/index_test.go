package notebooks_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var localLink = regexp.MustCompile(`\]\(([\w./-]+\.\w+)[#)]`)

func TestIndexListsEveryNotebook(t *testing.T) {
	paths, err := filepath.Glob("*.ipynb")
	must(t, err)
	list, _, _ := strings.Cut(read(t, "README.md"), "\n## M3G")
	for _, path := range paths {
		contains(t, list, "]("+path+")")
	}
}

func TestLinksResolve(t *testing.T) {
	paths, err := filepath.Glob("*.ipynb")
	must(t, err)
	for _, path := range append(paths, "README.md", "../docs/claims.md") {
		for _, link := range localLink.FindAllStringSubmatch(read(t, path), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestIndexMapsEveryTableAndFigure(t *testing.T) {
	for paper, counts := range map[string]map[string]int{
		"M3G":       {"Table": 8, "Figure": 5},
		"CureGraph": {"Table": 8, "Figure": 2},
	} {
		_, section, _ := strings.Cut(read(t, "README.md"), "\n## "+paper)
		section, _, _ = strings.Cut(section, "\n## ")
		for kind, count := range counts {
			for n := 1; n <= count; n++ {
				name := fmt.Sprintf("| %s %d |", kind, n)
				if !slices.ContainsFunc(strings.Split(section, "\n"), func(row string) bool {
					return strings.HasPrefix(row, name) && strings.Contains(row, ".ipynb)")
				}) {
					t.Errorf("no notebook is named for %s's %s %d", paper, kind, n)
				}
			}
		}
	}
}
