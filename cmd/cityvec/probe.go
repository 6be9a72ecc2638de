package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/plotting"
)

type probeFlags struct {
	protocol, model, targets, districts string
	seed                                uint64
	json, noControls                    bool
}

func init() {
	var flags probeFlags
	probe := &cobra.Command{
		Use:   "probe CITY VECTORS",
		Short: "Score vectors on a city's labels, beside simple controls",
		Long:  "Predicts each label from the vectors on held-out units. Without --protocol, it uses random folds (ridge) and then spatial blocks.",
		Args:  cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			scores, err := flags.run(cmd.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			return flags.print(cmd.OutOrStdout(), scores)
		},
	}
	set := probe.Flags()
	set.StringVar(&flags.protocol, "protocol", "", "paper, ridge, blocks or curegraph")
	set.StringVar(&flags.model, "model", "", "replaces the protocol's model: least-squares, forest, ridge, plain-ridge or kriging")
	set.StringVar(&flags.targets, "targets", "", "a table of labels by id, in place of the city's")
	set.StringVar(&flags.districts, "districts", "", "score districts, whose labels are the sum or the mean of their members'")
	set.Uint64Var(&flags.seed, "seed", 0, "draws other folds")
	set.BoolVar(&flags.noControls, "no-controls", false, "score the vectors alone")
	set.BoolVar(&flags.json, "json", false, "print JSON, whose r2 maps each target to its score under the first protocol")
	root.AddCommand(probe)
}

func (f probeFlags) run(ctx context.Context, cityName, path string) (*eval.Scores, error) {
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	vectors, err := embedding.Load(path)
	if err != nil {
		return nil, err
	}
	city, err := datasets.Load(ctx, cityName)
	if err != nil {
		return nil, err
	}
	return eval.Probe(ctx, vectors, city, options...)
}

func (f probeFlags) options() ([]eval.Option, error) {
	options := []eval.Option{eval.Seed(f.seed)}
	if f.protocol != "" {
		options = append(options, eval.Under(eval.Protocol(f.protocol)))
	}
	if f.model != "" {
		options = append(options, eval.Using(eval.Model(strings.ReplaceAll(f.model, "-", " "))))
	}
	if f.noControls {
		options = append(options, eval.WithoutControls())
	}
	switch f.districts {
	case "":
	case "sum":
		options = append(options, eval.SumByDistrict())
	case "mean":
		options = append(options, eval.MeanByDistrict())
	default:
		return nil, fmt.Errorf("--districts is %q: give sum for counts, or mean for rates", f.districts)
	}
	if f.targets == "" {
		return options, nil
	}
	labels, err := datasets.ReadTable(f.targets)
	return append(options, eval.Labels(labels)), err
}

func (f probeFlags) print(out io.Writer, scores *eval.Scores) error {
	if f.json {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(probeReport(scores))
	}
	table, err := plotting.ScoreTable(scores)
	if err == nil {
		_, err = fmt.Fprint(out, table)
	}
	return err
}

type jsonObject = map[string]any

// probeReport puts the first sheet's own scores at the top, and every row of every sheet under "rows".
func probeReport(scores *eval.Scores) jsonObject {
	rows, simulated := []jsonObject{}, []string{}
	for _, sheet := range scores.Sheets {
		for _, row := range sheet.Rows {
			rows = append(rows, rowReport(scores.Targets, sheet, row))
		}
	}
	for _, target := range scores.Targets {
		if target.Simulated {
			simulated = append(simulated, target.Name)
		}
	}
	c, report := scores.Coverage, rowReport(scores.Targets, scores.Sheets[0], scores.Sheets[0].Rows[0])
	report["city"], report["level"], report["rows"] = scores.City, scores.Level, rows
	report["synthetic"], report["simulated"], report["notes"] = scores.Synthetic, simulated, append([]string{}, scores.Notes...)
	report["coverage"] = jsonObject{
		"units": c.Units, "scored": c.Scored, "no_vector": c.NoVector, "no_label": c.NoLabel,
		"unknown_vectors": c.UnknownVectors, "unknown_labels": c.UnknownLabels,
	}
	return report
}

func rowReport(targets []eval.Target, sheet eval.Sheet, row eval.Row) jsonObject {
	report := jsonObject{"name": row.Name, "control": row.Control, "protocol": sheet.Protocol, "model": sheet.Model, "mean_r2": orNull(row.Mean.Value(eval.R2))}
	for key, metric := range map[string]eval.Metric{
		"r2": eval.R2, "mae": eval.MAE, "rmse": eval.RMSE, "tau": eval.Tau, "accuracy": eval.Accuracy, "macro_f1": eval.MacroF1,
	} {
		byTarget := jsonObject{}
		for i, target := range targets {
			if estimate, found := row.Targets[i][metric]; found {
				byTarget[target.Name] = orNull(estimate.Value)
			}
		}
		report[key] = byTarget
	}
	return report
}

// orNull is needed because JSON has no NaN.
func orNull(value float64) any {
	if math.IsNaN(value - value) {
		return nil
	}
	return value
}
