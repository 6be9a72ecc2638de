package m3g_test

import (
	"context"
	"fmt"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/m3g"
)

func ExampleBuildMultigraph() {
	graph := must(m3g.BuildMultigraph(datasets.Demo(1, 20)))
	for _, layer := range graph.Summary() {
		fmt.Println(layer.Name, layer.Class)
	}
	// Output:
	// photos point
	// pois point
	// dist reciprocal
	// mob directed
}

func ExampleTrainM3G() {
	graph := must(m3g.BuildMultigraph(datasets.Demo(1, 20)))
	vectors := must(m3g.TrainM3G(context.Background(), graph, m3g.Epochs(2), m3g.Seed(1)))
	fmt.Println(vectors.Rows, vectors.Level, vectors.IDs[0])
	// Output: 20 region r01
}

func ExampleMethod() {
	method := m3g.Method(m3g.Edges(m3g.Mob), m3g.Epochs(2))
	vectors := must(method.Embed(context.Background(), datasets.Demo(1, 20), 7))
	fmt.Println(vectors.Provenance.Method, vectors.Provenance.Recipe, vectors.Provenance.Seed)
	// Output: m3g default 7
}

func ExampleMultigraph_Contexts() {
	graph := must(m3g.BuildMultigraph(datasets.Demo(1, 20)))
	neighbours, _ := must(graph.Contexts(m3g.Dist, m3g.Nearest(3))).Row(0)
	fmt.Println(len(neighbours), "contexts of", graph.IDs[0])
	// Output: 3 contexts of r01
}

func ExampleEmbedPhotos() {
	graph := must(m3g.BuildMultigraph(datasets.Demo(1, 10)))
	space := must(m3g.EmbedPhotos(context.Background(), graph, m3g.Width(8), m3g.FineTune(false)))
	fmt.Println(space.Regions.Rows, "regions and their photos in", space.Photos.Cols, "dimensions")
	// Output: 10 regions and their photos in 8 dimensions
}

func ExampleIdeas() {
	fmt.Println(m3g.Ideas())
	// Output: [pooling attention reliability detail carrying totals kernels position levelling]
}
