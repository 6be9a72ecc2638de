package plotting

import (
	"context"
	"flag"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/paint"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/matrix"
)

var galleryFolder = flag.String("gallery", "", "a folder in which to save every kind of figure and table")

func TestMain(m *testing.M) { testkit.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// results holds one of everything that can be drawn.
type results struct {
	city        *datasets.City
	vectors     *embedding.Embedding
	graph       *m3g.Multigraph
	circles     *curegraph.Circles
	space       *m3g.ImageSpace
	scores      *eval.Scores
	comparison  *eval.Scores
	predictions *eval.Predictions
	clusters    *eval.Clusters
	shapley     *eval.Attribution
	matches     *eval.Matches
	correlation *eval.Correlation
}

var demo = sync.OnceValue(func() results {
	ctx, r := context.Background(), results{city: datasets.Demo(1, 150)}
	r.graph = must(m3g.BuildMultigraph(r.city))
	r.circles = must(curegraph.BuildCircles(ctx, r.city))
	r.space = photoSpace(r.graph)
	r.vectors = r.space.Regions
	half := must(r.vectors.Block("left"))
	r.scores = must(eval.Probe(ctx, r.vectors, r.city))
	r.comparison = must(eval.Compare(ctx, r.city, []embedding.Method{eval.Finished("all features", r.vectors), eval.Finished("some features", half)}))
	r.predictions = must(eval.Predict(ctx, r.vectors, r.city))
	r.clusters = must(eval.Cluster(ctx, r.vectors))
	r.shapley = must(eval.Shapley(ctx, r.vectors, r.city))
	r.matches = must(eval.Similar(r.vectors, r.vectors.IDs[40], 3))
	targets := r.city.Targets
	r.correlation = must(eval.Correlate(r.city, targets, targets.Columns[0].Name, targets, targets.Columns[1].Name))
	return r
})

// photoSpace stands in for training with each region's mean photo features.
func photoSpace(graph *m3g.Multigraph) *m3g.ImageSpace {
	layer := graph.Points[slices.IndexFunc(graph.Points, func(l m3g.PointLayer) bool { return l.Name == m3g.Photos })]
	space := &m3g.ImageSpace{Photos: matrix.Dense{Rows: len(layer.Photos), Cols: len(layer.Photos[0].Features)}}
	for i, owner := range layer.Bags.Transposed().Columns {
		space.Photos.Values = append(space.Photos.Values, layer.Photos[i].Features...)
		space.Owners = append(space.Owners, graph.IDs[owner])
	}
	space.Regions = must(embedding.New(datasets.Region, graph.IDs, layer.Bags.Shares().Times(space.Photos)))
	space.Regions.Blocks = []embedding.Block{{Name: "left", To: 3}, {Name: "middle", From: 3, To: 10}, {Name: "right", From: 10, To: space.Photos.Cols}}
	space.Regions.Provenance = embedding.Provenance{Method: "photo means", City: graph.City, Synthetic: graph.Synthetic, Seed: 7, Version: "v0", Backend: "none", Options: map[string]string{"width": "16"}}
	space.Regions.Losses = []embedding.Curve{{Stage: "first", Losses: []float64{1, 0.6, 0.5, 0.45}}, {Stage: "second", Losses: lists.Map(ordinals(60), func(e float64) float64 { return 0.1 + math.Exp(-e/9) })}}
	return space
}

// cityFigures are drawn from the synthetic city, so each must say so.
func cityFigures(options ...Option) map[string]*Figure {
	r, with := demo(), func(more ...Option) []Option { return slices.Concat(more, options) }
	city, targets := r.city, r.city.Targets.Columns
	first, second := targets[0], targets[1]
	homes := lists.Map(city.Residences[80:83], func(r datasets.Residence) string { return r.ID })
	districts := map[string]float64{}
	for i, district := range city.Districts[1:] {
		districts[district.ID] = float64(i*i) - 9
	}
	grades := datasets.Column{Name: "fifth of " + first.Name, Values: lists.Map(first.Values, func(v float64) float64 {
		rank, _ := slices.BinarySearch(sorted(first.Values), v)
		return float64(1 + 5*rank/len(first.Values))
	})}
	return map[string]*Figure{
		"map":           must(Map(city, first.Name, options...)),
		"map-circles":   must(Map(city, city.ResidenceValues.Columns[0].Name, options...)),
		"map-districts": must(Map(city, districts, with(Diverging(), At(datasets.District), Title("a change"))...)),
		"map-vectors":   must(Map(city, r.vectors, options...)),
		"map-clusters":  must(must(Beside(must(Map(city, second.Name)), must(Map(city, r.clusters)))).With(options...)),
		"map-predicted": must(Map(city, r.predictions, with(Only(first.Name, second.Name))...)),
		"coverage":      must(Coverage(city, options...)),
		"folds":         must(Folds(context.Background(), city, eval.Blocks, options...)),
		"multigraph":    must(Multigraph(city, r.graph, options...)),
		"neighbourhood": must(Multigraph(city, r.graph, with(Around(r.graph.IDs[70]))...)),
		"circles":       must(Circles(city, homes, options...)),
		"top-k":         must(TopK(city, r.circles, homes[0], options...)),
		"circle-data":   must(CircleData(city, homes[0], options...)),
		"photos":        must(PhotoStrip(city, r.graph.IDs[3:5], options...)),
		"amid-photos":   must(AmidPhotos(r.space, nil, options...)),
		"categories":    must(Categories(city, options...)),
		"components":    must(Components(city, r.vectors, first.Name, options...)),
		"distances":     must(Distances(city, r.vectors, options...)),
		"score-bars":    must(ScoreBars(r.comparison, with(Under(eval.Blocks))...)),
		"score-means":   must(ScoreBars(r.scores, with(MeanOnly())...)),
		"score-gains":   must(ScoreBars(r.comparison, with(Gains(), MeanOnly())...)),
		"predicted":     must(Predicted(r.predictions, options...)),
		"elbow":         must(Elbow(r.clusters, options...)),
		"shapley":       must(Shapley(r.shapley, with(Only(first.Name, second.Name))...)),
		"similar":       must(Similar(city, r.matches, options...)),
		"correlation":   must(Correlation(r.correlation, options...)),
		"loss":          must(Loss(r.vectors.Losses, with(Of(city))...)),
		"cosines":       must(Cosines(r.vectors.Dense, grades, with(Of(city))...)),
		"histogram":     must(Histogram(first.Values, with(Of(city), Axes(first.Name, "regions"))...)),
		"scatter":       must(Scatter(first.Values, second.Values, with(Of(city), LogY(), Axes(first.Name, second.Name), ColourBy(targets[len(targets)-1]))...)),
	}
}

func plainFigures(options ...Option) map[string]*Figure {
	series := []Series{{Name: "rising", Values: []float64{0.2, 0.4, 0.5}, Spread: []float64{0.05, 0.02, 0.03}}, {Name: "falling", Values: []float64{0.6, 0.3, -0.1}}}
	names := []string{"one", "another", "a third with a long name"}
	return map[string]*Figure{
		"lines":     must(Lines([]float64{1, 10, 100}, series, append([]Option{LogX(), Axes("size", "R²")}, options...)...)),
		"bars":      must(Bars(names, series, options...)),
		"heatmap":   must(Heatmap([][]float64{series[0].Values, series[1].Values, {1, math.NaN(), 0}}, names, names, options...)),
		"triplet":   must(Triplet([2]float64{0, 0}, [2]float64{0.8, 0.5}, [2]float64{-0.6, 0.9}, 0.5, options...)),
		"m3g":       must(Architecture("m3g", options...)),
		"curegraph": must(Architecture("curegraph", options...)),
	}
}

func textOf(f *Figure) string {
	return strings.Join(lists.Map(f.page().Labels, func(l paint.Label) string { return l.Text }), " ")
}

type reporter interface{ Errorf(string, ...any) }

func checkLayout(t reporter, name string, f *Figure) {
	page := f.page()
	for i, a := range page.Labels {
		if !(a.Box.Left >= 0 && a.Box.Top >= 0 && a.Box.Right <= page.Width && a.Box.Bottom <= page.Height) {
			t.Errorf("%s: %q at %v leaves the page of %g × %g", name, a.Text, a.Box, page.Width, page.Height)
		}
		for _, b := range page.Labels[:i] {
			if a.Box.Overlaps(b.Box) {
				t.Errorf("%s: %q overlaps %q", name, a.Text, b.Text)
			}
		}
	}
	if len(page.Missing) > 0 {
		t.Errorf("%s: no font has %q", name, page.Missing)
	}
}

func TestEveryFigureIsLegibleAndSmall(t *testing.T) {
	for _, figures := range []map[string]*Figure{cityFigures(), plainFigures()} {
		for name, f := range figures {
			checkLayout(t, name, f)
			if size := len(must(f.PNG())); size > 120<<10 {
				t.Errorf("%s: the PNG has %d bytes", name, size)
			}
			keepInGallery(t, name, f, ".png", ".pdf", ".svg")
		}
	}
}

func TestEveryFigureTakesAnotherSizeAndTitle(t *testing.T) {
	options := []Option{Size(500, 420), Title("Another title")}
	for _, figures := range []map[string]*Figure{cityFigures(options...), plainFigures(options...)} {
		for name, f := range figures {
			checkLayout(t, name, f)
			if f.Width() != 682 || !strings.HasPrefix(textOf(f), "Another title") {
				t.Errorf("%s is %d wide and reads %.40q", name, f.Width(), textOf(f))
			}
		}
	}
}

func TestAllThatShowsASyntheticCitySaysSo(t *testing.T) {
	for name, f := range cityFigures(Title("")) {
		if !strings.Contains(textOf(f), "Synthetic city") {
			t.Errorf("%s does not say that it is synthetic", name)
		}
	}
	r := demo()
	breakdown := must(r.predictions.ErrorsBy(r.city.Targets, r.city.Targets.Columns[0].Name))
	for i, value := range []any{
		r.city, must(r.city.Check()), r.graph, r.space, r.vectors, r.scores, r.comparison, r.predictions, breakdown, r.clusters, r.shapley,
		r.circles, r.matches, r.correlation, must(Inventory(r.city)), must(Explore(r.city, r.vectors)),
	} {
		displays := must(View(value))
		if len(displays) == 0 {
			t.Errorf("a %T has no view", value)
		}
		for k, display := range displays {
			texts := []string{display.String()}
			if table, ok := display.(*Table); ok {
				texts = append(texts, table.HTML(), table.CSV(), table.Markdown(), table.LaTeX())
				keepInGallery(t, "table-"+string(rune('a'+i))+string(rune('0'+k)), table, ".html", ".tex", ".txt", ".csv", ".md")
			}
			for _, text := range texts {
				if !strings.Contains(strings.ToLower(text), "synthetic") {
					t.Errorf("a view of a %T does not say that it is synthetic:\n%.300s", value, text)
				}
			}
		}
	}
}

func keepInGallery(t *testing.T, name string, display Display, extensions ...string) {
	if *galleryFolder == "" {
		return
	}
	for _, extension := range extensions {
		if err := display.Save(filepath.Join(*galleryFolder, name+extension)); err != nil {
			t.Error(err)
		}
	}
}
