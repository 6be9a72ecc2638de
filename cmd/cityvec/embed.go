package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

type embedFlags struct {
	out, method, recipe, start, level, variant string
	seed                                       uint64
	epochs, width                              int
	edges                                      []string
	given                                      func(flag string) bool
}

func init() { root.AddCommand(embedCommand()) }

func embedCommand() *cobra.Command {
	var flags embedFlags
	embed := &cobra.Command{
		Use:   "embed CITY -o OUT",
		Short: "Train one vector per region or living circle",
		Long: "Trains a method on a city folder or a catalogue name. OUT's extension picks the format: .csv, .csv.gz, .xlsx, " +
			".npy, .parquet, .geoparquet, .geojson, or .cityvec, which keeps the whole model.",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			vectors, err := flags.run(cmd.Context(), args[0])
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %d %ss × %d by %s\n", flags.out, vectors.Rows, vectors.Level, vectors.Cols, flags.method)
			}
			return err
		},
	}
	set := embed.Flags()
	set.StringVarP(&flags.out, "out", "o", "", "the file to write")
	set.StringVar(&flags.method, "method", "m3g", methodNames)
	set.StringVar(&flags.recipe, "recipe", "default", "default, or paper for the published one")
	set.Uint64Var(&flags.seed, "seed", 0, "fixes all that is random")
	set.IntVar(&flags.epochs, "epochs", 0, "the length of the last stage")
	set.IntVar(&flags.width, "width", 0, "the values per vector; per table for M3G's paper recipe, and per modality for CureGraph")
	set.StringSliceVar(&flags.edges, "edges", nil, "the edge layers to use, such as dist,mob")
	set.StringVar(&flags.start, "start", "", "a file of vectors that replaces M3G's stages 1 and 2")
	set.StringVar(&flags.level, "level", "", "circle, region or district; finer vectors are averaged")
	set.StringVar(&flags.variant, "variant", "", "other vectors of the same run, such as untrained or CureGraph's e")
	_ = embed.MarkFlagRequired("out") // fails only for a flag that does not exist
	flags.given = set.Changed
	return embed
}

func (f embedFlags) run(ctx context.Context, cityName string) (*embedding.Embedding, error) {
	ctx, note := store.NotingOnce(ctx)
	city, err := datasets.Load(ctx, cityName)
	if err != nil {
		return nil, err
	}
	method, trainedAt, err := f.choose(city)
	if err != nil {
		return nil, err
	}
	if err := f.checkOutput(city, trainedAt); err != nil {
		return nil, err
	}
	vectors, err := method.Embed(ctx, city, f.seed)
	if err == nil && f.variant != "" {
		vectors, err = vectors.Variant(f.variant)
	}
	if err == nil && f.level != "" {
		vectors, err = vectors.Pool(city, datasets.Level(f.level))
	}
	if err != nil {
		return nil, err
	}
	if city.Synthetic {
		note(city.Name + " is synthetic data")
	}
	note(vectors.Provenance.Notes...)
	return vectors, vectors.Save(f.out, embedding.Shapes(city))
}

// checkOutput rehearses what follows training, so that a long run cannot end in a mistyped flag.
func (f embedFlags) checkOutput(city *datasets.City, trainedAt datasets.Level) error {
	if err := embedding.CanSave(f.out, embedding.Shapes(city)); err != nil || f.level == "" {
		return err
	}
	ids, _ := city.Centres(trainedAt)
	if len(ids) == 0 {
		return nil // the method says what it lacks
	}
	blank := embedding.Embedding{IDs: ids, Level: trainedAt, Dense: matrix.NewDense(len(ids), 1)}
	if _, err := blank.Pool(city, datasets.Level(f.level)); err != nil {
		return fmt.Errorf("--level %s with --method %s: %w", f.level, f.method, err)
	}
	return nil
}
