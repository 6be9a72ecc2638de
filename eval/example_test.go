package eval_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/matrix"
)

// In these examples, grid gives a small synthetic city and its vectors. Its label "linear" follows
// the vectors, "smooth" follows the map, and "both" is their sum. must panics on an error.
var ctx = context.Background()

func ExampleProbe() {
	city, vectors := grid(20, 1)
	scores := must(eval.Probe(ctx, vectors, city, eval.Targets("both")))
	for _, sheet := range scores.Sheets {
		fmt.Printf("%s: vectors %.2f, neighbours %.2f\n", sheet.Protocol,
			sheet.Rows[0].Mean.Value(eval.R2), sheet.Row(eval.NeighboursControl).Mean.Value(eval.R2))
	}
	// Output:
	// ridge: vectors 0.53, neighbours 0.30
	// blocks: vectors 0.52, neighbours -0.04
}

func ExampleCompare() {
	city, vectors := grid(20, 1)
	first := must(embedding.New(datasets.Region, vectors.IDs, vectors.Columns(0, 1)))
	methods := []embedding.Method{eval.Finished("all", vectors), eval.Finished("first", first)}
	scores := must(eval.Compare(ctx, city, methods, eval.Targets("linear")))
	gain := scores.Sheet(eval.Ridge).Row("first").MeanGain[eval.R2]
	fmt.Printf("%.2f (%.2f to %.2f)\n", gain.Value, gain.Low, gain.High)
	// Output:
	// -0.21 (-0.25 to -0.18)
}

func ExampleAblate() {
	city, vectors := grid(20, 1)
	keeping := func(columns []int) embedding.Method {
		var parts []matrix.Dense
		for _, j := range columns {
			parts = append(parts, vectors.Columns(j, j+1))
		}
		return eval.Finished("", must(embedding.New(datasets.Region, vectors.IDs, matrix.Beside(parts...))))
	}
	scores := must(eval.Ablate(ctx, city, "columns", eval.Subsets(0, 1), keeping, eval.Targets("linear"), eval.WithoutControls()))
	for _, row := range scores.Sheet(eval.Ridge).Rows {
		fmt.Printf("%s: %.2f\n", row.Name, row.Mean.Value(eval.R2))
	}
	// Output:
	// 0+1: 0.92
	// 0: 0.71
	// 1: 0.15
}

func ExampleSubsets() {
	fmt.Println(eval.Subsets("t", "v", "p"))
	// Output:
	// [[t v p] [v p] [t p] [t v] [t] [v] [p]]
}

func ExamplePredict() {
	city, vectors := grid(20, 1)
	city.Targets.Columns[2].Values[210] = math.NaN()
	both := must(eval.Predict(ctx, vectors, city, eval.Targets("both"))).Targets[0]
	fmt.Printf("R² %.2f; the unlabelled region: %.1f (%.1f to %.1f)\n", both.Score.Value(eval.R2), both.Predicted[210], both.Low[210], both.High[210])
	// Output:
	// R² 0.84; the unlabelled region: 0.3 (-0.7 to 1.3)
}

func ExamplePredictions_ErrorsBy() {
	city, vectors := grid(20, 1)
	breakdown := must(must(eval.Predict(ctx, vectors, city, eval.Targets("both"))).ErrorsBy(city.Targets, "smooth"))
	fmt.Printf("%s: bias %.1f\n", breakdown.Groups[4], breakdown.Errors[0][4].Bias)
	// Output:
	// 0.9192 to 2.412: bias -0.6
}

func ExampleCorrelate() {
	city, vectors := grid(20, 1)
	predictions := must(eval.Predict(ctx, vectors, city, eval.Targets("both")))
	fmt.Printf("r = %.2f\n", must(eval.Correlate(city, predictions.Table(), "both", city.Targets, "linear")).R)
	// Output:
	// r = 0.79
}

func ExampleTransfer() {
	north, south := datasets.Demo(1, 100), datasets.Demo(2, 100)
	north.Name, south.Name = "north", "south"
	merged := must(datasets.Merge(north, south))
	ids, _ := merged.Centres(datasets.Region)
	blank := must(embedding.New(datasets.Region, ids, matrix.NewDense(len(ids), 1))) // in place of vectors trained on merged
	scores := must(eval.Transfer(ctx, blank, merged, "north", "south"))
	fmt.Println(scores.Sheets[0].Description, "on", scores.Coverage.Scored, "regions")
	// Output:
	// ridge; fitted in north, scored in south on 100 regions
}

func ExampleBenchmark() {
	city, vectors := grid(8, 1)
	_, err := eval.Benchmark(ctx, vectors, city)
	fmt.Println(err)
	// Output:
	// grid has 64 regions, so it is none of the benchmark's cities, which have 180, 77 and 175 regions: use Probe
}

