// Regions scores M3G's default recipe and its ablations.
//
//	go run ./bench/regions [-seeds 3] [-rows a,b] [-out DIR] CITY...
//
// For each row and city it prints the mean R² over the census targets and seeds, with half the
// seeds' range, under the protocols paper, ridge and blocks. With -out it also saves the vectors,
// for bench/score.py to judge.
package main

import (
	"context"
	"flag"
	"slices"

	"github.com/cityvec/cityvec/bench/internal/ablation"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/m3g"
)

func with(name string, options ...m3g.Option) ablation.Row {
	return ablation.Row{Name: name, Method: m3g.Method(options...)}
}

func rows() []ablation.Row {
	all := []ablation.Row{with("default"), with("no-training", m3g.Epochs(0))}
	for _, idea := range m3g.Ideas() {
		all = append(all, with("no-"+string(idea), m3g.Skip(idea)))
	}
	return append(all, with("no-geometry", m3g.Without(m3g.Dist)), with("paper", m3g.Paper()))
}

var notCensus = []string{"crimes", "diabetes_pct", "hypertension_pct"}

func main() {
	ctx, table := context.Background(), ablation.Flags()
	for _, name := range flag.Args() {
		city := ablation.Must(datasets.Load(ctx, name))
		city.Targets.Columns = slices.DeleteFunc(city.Targets.Columns, func(c datasets.Column) bool { return slices.Contains(notCensus, c.Name) })
		table.Print(ctx, city, rows())
	}
}
