package nb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"

	"github.com/janpfeifer/gonb/gonbui"
)

// Must returns value. If err is not nil, it ends the cell, or the program, with err's message.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check is Must for a call that returns only an error.
func Check(err error) {
	if err == nil {
		return
	}
	message := "error: " + err.Error()
	if errors.Is(err, context.Canceled) {
		message = "interrupted"
	}
	if gonbui.IsNotebook {
		message += whereInCell()
	}
	exit(message)
}

func exit(message string) {
	notes.forget()
	sending.Lock() // never released: GoNB crashes if a cell ends while it is answering
	fmt.Fprintln(os.Stderr, message)
	os.Exit(1)
}

// whereInCell quotes the line that failed. If it is a global's, which may belong to any earlier
// cell and would fail in every later one, it also says how to go on.
func whereInCell() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	var where string
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		source, _ := os.ReadFile(frame.File)
		lines := strings.Split(string(source), "\n")
		if !strings.HasPrefix(frame.Function, "main.") || frame.Line > len(lines) {
			continue
		}
		line := lines[frame.Line-1]
		if where == "" {
			where = "\n  in: " + strings.TrimSpace(line)
		}
		if found := global.FindStringSubmatch(line); found != nil && frame.Function == "main.init" {
			return where + adviceFor(found[1])
		}
	}
	return where
}

// global matches a variable as GoNB writes it out.
var global = regexp.MustCompile(`^\t([\pL\pN_]+)[^=(]*=`)

func adviceFor(name string) string {
	if name == "_" { // GoNB keeps each under a new random key, so none can be redefined
		return "\nEvery cell repeats this unnamed global: `%ls` lists its key, and `%rm KEY` drops it."
	}
	return fmt.Sprintf("\nEvery cell repeats the global %s: run its cell again, corrected if need be, or drop it with `%%rm %[1]s`.", name)
}
