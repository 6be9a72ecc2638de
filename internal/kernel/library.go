package kernel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cityvec/cityvec"
	"github.com/cityvec/cityvec/internal/store"
)

const module = "github.com/cityvec/cityvec"

// companions need no import line, beside the library's packages and the standard ones.
var companions = []string{
	"github.com/paulmach/orb", "github.com/paulmach/orb/geo", "github.com/paulmach/orb/planar",
	"gonum.org/v1/gonum/floats", "gonum.org/v1/gonum/mat", "gonum.org/v1/gonum/stat",
	"github.com/janpfeifer/gonb/gonbui",
}

// libraryPath returns a path in the folder of this very version of the library. Kernels that
// another version has started or installed keep their own.
func libraryPath(name ...string) string {
	return filepath.Join(store.Tools(), string(store.NewKey("library")), filepath.Join(name...))
}

func (k *Kernel) setUpLibrary(ctx context.Context) error {
	// The step names its folder, so that it is repeated when that has been moved.
	return once(ctx, libraryPath("ready"), "compiling the library for cells, in "+libraryPath(), func() error {
		if err := errors.Join(os.RemoveAll(libraryPath("bin")), unpack(libraryPath("source"))); err != nil {
			return err
		}
		standard, err := output(ctx, k.goCommand(ctx, libraryPath("source"), "list", "std"))
		if err != nil {
			return err
		}
		if err := writeCellModule(strings.Fields(standard)); err != nil {
			return err
		}
		// This also downloads all that a cell can need, and leaves the first cell only itself to compile.
		for program, target := range map[string]string{
			"./everything":                      os.DevNull,
			"github.com/janpfeifer/gonb":        libraryPath("gonb"),
			module + "/internal/kernel/standin": libraryPath("bin", "go"),
		} {
			if _, err := output(ctx, k.goCommand(ctx, libraryPath("cell"), "build", "-gcflags=all=-dwarf=false", "-ldflags=-s -w", "-o", target, program)); err != nil {
				return err
			}
		}
		return errors.Join(os.Symlink("go", libraryPath("bin", "goimports")), os.Symlink("go", libraryPath("bin", "gopls")))
	})
}

func unpack(dir string) error {
	return fs.WalkDir(cityvec.Source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		return writeFile(filepath.Join(dir, name), embedded(name))
	})
}

func writeFile(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(content), 0o644)
}

func writeCellModule(standard []string) error {
	ours := slices.Concat(publicPackages(), companions)
	table, err := json.Marshal(packageNames(standard, ours))
	if err != nil {
		return err
	}
	// No cell links this program, but through it gopls knows packages that no cell has used yet.
	everything := "package main\n\nimport (\n\t_ \"" + strings.Join(ours, "\"\n\t_ \"") + "\"\n)\n\nfunc main() {}\n"
	// GoNB watches every file under a one-line replace, and sends them all to gopls. A block escapes that.
	goMod := strings.Replace(embedded("go.mod"), "module "+module, "module cell", 1) +
		fmt.Sprintf("\nrequire %s v%s\n\nreplace (\n\t%[1]s => %[3]q\n)\n", module, cityvec.Version, libraryPath("source"))
	return errors.Join(
		writeFile(libraryPath("cell", "go.mod"), goMod),
		writeFile(libraryPath("cell", "go.sum"), embedded("go.sum")),
		writeFile(libraryPath("cell", "packages.json"), string(table)),
		writeFile(libraryPath("cell", "everything", "main.go"), everything),
	)
}

func publicPackages() []string {
	paths := []string{module}
	entries, _ := cityvec.Source.ReadDir(".")
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != "internal" {
			paths = append(paths, module+"/"+entry.Name())
		}
	}
	return paths
}

// packageNames maps names to import paths. Ours come first; among standard packages of one name,
// the shortest path wins, except that rand is the current math/rand/v2.
func packageNames(standard, ours []string) map[string]string {
	slices.SortStableFunc(standard, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	names := map[string]string{"rand": "math/rand/v2"}
	for _, importPath := range slices.Concat(ours, standard) {
		hidden := strings.Contains(importPath, "internal") || strings.HasPrefix(importPath, "vendor/")
		if name := path.Base(importPath); !hidden && names[name] == "" {
			names[name] = importPath
		}
	}
	return names
}
