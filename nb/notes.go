package nb

import (
	"cmp"
	"flag"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/cityvec/cityvec/internal/store"
)

func showNote(text string) {
	// GoNB parses flags as a cell's body starts, which is after all globals.
	if notes.isNews(text, os.Getenv(protocol.GONB_TMP_DIR_ENV), flag.Parsed()) {
		live.note(text)
	}
}

// openNotes is how many notes a cell shows in full. A comparison of eight methods can have twenty.
const openNotes = 6

// note gives each of the first notes an output of its own, and folds all later ones into one more.
func (b *board) note(text string) {
	const style = "border-left:3px solid #e69f00;padding:1px 8px;white-space:pre-wrap"
	b.mutex.Lock()
	defer b.mutex.Unlock()
	content := "Note: " + html.EscapeString(text)
	if b.notes = append(b.notes, content); len(b.notes) <= openNotes {
		b.draw(gonbui.UniqueId(), smallPrint(style, content))
		return
	}
	folded := b.notes[openNotes:]
	b.fold = cmp.Or(b.fold, gonbui.UniqueId())
	b.draw(b.fold, smallPrint(style, fmt.Sprintf(`<details><summary style="display:list-item;cursor:pointer">More notes (%d) </summary>%s</details>`, len(folded), strings.Join(folded, "\n"))))
}

// noteLog keeps later cells from repeating the notes of the globals that they evaluate again.
// It marks each note with a file in the kernel's folder, which goes when the kernel does.
type noteLog struct {
	mutex sync.Mutex
	shown map[string]bool // by this process
	marks []string        // made by this process
}

var notes noteLog

func (l *noteLog) isNews(text, kernelDir string, inBody bool) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.shown[text] {
		return false
	}
	if !inBody {
		mark := filepath.Join(kernelDir, ".note-"+store.Digest(text))
		source, _ := os.ReadFile(filepath.Join(kernelDir, "main.go"))
		first, err := os.ReadFile(mark)
		if err == nil && string(first) != store.Digest(source) { // the same cell, run again, has lost its output
			return false
		}
		if os.WriteFile(mark, []byte(store.Digest(source)), 0o600) == nil {
			l.marks = append(l.marks, mark)
		}
	}
	if l.shown == nil {
		l.shown = map[string]bool{}
	}
	l.shown[text] = true
	return true
}

// forget lets the correction of a failed cell show that cell's notes again.
func (l *noteLog) forget() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, mark := range l.marks {
		_ = os.Remove(mark)
	}
}
