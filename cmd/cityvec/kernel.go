package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cityvec/cityvec/internal/kernel"
)

func init() {
	parent := &cobra.Command{Use: "kernel", Short: "Add the kernel to your own Jupyter, or remove it"}
	parent.AddCommand(
		&cobra.Command{Use: "install", Short: "Add the " + kernel.DisplayName + " kernel, leaving others alone", Args: cobra.NoArgs, RunE: installKernel},
		&cobra.Command{Use: "uninstall", Short: "Remove the " + kernel.DisplayName + " kernel", Args: cobra.NoArgs, RunE: uninstallKernel},
		&cobra.Command{
			Use: "setup", Short: "Set up all that `lab` and `run` need, to use them later with no network", Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				_, err := kernel.Setup(cmd.Context(), kernel.Needs{Jupyter: true, Completion: true})
				return err
			},
		},
	)
	root.AddCommand(parent, &cobra.Command{
		Use: "install-xla", Short: "Install XLA's CPU plugin, which speeds up M3G's paper recipe", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return kernel.SetupXLA(cmd.Context()) },
	})
}

func installKernel(cmd *cobra.Command, _ []string) error {
	k, err := kernel.Setup(cmd.Context(), kernel.Needs{Completion: true})
	if err != nil {
		return err
	}
	file, err := k.Install()
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "wrote %s; choose %q in Jupyter\n", file, kernel.DisplayName)
	}
	return err
}

func uninstallKernel(cmd *cobra.Command, _ []string) error {
	file, err := kernel.Uninstall()
	switch {
	case err != nil:
	case file == "":
		fmt.Fprintln(cmd.OutOrStdout(), "the kernel was not installed")
	default:
		fmt.Fprintln(cmd.OutOrStdout(), "removed", file)
	}
	return err
}
