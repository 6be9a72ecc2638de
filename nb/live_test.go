package nb

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/progress"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// record plays a task of the given steps on a made-up clock, and returns what was drawn.
func record(b *board, name string, steps int, each time.Duration, withLoss bool) (ids, pages []string) {
	b.draw = func(id string, value any) {
		if page, ok := value.(markup); ok {
			ids, pages = append(ids, id), append(pages, page.HTML())
		}
	}
	event, now := progress.Event{Task: name, Total: steps, Unit: "epochs"}, time.Now()
	for event.Done = 1; event.Done <= steps; event.Done++ {
		if withLoss {
			event.Losses = append(event.Losses, 1/float64(event.Done))
		}
		now = now.Add(each)
		b.report(event, now)
	}
	return ids, pages
}

func TestAQuickTaskDrawsNothing(t *testing.T) {
	if _, pages := record(new(board), "reading", 100, time.Millisecond, false); len(pages) > 0 {
		t.Errorf("drew %q", pages)
	}
}

func TestASlowTaskIsThrottledAndEndsInItsFinalState(t *testing.T) {
	ids, pages := record(new(board), "<photos>", 1000, 4*time.Millisecond, false)
	if len(pages) < 2 || len(pages) > 11 || ids[0] != ids[len(ids)-1] {
		t.Fatalf("drew %d times, on outputs %q", len(pages), ids)
	}
	if first, final := pages[0], pages[len(pages)-1]; !strings.Contains(first, "<progress") || !strings.Contains(final, "✓ &lt;photos&gt;: 1000 of 1000 epochs") {
		t.Errorf("began with %s and ended with %s", first, final)
	}
}

func TestTrainingsShareOneOutputUntilSomethingIsShown(t *testing.T) {
	var b board
	first, _ := record(&b, "stage", 4, time.Millisecond, true)
	picture := b.picture
	if picture == "" {
		t.Fatal("a quick training left no curve")
	}
	for i := range maxTasks + 1 {
		ids, pages := record(&b, "stage "+strconv.Itoa(i), 4, time.Millisecond, true)
		page := pages[len(pages)-1]
		if ids[0] != first[0] || b.picture != picture || strings.Count(page, "loss 0.25") != min(i+2, maxTasks) {
			t.Fatalf("training %d drew on output %s, with %d lines", i, ids[0], strings.Count(page, "✓"))
		}
	}
	b.finish(false)
	if later, _ := record(&b, "stage", 4, time.Millisecond, true); later[0] == first[0] {
		t.Error("a later training redrew an output above what has been shown since")
	}
}

func TestLaterCellsDoNotRepeatTheNotesOfGlobals(t *testing.T) {
	dir := t.TempDir()
	cell := func(source string) *noteLog {
		if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		return new(noteLog)
	}
	expect := func(what string, log *noteLog, inBody, want bool) {
		if log.isNews("3 rows dropped", dir, inBody) != want {
			t.Errorf("%s: shown is %v", what, !want)
		}
	}
	failed := cell("0")
	expect("a cell that fails", failed, false, true)
	failed.forget()
	corrected := cell("1")
	expect("its correction", corrected, false, true)
	expect("twice in a cell", corrected, false, false)
	expect("the same cell again", cell("1"), false, true)
	expect("a later cell's globals", cell("2"), false, false)
	expect("a later cell's body", cell("2"), true, true)
}

func TestManyNotesFoldIntoOneOutputAndStayText(t *testing.T) {
	outputs := map[string]string{}
	b := board{draw: func(id string, value any) { outputs[id] = value.(markup).HTML() }}
	for i := range 20 {
		b.note(fmt.Sprintf("<b>%d.", i))
	}
	all := strings.Join(slices.Collect(maps.Values(outputs)), "")
	if len(outputs) != openNotes+1 || strings.Count(all, "&lt;b&gt;") != 20 || !strings.Contains(all, "More notes (14)") {
		t.Errorf("the outputs are %q", outputs)
	}
}
