package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cityvec/cityvec/notebooks"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use:   "new DIR",
		Short: "Start a study: copy the notebooks and a commented city.yaml",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			written, kept, err := notebooks.CopyTo(args[0])
			for _, file := range written {
				fmt.Fprintln(cmd.OutOrStdout(), "wrote", file)
			}
			for _, file := range kept {
				fmt.Fprintln(cmd.OutOrStdout(), "kept your", file)
			}
			return err
		},
	})
}
