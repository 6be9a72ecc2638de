// Package ablation scores the variants of a method over several seeds, for the commands in bench.
package ablation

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
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
)

// Row is one line of a table.
type Row struct {
	Name    string
	Method  embedding.Method
	Variant string               // the vectors to score, if not the main ones
	Edit    func(*datasets.City) // changes a shallow copy of the city before training
}

// Table holds the flags that the commands share.
type Table struct {
	rows, out string
	seeds     uint64
}

// Flags adds -rows, -seeds and -out to the command's flags, and parses them all.
func Flags() *Table {
	t := &Table{}
	flag.StringVar(&t.rows, "rows", "", "the rows to run, with commas between (default all)")
	flag.Uint64Var(&t.seeds, "seeds", 3, "training runs per row")
	flag.StringVar(&t.out, "out", "", "a folder for the vectors, saved as CITY-ROW-SEED.csv")
	flag.Parse()
	return t
}

// Must ends the command on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

var protocols = []eval.Protocol{eval.Paper, eval.Ridge, eval.Blocks}

// Print prints each chosen row's mean R² at region level, with half the seeds' range, under the
// protocols paper, ridge and blocks.
func (t *Table) Print(ctx context.Context, city *datasets.City, rows []Row, probing ...eval.Option) {
	probing = append(probing, eval.Under(protocols...), eval.WithoutControls())
	for _, row := range rows {
		if t.rows != "" && !slices.Contains(strings.Split(t.rows, ","), row.Name) {
			continue
		}
		scores := make([][]float64, len(protocols))
		for seed := range t.seeds {
			vectors := row.embed(ctx, *city, seed)
			if t.out != "" {
				Must(0, vectors.Save(filepath.Join(t.out, fmt.Sprintf("%s-%s-%d.csv", city.Name, row.Name, seed))))
			}
			probed := Must(eval.Probe(ctx, vectors, city, probing...))
			for p, protocol := range protocols {
				scores[p] = append(scores[p], probed.R2(protocol))
			}
		}
		fmt.Printf("%-12s %-16s", city.Name, row.Name)
		for _, s := range scores {
			fmt.Printf("  %.4f ± %.4f", stat.Mean(s, nil), (slices.Max(s)-slices.Min(s))/2)
		}
		fmt.Println()
	}
}

func (r Row) embed(ctx context.Context, city datasets.City, seed uint64) *embedding.Embedding {
	if r.Edit != nil {
		r.Edit(&city)
	}
	vectors := Must(r.Method.Embed(ctx, &city, seed))
	if r.Variant != "" {
		vectors = Must(vectors.Variant(r.Variant))
	}
	if vectors.Level == datasets.Region {
		return vectors
	}
	return Must(vectors.Pool(&city, datasets.Region))
}
