// Command cityvec is the command line: a thin shell over the packages.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/cityvec/cityvec"
	"github.com/cityvec/cityvec/progress"
)

// root gathers the subcommands, each of which adds itself from its own file.
var root = &cobra.Command{
	Use:           "cityvec",
	Short:         "Neighbourhood embeddings in a Go notebook",
	Version:       cityvec.Version,
	SilenceUsage:  true,
	SilenceErrors: true,
}

// grace is how long an interrupted command has to save a checkpoint and end by itself. One call to
// a backend, or one decomposition, cannot be stopped and may take longer.
const grace = 1500 * time.Millisecond

func exitInterrupted() {
	fmt.Fprintln(os.Stderr, "cityvec: interrupted")
	os.Exit(130)
}

func main() {
	delayCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if cmd, _, _ := root.Find(os.Args[1:]); cmd.Name() != "run" { // which must first stop its kernel
		context.AfterFunc(ctx, func() { time.AfterFunc(grace, exitInterrupted) })
	}
	switch err := root.ExecuteContext(progress.WithHook(ctx, progress.Terminal(os.Stderr))); {
	case errors.Is(err, context.Canceled):
		exitInterrupted()
	case err != nil:
		fmt.Fprintln(os.Stderr, "cityvec:", err)
		os.Exit(1)
	}
}
