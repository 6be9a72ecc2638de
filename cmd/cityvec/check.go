package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/plotting"
)

func init() {
	var asJSON bool
	var mapPath string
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
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(city.Report)
			} else {
				_, err = fmt.Fprint(cmd.OutOrStdout(), city.Report)
			}
			if err != nil || mapPath == "" {
				return err
			}
			coverage, err := plotting.Coverage(city)
			if err != nil {
				return err
			}
			return coverage.Save(mapPath)
		},
	}
	check.Flags().StringVar(&mapPath, "map", "", "also draw each layer's coverage, to this PNG, SVG or PDF file")
	check.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON, with each area's coverage")
	root.AddCommand(check)
}
