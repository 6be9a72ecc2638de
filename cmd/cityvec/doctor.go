package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/cityvec/cityvec"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/kernel"
	"github.com/cityvec/cityvec/internal/store"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use:   "doctor",
		Short: "Name the backend, and what would make it faster",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			out := cmd.OutOrStdout()
			fmt.Fprintf(out, "cityvec %s on %s/%s, %d cores\n\n", cityvec.Version, runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
			findings := append(backend.Diagnose(), kernel.Diagnose()...)
			for _, finding := range append(findings, backend.Finding{Topic: "Run store", State: store.Dir()}) {
				fmt.Fprintf(out, "%-12s %s\n", finding.Topic, finding.State)
				if finding.Advice != "" {
					fmt.Fprintf(out, "%12s → %s\n", "", finding.Advice)
				}
				if finding.Broken {
					err = errors.New(finding.Advice)
				}
			}
			return err
		},
	})
}
