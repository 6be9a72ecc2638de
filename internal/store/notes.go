package store

import (
	"context"
	"sync"

	"github.com/cityvec/cityvec/progress"
)

// NotingOnce returns a context that passes each note on only once, and a function that reports the
// notes kept with a result. A stored result, which reports none itself, then says what a fresh one does.
func NotingOnce(ctx context.Context) (_ context.Context, repeat func(notes ...string)) {
	var seen sync.Map
	hook := func(e progress.Event) {
		if _, repeated := seen.LoadOrStore(e.Note, true); e.Note == "" || !repeated {
			progress.Report(ctx, e)
		}
	}
	return progress.WithHook(ctx, hook), func(notes ...string) {
		for _, note := range notes {
			hook(progress.Event{Note: note})
		}
	}
}
