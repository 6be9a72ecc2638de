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
	"strings"

	"github.com/cityvec/cityvec/bench/internal/ablation"
	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
)

func with(name string, options ...curegraph.Option) ablation.Row {
	return ablation.Row{Name: name, Method: curegraph.Method(options...)}
}

var rows = []ablation.Row{
	with("default"),
	{Name: "untrained", Method: curegraph.Method(), Variant: embedding.Untrained},
	{Name: "e", Method: curegraph.Method(), Variant: curegraph.Fused},
	with("three-rings", curegraph.Rings(0.2, 0.5, 1)),
	with("one-ring", curegraph.Rings(0.5)),
	with("tiny-ring", curegraph.Rings(0.01)),
	{Name: "no-counts", Method: curegraph.Method(), Edit: func(c *datasets.City) { c.POICounts = nil }},
	with("no-top-k", curegraph.WithoutTopK()),
	with("no-text", curegraph.Without(curegraph.Text)),
	with("no-photos", curegraph.Without(curegraph.Photos)),
	with("no-pois", curegraph.Without(curegraph.POIs)),
	with("text-model", curegraph.TextModel("sentence-transformers/all-MiniLM-L6-v2")),
	with("paper", curegraph.Paper()),
	{Name: "paper-untrained", Method: curegraph.Method(curegraph.Paper()), Variant: embedding.Untrained},
	{Name: "paper-e", Method: curegraph.Method(curegraph.Paper()), Variant: curegraph.Fused},
}

func main() {
	targets := flag.String("targets", "", "a table of labels, in place of the city's own")
	only := flag.String("only", "", "the targets to score, with commas between (default all)")
	noPhotos := flag.Bool("no-photos", false, "leave photos out of every row")
	ctx, table := context.Background(), ablation.Flags()
	city := ablation.Must(datasets.Load(ctx, flag.Arg(0)))
	if *noPhotos {
		city.Photos = nil
	}
	var probing []eval.Option
	if *targets != "" {
		probing = append(probing, eval.Labels(ablation.Must(datasets.ReadTable(*targets))))
	}
	if *only != "" {
		probing = append(probing, eval.Targets(strings.Split(*only, ",")...))
	}
	table.Print(ctx, city, rows, probing...)
}
