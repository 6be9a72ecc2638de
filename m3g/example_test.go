package m3g_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/encoders"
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

func ExampleSkip() {
	method := m3g.Method(m3g.Skip(m3g.Position, m3g.Kernels), m3g.Without("photos"), m3g.Width(8), m3g.Epochs(2))
	vectors := must(method.Embed(context.Background(), datasets.Demo(1, 20), 0))
	fmt.Println(vectors.Rows, "×", vectors.Cols)
	// Output: 20 × 8
}

func ExamplePaper() {
	method := m3g.Method(m3g.Paper(), m3g.Width(8),
		m3g.PhotoModel(encoders.ResNet18), m3g.FineTune(false), m3g.ImageStage(m3g.Schedule{Epochs: 1}),
		m3g.WordModel(encoders.MiniLM), m3g.WordStage(m3g.Schedule{Epochs: 1}),
		m3g.EdgeStage(m3g.Schedule{Margin: 1, Epochs: 2}), m3g.Triplets(20))
	vectors := must(method.Embed(context.Background(), datasets.Demo(1, 10), 0))
	for _, curve := range vectors.Losses {
		fmt.Println(curve.Stage, len(curve.Losses))
	}
	// Output:
	// images 1
	// words 1
	// edges 2
}

func ExampleStart() {
	ctx, city := context.Background(), datasets.Demo(1, 10)
	start := must(m3g.Method(m3g.Without("photos"), m3g.Width(2), m3g.Epochs(0)).Embed(ctx, city, 0))

	folder := must(os.MkdirTemp("", "glove"))
	defer os.RemoveAll(folder)
	glove := filepath.Join(folder, "vectors.txt")
	if err := os.WriteFile(glove, []byte("park 0.5 1\ncafe -1 2\n"), 0o600); err != nil {
		panic(err)
	}
	method := m3g.Method(m3g.Paper(), m3g.Start(start), m3g.KeepWords(), m3g.WordVectors(glove), m3g.Width(2), m3g.Epochs(1))
	for _, curve := range must(method.Embed(ctx, city, 0)).Losses {
		fmt.Println(curve.Stage)
	}
	// Output:
	// words
	// edges
}

func ExampleLoss() {
	wider := func(anchor, context, negative *graph.Node) *graph.Node {
		return contrastive.Triplet(anchor, context, negative, 4)
	}
	method := m3g.Method(m3g.Paper(), m3g.Loss("margin 4", wider), m3g.OneTable(), m3g.Without("photos", "pois"), m3g.Width(8), m3g.Epochs(1))
	vectors := must(method.Embed(context.Background(), datasets.Demo(1, 20), 0))
	fmt.Println(vectors.Rows, "×", vectors.Cols)
	// Output: 20 × 8
}

func ExampleWeighting() {
	graph := must(m3g.BuildMultigraph(datasets.Demo(1, 20)))
	// A fifth of 20 regions is 4, and those that tie with the fourth stay too.
	origins, _ := must(graph.Contexts(m3g.Mob, m3g.Weighting(m3g.LogWeight), m3g.Strongest(0.2), m3g.Along(m3g.Incoming))).Row(0)
	near, _ := must(graph.Contexts(m3g.Dist, m3g.Radius(100_000))).Row(0)
	fmt.Println(len(origins), "contexts by trips, and", len(near), "by distance")
	// Output: 7 contexts by trips, and 19 by distance
}