func ExampleCluster() {
	x := matrix.Dense{Rows: 5, Cols: 1, Values: []float32{9, 0, 1, 10, 2}}
	clusters := must(eval.Cluster(ctx, must(embedding.New(datasets.Region, []string{"a", "b", "c", "d", "e"}, x))))
	fmt.Println(clusters.K, clusters.Labels)
	// Output:
	// 2 [1 0 0 1 0]
}

func ExampleSimilar() {
	x := matrix.Dense{Rows: 3, Cols: 2, Values: []float32{1, 0, 3, 4, -2, 0}}
	matches := must(eval.Similar(must(embedding.New(datasets.Region, []string{"a", "b", "c"}, x)), "a", 1))
	fmt.Println(matches.Most, matches.Least)
	// Output:
	// [{b 0.6}] [{c -1}]
}

func ExampleShapley() {
	city, vectors := grid(20, 1)
	vectors.Blocks = []embedding.Block{{Name: "text", To: 2}, {Name: "photos", From: 2, To: 6}}
	attribution := must(eval.Shapley(ctx, vectors, city, eval.Targets("linear"), eval.Sample(400)))
	fmt.Printf("%s %.1f\n", attribution.Blocks, attribution.Targets[0].MeanAbs)
	// Output:
	// [text photos] [0.9 0.0]
}

func ExampleFolds() {
	city, _ := grid(20, 1)
	folds := must(eval.Folds(ctx, city, datasets.Region, eval.Blocks))
	fmt.Println(len(folds.IDs), "regions in", len(folds.Columns[0].Classes), "folds")
	// Output: 400 regions in 5 folds
}

func ExampleNamed() {
	_, vectors := grid(20, 1)
	fmt.Println(eval.Named("ours", eval.Finished("run 17", vectors)).Name())
	// Output: ours
}

func ExampleUnder() {
	city, vectors := grid(20, 1)
	scores := must(eval.Probe(ctx, vectors, city, eval.Targets("linear"), eval.Under(eval.Paper), eval.Using(eval.TunedRidge), eval.Seed(7)))
	fmt.Printf("%s: %.1f\n", scores.Sheet(eval.Paper).Description, scores.R2(eval.Paper))
	// Output: ridge; mean of 20 random 85/15 splits: 0.9
}

func ExampleLabels() {
	city, vectors := grid(20, 1)
	own := datasets.Table{IDs: vectors.IDs, Columns: []datasets.Column{{Name: "clinics", Values: city.Targets.Columns[0].Values}}}
	for _, byDistrict := range []eval.Option{eval.SumByDistrict(), eval.MeanByDistrict()} {
		scores := must(eval.Probe(ctx, vectors, city, eval.Labels(own), byDistrict))
		fmt.Println(scores.Coverage.Scored, scores.Notes[1])
	}
	// Output:
	// 25 The label of a district is the sum over its regions that have one.
	// 25 The label of a district is the mean over its regions that have one.
}

func ExampleAgainst() {
	city, vectors := grid(20, 1)
	methods := []embedding.Method{eval.Finished("ours", vectors)}
	scores := must(eval.Compare(ctx, city, methods, eval.Targets("linear"), eval.Seeds(1), eval.Against(eval.MeanControl)))
	fmt.Printf("gain over %q: %.1f\n", scores.Reference, scores.Sheet(eval.Blocks).Row("ours").MeanGain.Value(eval.R2))
	// Output: gain over "mean": 0.9
}

func ExamplePredictions_Save() {
	city, vectors := grid(20, 1)
	predictions := must(eval.Predict(ctx, vectors, city, eval.Targets("both"), eval.Confidence(0.8)))
	fmt.Printf("%d residuals, %.1f covered\n", len(predictions.Targets[0].Residuals()), predictions.Targets[0].Covered)
	folder := must(os.MkdirTemp("", "predictions"))
	defer os.RemoveAll(folder)
	fmt.Println(predictions.Save(filepath.Join(folder, "both.geojson"), embedding.Shapes(city)))
	// Output:
	// 400 residuals, 0.8 covered
	// <nil>
}

func ExampleClusters_Save() {
	_, vectors := grid(20, 1)
	clusters := must(eval.Cluster(ctx, vectors, eval.K(3)))
	folder := must(os.MkdirTemp("", "clusters"))
	defer os.RemoveAll(folder)
	fmt.Println(clusters.Table().Columns[0].Classes, clusters.Save(filepath.Join(folder, "clusters.csv")))
	// Output: [cluster 1 cluster 2 cluster 3] <nil>
}
