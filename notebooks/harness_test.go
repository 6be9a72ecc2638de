package notebooks_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/cityvec/cityvec/internal/testkit"
)

// These tests use the real program, and set up what it needs in the checkout, as make does.
func TestMain(m *testing.M) {
	if err := os.Setenv("CITYVEC_TOOLS", testkit.Root(".tools")); err != nil {
		panic(err)
	}
	testkit.ShareModels()
	testkit.Main(m)
}

var build = sync.OnceValues(exec.Command("make", "-C", testkit.Root(), "build").CombinedOutput)

func cityvec(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	if output, err := build(); err != nil {
		t.Fatalf("make build: %v\n%s", err, output)
	}
	return exec.Command(testkit.Root("bin", "cityvec"), args...)
}

// succeed runs a command, and returns all that it said.
func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.2000s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("%q is in …%.400s", part, text[max(0, at-100):])
		}
	}
}

// fails begins a cell whose failure does not end the run.
const fails = "// fails\n"

// newNotebook writes a notebook of code cells in a new folder.
func newNotebook(t *testing.T, sources ...string) string {
	t.Helper()
	type object = map[string]any
	var cells []object
	for i, source := range sources {
		metadata := object{}
		if strings.HasPrefix(source, fails) {
			metadata["tags"] = []string{"raises-exception"}
		}
		cells = append(cells, object{"cell_type": "code", "id": fmt.Sprint(i), "source": source, "metadata": metadata, "outputs": []any{}, "execution_count": nil})
	}
	kernel := object{"name": "cityvec", "display_name": "Go (cityvec)"}
	content, err := json.Marshal(object{"cells": cells, "metadata": object{"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5})
	must(t, err)
	path := filepath.Join(t.TempDir(), "a study.ipynb")
	must(t, os.WriteFile(path, content, 0o644))
	return path
}

type notebook struct {
	Cells    []struct{ Outputs []any }
	Metadata struct {
		Kernelspec struct{ Name string }
		Cityvec    struct{ Cities []string }
	}
}

func parse(t *testing.T, path string) (parsed notebook) {
	t.Helper()
	must(t, json.Unmarshal([]byte(read(t, path)), &parsed))
	return parsed
}

// outputs returns all that each cell of an executed notebook has shown, as text.
func outputs(t *testing.T, path string) (shown []string) {
	t.Helper()
	for _, cell := range parse(t, path).Cells {
		shown = append(shown, fmt.Sprint(cell.Outputs...))
	}
	return shown
}

// fourLines is the notebook of the README and of package nb's documentation.
const fourLines = `var city = nb.Must(datasets.Load(nb.Ctx, "demo"))
var graph = nb.Must(m3g.BuildMultigraph(city))
var vectors = nb.Must(m3g.TrainM3G(nb.Ctx, graph))
%%
nb.Show(nb.Must(eval.Probe(nb.Ctx, vectors, city)))`
