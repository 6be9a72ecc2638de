package kernel

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOurPackagesWinTheirNames(t *testing.T) {
	names := packageNames([]string{"html/template", "crypto/rand", "debug/matrix", "internal/abi", "encoding/json/v2", "encoding/json"}, publicPackages())
	for name, want := range map[string]string{"matrix": module + "/matrix", "nb": module + "/nb", "rand": "math/rand/v2", "json": "encoding/json", "abi": ""} {
		if names[name] != want {
			t.Errorf("%s is %q, want %q", name, names[name], want)
		}
	}
}

// A package that source.go does not embed would be missing from cells, and from the store's keys.
func TestEveryLibraryPackageIsCarried(t *testing.T) {
	dir := t.TempDir()
	must(t, unpack(dir))
	files, _ := filepath.Glob(testkit.Root("*", "*.go"))
	if len(files) == 0 {
		t.Fatal("found no source")
	}
	for _, file := range files {
		name, _ := filepath.Rel(testkit.Root(), file)
		top := filepath.Dir(name)
		want := !strings.HasSuffix(name, "_test.go") && top != "notebooks" && top != "bench" && top != "docs" && top != "out"
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != want {
			t.Errorf("%s: carried is %v, want %v", name, err == nil, want)
		}
	}
}

func TestAStepIsRepeatedOnlyAfterAFailureOrAChange(t *testing.T) {
	stamp, runs := filepath.Join(t.TempDir(), "ready"), 0
	step := func(name string, result error) error {
		return once(t.Context(), stamp, name, func() error { runs++; return result })
	}
	if err := step("building 1", errors.New("no network")); err == nil || err.Error() != "building 1 failed: no network" {
		t.Errorf("got %v", err)
	}
	must(t, errors.Join(step("building 1", nil), step("building 1", nil), step("building 2", nil)))
	if runs != 3 {
		t.Errorf("ran %d times, want 3", runs)
	}
}

func TestAnotherKernelUnderOurNameIsLeftAlone(t *testing.T) {
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
	const theirs = `{"argv": ["theirs"]}`
	must(t, writeFile(specFile(userDataDir()), theirs))
	_, installing := new(Kernel).Install()
	_, uninstalling := Uninstall()
	if after, _ := os.ReadFile(specFile(userDataDir())); installing == nil || uninstalling == nil || string(after) != theirs {
		t.Errorf("install: %v, uninstall: %v, file: %s", installing, uninstalling, after)
	}
}

func TestSetupWithoutGoSaysWhatToInstall(t *testing.T) {
	t.Setenv("CITYVEC_TOOLS", t.TempDir())
	t.Setenv("PATH", t.TempDir())
	if _, err := Setup(t.Context(), Needs{}); err == nil || !strings.Contains(err.Error(), "Go, which is not on the PATH") {
		t.Errorf("got %v", err)
	}
}

func TestJobsAreCheckedBeforeTheyRun(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, errors.Join(writeFile("a.ipynb", `{"cells": []}`), writeFile("table.csv", "id,x\n")))
	must(t, Job{Notebook: "a.ipynb", Page: "a.html"}.Check())
	for want, job := range map[string]Job{
		"b.ipynb: no such file":               {Notebook: "b.ipynb", Page: "b.html"},
		"table.csv is not a Jupyter notebook": {Notebook: "table.csv", Page: "b.html"},
		"cannot be written to ./a.ipynb":      {Notebook: "a.ipynb", Page: "./a.ipynb"},
	} {
		if err := job.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
