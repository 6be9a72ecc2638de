package progress_test

import (
	"context"
	"fmt"
	"os"

	"github.com/cityvec/cityvec/progress"
)

func ExampleWithHook() {
	ctx := progress.WithHook(context.Background(), func(e progress.Event) {
		fmt.Printf("%s: %d of %d %s\n", e.Task, e.Done, e.Total, e.Unit)
	})
	progress.Report(ctx, progress.Event{Task: "Counting", Done: 1, Total: 4, Unit: "trees"})
	// Output: Counting: 1 of 4 trees
}

// Into a file or a pipe, only the notes go.
func ExampleTerminal() {
	ctx := progress.WithHook(context.Background(), progress.Terminal(os.Stdout))
	progress.Report(ctx, progress.Event{Task: "Counting", Done: 1, Total: 4, Unit: "trees"})
	progress.Report(ctx, progress.Event{Note: "2 trees have no position"})
	// Output: note: 2 trees have no position
}
