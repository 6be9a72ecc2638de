package plotting_test

import (
	"context"
	"fmt"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/plotting"
)

func ExampleCoverage() {
	city, _ := small()
	fmt.Println(must(plotting.Coverage(city, plotting.Only("pois", "photos"))))
	// Output:
	// Figure: demo: records in each area. Synthetic city: the data is made up.
}

func ExampleCategories() {
	city, _ := small()
	fmt.Println(must(plotting.Categories(city, plotting.Only("cafe", "park"))))
	// Output:
	// Figure: demo: POIs by category. Synthetic city: the data is made up. POIs include those known only as counts per region.
}

func ExampleMultigraph() {
	city, _ := small()
	graph := must(m3g.BuildMultigraph(city))
	fmt.Println(must(plotting.Multigraph(city, graph, plotting.Around(graph.IDs[0]))))
	// Output:
	// Figure: The multigraph of demo. Synthetic city: the data is made up.
}

func ExampleCircles() {
	city, _ := small()
	fmt.Println(must(plotting.Circles(city, []string{city.Residences[0].ID}, plotting.Radius(500))))
	// Output:
	// Figure: Living circles. Synthetic city: the data is made up.
}

func ExampleCircleData() {
	city, _ := small()
	fmt.Println(must(plotting.CircleData(city, city.Residences[0].ID)))
	// Output:
	// Figure: The living circle of h001. Synthetic city: the data is made up.
}

func ExamplePhotoStrip() {
	city, _ := small()
	fmt.Println(must(plotting.PhotoStrip(city, []string{city.Regions[0].ID}, plotting.Title("Streets"))))
	// Output:
	// Figure: Streets. Synthetic city: the data is made up.
}

func ExampleFolds() {
	city, _ := small()
	fmt.Println(must(plotting.Folds(context.Background(), city, eval.Blocks)))
	// Output:
	// Figure: blocks protocol. Synthetic city: the data is made up.
}

func ExampleComponents() {
	city, vectors := small()
	fmt.Println(must(plotting.Components(city, vectors, "income")))
	// Output:
	// Figure: position. Synthetic city: the data is made up.
}

func ExampleDistances() {
	city, vectors := small()
	fmt.Println(must(plotting.Distances(city, vectors)))
	// Output:
	// Figure: demo: distances between position vectors. Synthetic city: the data is made up.
}

func ExamplePredicted() {
	city, vectors := small()
	predictions := must(eval.Predict(context.Background(), vectors, city))
	fmt.Println(must(plotting.Predicted(predictions, plotting.Only("income"), plotting.Title("Income"))))
	// Output:
	// Figure: Income. Synthetic city: the data is made up. Out-of-fold predictions, ridge protocol (ridge with the neighbours' residuals; 5 random folds, pooled).
}

func ExampleElbow() {
	_, vectors := small()
	clusters := must(eval.Cluster(context.Background(), vectors))
	fmt.Println(must(plotting.Elbow(clusters)))
	// Output:
	// Figure: demo: the elbow is at k = 3. Synthetic city: the data is made up.
}

func ExampleShapley() {
	city, vectors := small()
	values := must(eval.Shapley(context.Background(), vectors, city, eval.Targets("income")))
	fmt.Println(must(plotting.Shapley(values, plotting.Only("income"))))
	// Output:
	// Figure: demo: what moves the predictions. Synthetic city: the data is made up. A point's colour is the percentile of the block's mean feature in that region.
}

func ExampleSimilar() {
	city, vectors := small()
	fmt.Println(must(plotting.Similar(city, must(eval.Similar(vectors, vectors.IDs[0], 1)))))
	// Output:
	// Figure: Most and least like r01. Synthetic city: the data is made up.
}

func ExampleCorrelation() {
	city, _ := small()
	itself := must(eval.Correlate(city, city.Targets, "income", city.Targets, "income"))
	fmt.Println(must(plotting.Correlation(itself)))
	// Output:
	// Figure: r = 1.00, p < 0.001, n = 60. Synthetic city: the data is made up.
}

