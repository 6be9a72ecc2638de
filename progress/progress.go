// Package progress lets long calls report how far they are, without knowing who listens.
// The listener travels in the context: nb.Ctx draws live curves, the command line draws a bar.
package progress

import "context"

// Event is one report from a running task.
type Event struct {
	Task        string // what is running, such as "M3G edges"
	Done, Total int    // the task has ended when Done reaches Total
	Unit        string // what is counted, in the plural: "epochs", "photos", "bytes"

	// Losses holds the training loss so far, one value per unit done. It is empty for other tasks.
	Losses []float64

	// Note, when set, is a message that the user must see. Such an event reports no progress.
	Note string
}

// Hook receives events. It may be called from several goroutines, and should return quickly.
type Hook func(Event)

type hookKey struct{}

// WithHook returns a context whose calls report to hook. A nil hook silences them.
func WithHook(ctx context.Context, hook Hook) context.Context {
	return context.WithValue(ctx, hookKey{}, hook)
}

// Report passes an event to the context's hook, if it has one.
func Report(ctx context.Context, event Event) {
	if hook, _ := ctx.Value(hookKey{}).(Hook); hook != nil {
		hook(event)
	}
}
