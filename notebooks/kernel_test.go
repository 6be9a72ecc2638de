package notebooks_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/testkit"
)

func TestABlankNotebookNeedsNoImportAndNoNetwork(t *testing.T) {
	testkit.FreshStore(t)
	succeed(t, cityvec(t, "kernel", "setup"))
	t.Setenv("GOPROXY", "off")
	path := newNotebook(t, fourLines,
		"%%\nfmt.Println(len(vectors.IDs) == len(city.Regions), orb.Point{1, 2}, matrix.Dense{}.Rows, cityvec.Version != \"\")",
		"%%\nfor i := range 200 { nb.Show(i) }",
	)
	succeed(t, cityvec(t, "run", path, "--in-place"))
	shown := outputs(t, path)
	contains(t, shown[0], "Training loss", "<table")
	contains(t, shown[1], "true [1 2] 0 true")
	lacks(t, shown[1], "Training loss", "Note:")
	if n := len(parse(t, path).Cells[2].Outputs); n != 200 {
		t.Errorf("%d of 200 outputs arrived", n)
	}
}

// Cells are linked differently from tests, so XLA's C code must be tried in one. A notebook's first
// cell is built by go build, and later ones without it.
func TestCellsCanUseXLA(t *testing.T) {
	succeed(t, cityvec(t, "kernel", "setup"))
	if _, err := (backend.Choice{Name: backend.XLACPU}).Open(); err != nil {
		testkit.Unavailable(t, err.Error())
	}
	t.Setenv("CITYVEC_BACKEND", backend.XLACPU)
	const cell = `%%
graph := nb.Must(m3g.BuildMultigraph(datasets.Demo(1, 60)))
vectors := nb.Must(m3g.TrainM3G(nb.Ctx, graph, m3g.Paper(), m3g.Epochs(1)))
fmt.Println("ran on", vectors.Provenance.Backend)`
	path := newNotebook(t, cell, strings.Replace(cell, "Epochs(1)", "Epochs(2)", 1))
	succeed(t, cityvec(t, "run", path, "--in-place"))
	for _, shown := range outputs(t, path) {
		contains(t, shown, "ran on xla-cpu")
	}
}

func TestCorrectingACellIsEnoughToGoOn(t *testing.T) {
	path := newNotebook(t,
		fails+`var city = nb.Must(datasets.Load(nb.Ctx, "no/such/folder"))`,
		fails+"%%\nfmt.Println(1)",
		`var city = nb.Must(datasets.Load(nb.Ctx, "demo"))`,
		fails+"%%\nnb.Show(\"before\")\nnb.Check(errors.New(\"a lone error\"))\nnb.Show(\"after\")",
		fails+"import \"github.com/cityvec/cityvec/m3gg\"\n%%\nm3gg.Train()",
		"%%\nfmt.Println(\"synthetic:\", city.Synthetic)",
	)
	succeed(t, cityvec(t, "run", path, "--in-place"))
	shown := outputs(t, path)
	contains(t, shown[0], "error: ", "no/such/folder", "output_type:error")
	contains(t, shown[1], "in: city = nb.Must(", "%rm city")
	contains(t, shown[3], "before", "error: a lone error", "output_type:error")
	lacks(t, shown[3], "after", "%rm")
	contains(t, shown[4], "cityvec has no public package")
	contains(t, shown[5], "synthetic: true")
	lacks(t, strings.Join(shown[:4], ""), "goroutine", "panic", ".go:")
}

func TestAFailedRunSaysWhyAndWritesNothing(t *testing.T) {
	for source, want := range map[string]string{
		"%%\nfmt.Println(nope)":                 "cell 2 failed: undefined: nope",
		"%%\nnb.Check(errors.New(\"no rows\"))": "cell 2 failed: error: no rows",
	} {
		path := newNotebook(t, "var x = 1", source)
		before := read(t, path)
		said, err := cityvec(t, "run", path, "--in-place").CombinedOutput()
		if files, _ := os.ReadDir(filepath.Dir(path)); err == nil || len(files) != 1 || read(t, path) != before {
			t.Errorf("it ended with %v, and left %v", err, files)
		}
		contains(t, string(said), want)
		lacks(t, string(said), "Traceback", "goroutine")
	}
}

func TestInterruptingARunStopsItsCell(t *testing.T) {
	path := newNotebook(t, `%%
nb.Check(os.WriteFile("started", nil, 0o644))
<-nb.Ctx.Done()
nb.Check(os.WriteFile("cancelled", nil, 0o644))`)
	var said strings.Builder
	run := cityvec(t, "run", path)
	run.Stderr = &said
	must(t, run.Start())
	t.Cleanup(func() { _ = run.Process.Kill() })
	waitForFile(t, filepath.Join(filepath.Dir(path), "started"))
	must(t, run.Process.Signal(os.Interrupt))
	if err := run.Wait(); run.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v", err)
	}
	waitForFile(t, filepath.Join(filepath.Dir(path), "cancelled"))
	lacks(t, said.String(), "Traceback")
}

// patience is long enough for a first set-up on a busy machine; nothing here is timed.
const patience = 5 * time.Minute

func waitForFile(t *testing.T, pattern string) string {
	t.Helper()
	for start := time.Now(); time.Since(start) < patience; time.Sleep(50 * time.Millisecond) {
		if found, _ := filepath.Glob(pattern); len(found) > 0 {
			return found[0]
		}
	}
	t.Fatalf("%s never appeared", pattern)
	return ""
}
