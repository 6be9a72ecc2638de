package main

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/cityvec/cityvec/curegraph"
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

type costs []cost

func (c *costs) stage(name string, work func()) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	took := seconds(work)
	runtime.ReadMemStats(&after)
	*c = append(*c, cost{name, took, float64(after.TotalAlloc - before.TotalAlloc)})
}

func (c *costs) figure(name string, draw func() (*plotting.Figure, error)) {
	c.stage("figure: "+name, func() { must(must(draw()).PNG()) })
}

// printGrowth shows what ten times the units cost each stage and figure.
func printGrowth(unit string, size int, measure func(size int) costs) {
	measure(size / 10) // starts the backend and loads the fonts
	small, large := measure(size), measure(10*size)
	fmt.Printf("\n%-28s %9d %9d %7s %10s\n", unit, size, 10*size, "time", "allocated")
	for i, s := range small {
		fmt.Printf("%-28s %9.3f %9.3f %6.1f× %9.1f×\n", s.stage, s.seconds, large[i].seconds, large[i].seconds/s.seconds, large[i].bytes/s.bytes)
	}
}

func regionCosts(regions int) (c costs) {
	folder := synthetic(regions, true)
	emptyStore()
	var (
		city        *datasets.City
		graph       *m3g.Multigraph
		vectors     *embedding.Embedding
		predictions *eval.Predictions
		clusters    *eval.Clusters
	)
	c.stage("Load", func() { city = must(datasets.Load(ctx, folder)) })
	c.stage("BuildMultigraph", func() { graph = must(m3g.BuildMultigraph(city)) })
	c.stage("TrainM3G", func() { vectors = must(m3g.TrainM3G(ctx, graph)) })
	c.stage("TrainM3G, paper, short", func() {
		must(m3g.TrainM3G(ctx, graph, m3g.Paper(), m3g.Epochs(1), m3g.Triplets(100), m3g.WordStage(m3g.Schedule{Epochs: 1})))
	})
	c.stage("Save", func() { must(0, vectors.Save(filepath.Join(scratch, "vectors.cityvec"))) })
	c.stage("Probe", func() { must(eval.Probe(ctx, vectors, city)) })
	c.stage("Predict", func() { predictions = must(eval.Predict(ctx, vectors, city, eval.Targets("income"))) })
	c.stage("Cluster", func() { clusters = must(eval.Cluster(ctx, vectors)) })
	c.figure("Elbow", func() (*plotting.Figure, error) { return plotting.Elbow(clusters) })
	c.figure("Map of a label", func() (*plotting.Figure, error) { return plotting.Map(city, "income") })
	c.figure("Map of vectors", func() (*plotting.Figure, error) { return plotting.Map(city, vectors) })
	c.figure("Map of clusters", func() (*plotting.Figure, error) { return plotting.Map(city, clusters) })
	c.figure("Coverage", func() (*plotting.Figure, error) { return plotting.Coverage(city) })
	c.figure("Multigraph", func() (*plotting.Figure, error) { return plotting.Multigraph(city, graph) })
	c.figure("Categories", func() (*plotting.Figure, error) { return plotting.Categories(city) })
	c.figure("Components", func() (*plotting.Figure, error) { return plotting.Components(city, vectors, "income") })
	c.figure("Distances", func() (*plotting.Figure, error) { return plotting.Distances(city, vectors) })
	c.figure("Folds", func() (*plotting.Figure, error) { return plotting.Folds(ctx, city, eval.Blocks) })
	c.figure("Predicted", func() (*plotting.Figure, error) { return plotting.Predicted(predictions) })
	c.figure("Similar", func() (*plotting.Figure, error) {
		return plotting.Similar(city, must(eval.Similar(vectors, vectors.IDs[0], 5)))
	})
	c.stage("figure: Explore", func() { must(0, must(plotting.Explore(city, vectors)).Save(filepath.Join(scratch, "map.html"))) })
	return c
}

// circleCosts covers CureGraph, and all that needs photos. They are features, and there are no texts.
func circleCosts(size int) (c costs) {
	city := datasets.Demo(7, size/2)
	city.Flows = datasets.Links{}
	for i := range city.POIs {
		city.POIs[i].Reviews = nil
	}
	for i := range city.Residences {
		city.Residences[i].Text = ""
	}
	city = must(city.Tidy())
	emptyStore()
	var (
		circles     *curegraph.Circles
		vectors     *embedding.Embedding
		space       *m3g.ImageSpace
		attribution *eval.Attribution
	)
	graph, ids := must(m3g.BuildMultigraph(city)), []string{city.Residences[0].ID}
	c.stage("BuildCircles", func() { circles = must(curegraph.BuildCircles(ctx, city)) })
	c.stage("TrainCureGraph", func() { vectors = must(curegraph.TrainCureGraph(ctx, city)) })
	c.stage("Apply", func() { must(curegraph.Apply(ctx, vectors, city)) })
	c.stage("TrainCureGraph, paper, short", func() { must(curegraph.TrainCureGraph(ctx, city, curegraph.Paper(), curegraph.Epochs(1))) })
	c.stage("EmbedPhotos", func() { space = must(m3g.EmbedPhotos(ctx, graph, m3g.Without(m3g.POIs))) })
	c.stage("Shapley", func() {
		attribution = must(eval.Shapley(ctx, vectors, city, eval.Labels(city.ResidenceValues), eval.Targets("price")))
	})
	c.figure("Map of circles", func() (*plotting.Figure, error) { return plotting.Map(city, vectors) })
	c.figure("Circles", func() (*plotting.Figure, error) { return plotting.Circles(city, ids) })
	c.figure("CircleData", func() (*plotting.Figure, error) { return plotting.CircleData(city, ids[0]) })
	c.figure("TopK", func() (*plotting.Figure, error) { return plotting.TopK(city, circles, ids[0]) })
	c.figure("AmidPhotos", func() (*plotting.Figure, error) { return plotting.AmidPhotos(space, nil) })
	at := slices.IndexFunc(city.Photos, func(p datasets.Photo) bool { return p.Residence == ids[0] })
	city.Photos[at].Image = must(must(plotting.Circles(city, ids)).PNG())
	c.figure("PhotoStrip", func() (*plotting.Figure, error) { return plotting.PhotoStrip(city, ids) })
	c.figure("Shapley", func() (*plotting.Figure, error) { return plotting.Shapley(attribution) })
	c.figure("Cosines", func() (*plotting.Figure, error) {
		return plotting.Cosines(vectors.Dense, city.ResidenceValues.Columns[0])
	})
	c.figure("Correlation", func() (*plotting.Figure, error) {
		return plotting.Correlation(must(eval.Correlate(city, city.ResidenceValues, "units", city.ResidenceValues, "price")))
	})
	return c
}
