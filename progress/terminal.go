package progress

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

// Terminal returns a hook that draws a progress bar on out. Where out is a file or a pipe, it
// prints only notes.
func Terminal(out *os.File) Hook {
	const width, clearLine = 24, "\r\x1b[K"
	info, err := out.Stat()
	interactive := err == nil && info.Mode()&os.ModeCharDevice != 0
	var drawing sync.Mutex
	var drawn time.Time
	return func(e Event) {
		drawing.Lock()
		defer drawing.Unlock()
		switch {
		case e.Note != "" && interactive:
			fmt.Fprintln(out, clearLine+"note:", e.Note)
		case e.Note != "":
			fmt.Fprintln(out, "note:", e.Note)
		case !interactive:
		case e.Done >= e.Total:
			fmt.Fprint(out, clearLine)
		case time.Since(drawn) > 100*time.Millisecond:
			drawn = time.Now()
			filled := width * e.Done / e.Total
			fmt.Fprintf(out, "%s%s %s%s %d/%d %s", clearLine, e.Task, strings.Repeat("█", filled), strings.Repeat("░", width-filled), e.Done, e.Total, e.Unit)
			if len(e.Losses) > 0 {
				fmt.Fprintf(out, ", loss %.4g", e.Losses[len(e.Losses)-1])
			}
		}
	}
}
