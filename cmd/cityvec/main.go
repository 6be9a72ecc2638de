// Command cityvec is the command line: a thin shell over the packages.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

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

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := root.ExecuteContext(progress.WithHook(ctx, progress.Terminal(os.Stderr)))
	stop()
	switch {
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "cityvec: interrupted")
		os.Exit(130)
	case err != nil:
		fmt.Fprintln(os.Stderr, "cityvec:", err)
		os.Exit(1)
	}
}
