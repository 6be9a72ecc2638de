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
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/m3g"
)

type row struct {
	name    string
	options []m3g.Option
}

func rows() []row {
	all := []row{{"default", nil}, {"no-training", []m3g.Option{m3g.Epochs(0)}}}
	for _, idea := range m3g.Ideas() {
		all = append(all, row{"no-" + string(idea), []m3g.Option{m3g.Skip(idea)}})
	}
	return append(all, row{"no-geometry", []m3g.Option{m3g.Without(m3g.Dist)}}, row{"paper", []m3g.Option{m3g.Paper()}})
}

var (
	protocols = []eval.Protocol{eval.Paper, eval.Ridge, eval.Blocks}
	notCensus = []string{"crimes", "diabetes_pct", "hypertension_pct"}
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	chosen := flag.String("rows", "", "the rows to run, with commas between (default all)")
	seeds := flag.Int("seeds", 3, "training runs per row")
	out := flag.String("out", "", "a folder for the vectors")
	flag.Parse()
	ctx := context.Background()
	for _, name := range flag.Args() {
		city := must(datasets.Load(ctx, name))
		city.Targets.Columns = slices.DeleteFunc(city.Targets.Columns, func(c datasets.Column) bool { return slices.Contains(notCensus, c.Name) })
		for _, r := range rows() {
			if *chosen != "" && !slices.Contains(strings.Split(*chosen, ","), r.name) {
				continue
			}
			scores := make([][]float64, len(protocols))
			for seed := range uint64(*seeds) {
				vectors := must(m3g.Method(r.options...).Embed(ctx, city, seed))
				if *out != "" {
					must(0, vectors.Save(filepath.Join(*out, fmt.Sprintf("%s-%s-%d.csv", city.Name, r.name, seed))))
				}
				probed := must(eval.Probe(ctx, vectors, city, eval.Under(protocols...), eval.WithoutControls()))
				for p, protocol := range protocols {
					scores[p] = append(scores[p], probed.R2(protocol))
				}
			}
			fmt.Printf("%-12s %-14s", city.Name, r.name)
			for _, s := range scores {
				fmt.Printf("  %.4f ± %.4f", stat.Mean(s, nil), (slices.Max(s)-slices.Min(s))/2)
			}
			fmt.Println()
		}
	}
}
