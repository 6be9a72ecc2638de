package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/store"
)

func init() {
	var named []string
	var dataOnly bool
	fetch := &cobra.Command{
		Use:   "fetch CITY...",
		Short: "Download data and models ahead of time",
		Long: "Downloads catalogue cities, the vectors published for them, and the default models for each city's texts and photos, " +
			"so that they later work with no network. For a folder it downloads only the models. With no arguments it lists the catalogue.",
		RunE: func(cmd *cobra.Command, cities []string) error {
			if len(cities)+len(named) == 0 {
				return listCatalogue(cmd.OutOrStdout())
			}
			var models []encoders.Model
			for _, name := range cities {
				needed, err := fetchCity(cmd.Context(), name)
				if err != nil {
					return err
				}
				if fmt.Fprintln(cmd.OutOrStdout(), "ready:", name); !dataOnly {
					models = append(models, needed...)
				}
			}
			for _, name := range named {
				models = append(models, encoders.Model(name))
			}
			slices.Sort(models)
			for _, model := range slices.Compact(models) {
				if err := encoders.Fetch(cmd.Context(), model); err != nil {
					return err
				}
				fmt.Fprintln(cmd.OutOrStdout(), "ready:", model)
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "Downloads are kept in", store.Home())
			return err
		},
	}
	fetch.Flags().StringSliceVar(&named, "model", nil, "also fetch this Hugging Face model, such as "+string(encoders.ChineseBERT))
	fetch.Flags().BoolVar(&dataOnly, "data-only", false, "leave out the cities' default models")
	root.AddCommand(fetch)
}

func listCatalogue(out io.Writer) error {
	grid := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, entry := range datasets.Catalogue() {
		fmt.Fprintf(grid, "%s\t%s\n", entry.Name, entry.Summary)
	}
	return grid.Flush()
}

// fetchCity downloads a city's data, and returns the models that its default run needs.
func fetchCity(ctx context.Context, name string) ([]encoders.Model, error) {
	if info, err := os.Stat(name); name != "demo" && (err != nil || !info.IsDir()) {
		if err := datasets.Fetch(ctx, name); err != nil {
			return nil, err
		}
		for _, vectors := range embedding.PublishedNames(name) {
			if _, err := embedding.Published(ctx, name, vectors); err != nil {
				return nil, err
			}
		}
	}
	city, err := datasets.Load(ctx, name)
	if err != nil {
		return nil, err
	}
	return modelsFor(ctx, city)
}

func modelsFor(ctx context.Context, city *datasets.City) (models []encoders.Model, err error) {
	if slices.ContainsFunc(city.Photos, func(photo datasets.Photo) bool { return len(photo.Features) == 0 }) {
		models = append(models, encoders.ResNet18)
	}
	var texts []string
	add := func(text string, features []float32) {
		if text != "" && len(features) == 0 {
			texts = append(texts, text)
		}
	}
	for _, residence := range city.Residences {
		add(residence.Text, residence.Features)
	}
	for _, poi := range city.POIs {
		for _, review := range poi.Reviews {
			add(review.Text, review.Features)
		}
	}
	if len(texts) == 0 {
		return models, nil
	}
	model, err := encoders.TextModel(ctx, texts)
	return append(models, model), err
}
