package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cityvec/cityvec/internal/kernel"
)

func init() {
	var job kernel.Job
	run := &cobra.Command{
		Use:   "run NOTEBOOK",
		Short: "Run a notebook without a browser, to an HTML page",
		Long:  "Sets up what is missing, runs every cell, and writes a page that needs no network.\nIf a cell fails, so does the command, and nothing is written.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			job.Notebook, job.Log = args[0], cmd.ErrOrStderr()
			if job.Page == "" {
				job.Page = strings.TrimSuffix(job.Notebook, filepath.Ext(job.Notebook)) + ".html"
			}
			if err := job.Check(); err != nil {
				return err
			}
			k, err := kernel.Setup(cmd.Context(), kernel.Needs{Jupyter: true})
			if err != nil {
				return err
			}
			if err := k.Run(cmd.Context(), job); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "wrote", job.Page)
			return nil
		},
	}
	run.Flags().StringVarP(&job.Page, "out", "o", "", "the HTML page (default: beside the notebook)")
	run.Flags().BoolVar(&job.InPlace, "in-place", false, "also update the outputs in the notebook")
	run.Flags().BoolVar(&job.Quick, "quick", false, "use the reduced sizes that cells give to nb.Sized")
	root.AddCommand(run)
}
