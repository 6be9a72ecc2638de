package nb

import (
	"context"
	"os"
	"os/signal"
	"time"

	"github.com/janpfeifer/gonb/gonbui"

	"github.com/cityvec/cityvec/progress"
)

// Ctx is the context to pass to slow calls. They then draw their progress and loss under the
// cell, and stop when the kernel is interrupted. Outside a notebook they draw a bar on a terminal.
var Ctx = newContext()

// grace is how long an interrupted cell has to save a checkpoint and end by itself.
const grace = 1500 * time.Millisecond

func newContext() context.Context {
	if !gonbui.IsNotebook {
		return progress.WithHook(context.Background(), progress.Terminal(os.Stderr))
	}
	ctx, cancel := context.WithCancel(context.Background())
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		<-interrupts
		cancel()
		time.Sleep(grace) // for a loop of the user's that never looks at Ctx
		exit("interrupted")
	}()
	return progress.WithHook(ctx, func(event progress.Event) {
		if event.Note != "" {
			showNote(event.Note)
		} else {
			live.report(event, time.Now())
		}
	})
}

// Sized returns full, or quick under `cityvec run --quick`, which is how tests run notebooks.
func Sized[T any](full, quick T) T {
	if os.Getenv("CITYVEC_QUICK") != "" {
		return quick
	}
	return full
}
