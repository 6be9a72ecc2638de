package nb

import (
	"flag"
	"html"
	"os"
	"path/filepath"
	"sync"

	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/cityvec/cityvec/internal/store"
)

func showNote(text string) {
	// GoNB parses flags as a cell's body starts, which is after all globals.
	if notes.isNews(text, os.Getenv(protocol.GONB_TMP_DIR_ENV), flag.Parsed()) {
		show(smallPrint("border-left:3px solid #e69f00;padding:1px 8px;white-space:pre-wrap", "Note: "+html.EscapeString(text)))
	}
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
