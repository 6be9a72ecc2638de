package main

import (
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/plotting"
)

// cost is one stage's time, and the bytes that it allocated, which bound its peak.
type cost struct {
	stage          string
	seconds, bytes float64
}

// printScaling shows what ten times the regions cost each stage and figure.
func printScaling() {
	stageCosts(750) // starts the backend and loads the fonts
	small, large := stageCosts(7_500), stageCosts(75_000)
	fmt.Printf("\n%-24s %9s %9s %7s %10s\n", "regions", "7,500", "75,000", "time", "allocated")
	for i, s := range small {
		fmt.Printf("%-24s %9.3f %9.3f %6.1f× %9.1f×\n", s.stage, s.seconds, large[i].seconds, large[i].seconds/s.seconds, large[i].bytes/s.bytes)
	}
}

func stageCosts(regions int) (costs []cost) {
	folder := synthetic(regions, true)
	emptyStore()
	stage := func(name string, work func()) {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		took := seconds(work)
		runtime.ReadMemStats(&after)
		costs = append(costs, cost{name, took, float64(after.TotalAlloc - before.TotalAlloc)})
	}
	figure := func(name string, draw func() (*plotting.Figure, error)) {
		stage("figure: "+name, func() { must(must(draw()).PNG()) })
	}
	var (
		city        *datasets.City
		graph       *m3g.Multigraph
		vectors     *embedding.Embedding
		predictions *eval.Predictions
		clusters    *eval.Clusters
	)
	stage("Load", func() { city = must(datasets.Load(ctx, folder)) })
	stage("BuildMultigraph", func() { graph = must(m3g.BuildMultigraph(city)) })
	stage("TrainM3G", func() { vectors = must(m3g.TrainM3G(ctx, graph)) })
	stage("TrainM3G, paper, short", func() {
		must(m3g.TrainM3G(ctx, graph, m3g.Paper(), m3g.Epochs(1), m3g.Triplets(100), m3g.WordStage(m3g.Schedule{Epochs: 1})))
	})
	stage("Save", func() { must(0, vectors.Save(filepath.Join(scratch, "vectors.cityvec"))) })
	stage("Probe", func() { must(eval.Probe(ctx, vectors, city)) })
	stage("Predict", func() { predictions = must(eval.Predict(ctx, vectors, city, eval.Targets("income"))) })
	stage("Cluster", func() { clusters = must(eval.Cluster(ctx, vectors)) })
	figure("Map of a label", func() (*plotting.Figure, error) { return plotting.Map(city, "income") })
	figure("Map of vectors", func() (*plotting.Figure, error) { return plotting.Map(city, vectors) })
	figure("Map of clusters", func() (*plotting.Figure, error) { return plotting.Map(city, clusters) })
	figure("Coverage", func() (*plotting.Figure, error) { return plotting.Coverage(city) })
	figure("Multigraph", func() (*plotting.Figure, error) { return plotting.Multigraph(city, graph) })
	figure("Categories", func() (*plotting.Figure, error) { return plotting.Categories(city) })
	figure("Components", func() (*plotting.Figure, error) { return plotting.Components(city, vectors, "income") })
	figure("Distances", func() (*plotting.Figure, error) { return plotting.Distances(city, vectors) })
	figure("Folds", func() (*plotting.Figure, error) { return plotting.Folds(ctx, city, eval.Blocks) })
	figure("Predicted", func() (*plotting.Figure, error) { return plotting.Predicted(predictions) })
	figure("Similar", func() (*plotting.Figure, error) {
		return plotting.Similar(city, must(eval.Similar(vectors, vectors.IDs[0], 5)))
	})
	stage("figure: Explore", func() { must(0, must(plotting.Explore(city, vectors)).Save(filepath.Join(scratch, "map.html"))) })
	return costs
}
