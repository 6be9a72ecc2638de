package main

import (
	"github.com/spf13/cobra"

	"github.com/cityvec/cityvec/internal/kernel"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use:     "lab [FOLDER|NOTEBOOK] [-- JUPYTER OPTIONS]",
		Short:   "Open JupyterLab with the kernel ready",
		Long:    "Sets up what is missing, and opens JupyterLab on this machine's loopback address, with a token.",
		Example: "  cityvec lab\n  cityvec lab study -- --no-browser --port=8890",
		RunE: func(cmd *cobra.Command, args []string) error {
			k, err := kernel.Setup(cmd.Context(), kernel.Needs{Jupyter: true, Completion: true})
			if err != nil {
				return err
			}
			return k.Lab(cmd.Context(), args)
		},
	})
}
