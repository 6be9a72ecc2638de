package main

import (
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"testing"
)

var known = map[string]string{
	"cityvec": "example.org/cityvec", "eval": "example.org/cityvec/eval", "nb": "example.org/cityvec/nb",
	"fmt": "fmt", "rand": "math/rand/v2",
}

func TestCellsGetExactlyTheImportsThatTheyUse(t *testing.T) {
	for name, c := range map[string]struct{ cell, want string }{
		"ours and standard":    {`var x = nb.Must(eval.Probe(rand.N(2)))`, "example.org/cityvec/eval example.org/cityvec/nb math/rand/v2"},
		"unused are dropped":   {"import (\"fmt\"; \"a.org/b\"; c \"a.org/c\")\nvar x = 1", ""},
		"the user's wins":      {"import \"a.org/eval\"\nvar x = eval.X", "a.org/eval"},
		"under an alias":       {"import eval \"a.org/b\"\nvar x = eval.X", "a.org/b"},
		"a global hides one":   {"var x = eval.Score\nvar eval struct{ Score int }", ""},
		"a local hides one":    {"func f(nb T) { nb.X() }\nfunc g() { fmt.Println() }", "fmt"},
		"blank and dot stay":   {"import _ \"a.org/b\"\nimport . \"a.org/c\"", "a.org/b a.org/c"},
		"versioned paths":      {"import (\"a.org/b/v3\"; \"a.org/go-yaml.v2\")\nvar x = b.X + yaml.Y", "a.org/b/v3 a.org/go-yaml.v2"},
		"an unexpected name":   {"import (\"a.org/thing-go\"; \"fmt\")\nvar x = thing.X", "a.org/thing-go"},
		"a typo is left to go": {`var x = evall.Probe()`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			fixed, err := withImports("main.go", "package main\n"+c.cell, known)
			if err != nil {
				t.Fatal(err)
			}
			file, err := parser.ParseFile(token.NewFileSet(), "main.go", fixed, 0)
			if err != nil {
				t.Fatal(err)
			}
			var paths []string
			for _, spec := range file.Imports {
				paths = append(paths, importedPath(spec))
			}
			slices.Sort(paths)
			if got := strings.Join(paths, " "); got != c.want {
				t.Errorf("imports %q, want %q", got, c.want)
			}
		})
	}
}

func TestAMistypedPackageOfOursIsRefused(t *testing.T) {
	_, err := withImports("main.go", "package main\nimport \"example.org/cityvec/evall\"", known)
	if err == nil || !strings.Contains(err.Error(), `main.go:2:8: cityvec has no public package "example.org/cityvec/evall"`) {
		t.Errorf("got %v", err)
	}
}
