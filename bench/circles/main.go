// Circles scores CureGraph's default recipe and its ablations at region level.
//
//	go run ./bench/circles [-targets FILE] [-seeds 3] [-rows a,b] [-out DIR] CITY
//
// It prints each row's mean R² over the seeds, with half their range, under the protocols paper,
// ridge and blocks. With -out it also saves the vectors, for bench/score.py to judge.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
)

type row struct {
	name     string
	options  []curegraph.Option
	variant  string
	noCounts bool
}

func with(name string, options ...curegraph.Option) row { return row{name: name, options: options} }

var rows = []row{
	with("default"),
	{name: "untrained", variant: embedding.Untrained},
	{name: "e", variant: curegraph.Fused},
	with("one-ring", curegraph.Rings(0.5)),
	with("tiny-ring", curegraph.Rings(0.01)),
	{name: "no-counts", noCounts: true},
	with("no-top-k", curegraph.WithoutTopK()),
	with("no-text", curegraph.Without(curegraph.Text)),
	with("no-photos", curegraph.Without(curegraph.Photos)),
	with("no-pois", curegraph.Without(curegraph.POIs)),
	with("text-model", curegraph.TextModel("sentence-transformers/all-MiniLM-L6-v2")),
	with("paper", curegraph.Paper()),
	{name: "paper-untrained", options: []curegraph.Option{curegraph.Paper()}, variant: embedding.Untrained},
	{name: "paper-e", options: []curegraph.Option{curegraph.Paper()}, variant: curegraph.Fused},
}

var protocols = []eval.Protocol{eval.Paper, eval.Ridge, eval.Blocks}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	targets := flag.String("targets", "", "a table of labels, in place of the city's own")
	only := flag.String("only", "", "the targets to score, with commas between (default all)")
	chosen := flag.String("rows", "", "the rows to run, with commas between (default all)")
	seeds := flag.Int("seeds", 3, "training runs per row")
	out := flag.String("out", "", "a folder for the vectors")
	noPhotos := flag.Bool("no-photos", false, "leave photos out of every row")
	flag.Parse()
	ctx := context.Background()
	city := must(datasets.Load(ctx, flag.Arg(0)))
	if *noPhotos {
		city.Photos = nil
	}
	probing := []eval.Option{eval.Under(protocols...), eval.WithoutControls()}
	if *targets != "" {
		probing = append(probing, eval.Labels(must(datasets.ReadTable(*targets))))
	}
	if *only != "" {
		probing = append(probing, eval.Targets(strings.Split(*only, ",")...))
	}
	for _, r := range rows {
		if *chosen != "" && !slices.Contains(strings.Split(*chosen, ","), r.name) {
			continue
		}
		scores := make([][]float64, len(protocols))
		for seed := range *seeds {
			vectors := r.embed(ctx, *city, seed)
			if *out != "" {
				must(0, vectors.Save(filepath.Join(*out, fmt.Sprintf("%s-%d.csv", r.name, seed))))
			}
			probed := must(eval.Probe(ctx, vectors, city, probing...))
			for p, protocol := range protocols {
				scores[p] = append(scores[p], probed.R2(protocol))
			}
		}
		fmt.Printf("%-16s", r.name)
		for _, s := range scores {
			fmt.Printf("  %.3f ± %.3f", stat.Mean(s, nil), (slices.Max(s)-slices.Min(s))/2)
		}
		fmt.Println()
	}
}

func (r row) embed(ctx context.Context, city datasets.City, seed int) *embedding.Embedding {
	if r.noCounts {
		city.POICounts = nil
	}
	vectors := must(curegraph.Method(r.options...).Embed(ctx, &city, uint64(seed)))
	if r.variant != "" {
		vectors = must(vectors.Variant(r.variant))
	}
	return must(vectors.Pool(&city, datasets.Region))
}
