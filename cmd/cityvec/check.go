package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cityvec/cityvec/datasets"
)

func init() {
	var asJSON bool
	check := &cobra.Command{
		Use:   "check CITY",
		Short: "Say what was read, joined and dropped, and why",
		Long:  "Reads a city folder or a catalogue name as training would, and reports on each layer, on areas with no data and on islands.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			city, err := datasets.Load(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(cmd.OutOrStdout()).Encode(city.Report)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), city.Report)
			return err
		},
	}
	check.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON, with each area's coverage")
	root.AddCommand(check)
}