func ExampleCorrelation_simulated() {
	city := &datasets.City{Regions: []datasets.Area{{ID: "a"}, {ID: "b"}, {ID: "c"}}}
	table := datasets.Table{IDs: []string{"a", "b", "c"}, Columns: []datasets.Column{
		{Name: "price", Values: []float64{1, 2, 3}},
		{Name: "cases", Values: []float64{3, 1, 2}, Simulated: true},
	}}
	fmt.Println(must(plotting.Correlation(must(eval.Correlate(city, table, "price", table, "cases")))))
	// Output:
	// Figure: r = −0.50, p = 0.667, n = 3. Simulated, not observed: cases.
}

func ExampleCosines() {
	reviews := matrix.Dense{Rows: 3, Cols: 2, Values: []float32{1, 0, 0, 1, 0.9, 0.1}}
	ratings := datasets.Column{Name: "rating", Values: []float64{5, 1, 5}}
	fmt.Println(must(plotting.Cosines(reviews, ratings, plotting.ColourRange(0, 1), plotting.Title("Reviews"))))
	// Output:
	// Figure: Reviews.
}

func ExampleAmidPhotos() {
	_, vectors := small()
	space := &m3g.ImageSpace{Regions: vectors, Photos: vectors.Dense, Owners: vectors.IDs} // or m3g.EmbedPhotos
	fmt.Println(must(plotting.AmidPhotos(space, vectors.IDs[1:4])))
	// Output:
	// Figure: Regions amid their photos. Synthetic city: the data is made up. Ringed dots are regions, and small dots their photos. Vectors are scaled to length 1.
}

func ExampleTriplet() {
	fmt.Println(must(plotting.Triplet([2]float64{0, 0}, [2]float64{1, 0}, [2]float64{0, 1.2}, 0.5)))
	// Output:
	// Figure: loss = max(0, 0.50 + 1.00 − 1.20) = 0.30.
}

func ExampleArchitecture() {
	fmt.Println(must(plotting.Architecture("curegraph")))
	// Output:
	// Figure: CureGraph, as its paper trains it.
}

func ExampleLoss() {
	fmt.Println(must(plotting.Loss([]embedding.Curve{{Stage: "edges", Losses: []float64{0.9, 0.5, 0.4}}})))
	// Output:
	// Figure: edges.
}

func ExampleScatter() {
	x, y := []float64{1, 10, 100, 0}, []float64{2, 3, 5, 1}
	fmt.Println(must(plotting.Scatter(x, y, plotting.LogX(), plotting.Trend(), plotting.Title("Growth"))))
	// Output:
	// Figure: Growth. Left out: 1 value (missing, or not above 0 on a log axis).
}

func ExampleLines() {
	scores := []plotting.Series{{Name: "ours", Values: []float64{0.5, 0.6}, Spread: []float64{0.02, 0.01}}}
	fmt.Println(must(plotting.Lines([]float64{16, 64}, scores, plotting.Axes("width", "R²"), plotting.Title("R² by width"))))
	// Output:
	// Figure: R² by width.
}

func ExampleBars() {
	counts := []plotting.Series{{Values: []float64{12, 7}}}
	fmt.Println(must(plotting.Bars([]string{"cafe", "park"}, counts, plotting.Title("POIs"))))
	// Output:
	// Figure: POIs.
}

func ExampleHistogram() {
	city, _ := small()
	fmt.Println(must(plotting.Histogram(city.Targets.Columns[0].Values, plotting.Title("Income"), plotting.Of(city))))
	// Output:
	// Figure: Income. Synthetic city: the data is made up.
}

func ExampleHeatmap() {
	names := []string{"a", "b"}
	fmt.Println(must(plotting.Heatmap([][]float64{{1, -0.4}, {-0.4, 1}}, names, names, plotting.Diverging(), plotting.Title("Correlations"))))
	// Output:
	// Figure: Correlations.
}

func ExampleTopK() {
	city, _ := small()
	circles := must(curegraph.BuildCircles(context.Background(), city))
	fmt.Println(must(plotting.TopK(city, circles, circles.IDs[0], plotting.Title("Its edges"))))
	// Output:
	// Figure: Its edges. Synthetic city: the data is made up.
}
