package plotting

import (
	"strings"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/m3g"
)

func TestRealCitiesAreLegible(t *testing.T) {
	needChineseFont(t)
	ctx := t.Context()
	load := func(name string) *datasets.City { return must(datasets.Load(ctx, testkit.Shared(t, "cities", name))) }
	chicago, nyc, shanghai := load("chicago"), load("nyc"), load("shanghai")
	vectors := must(embedding.Load(testkit.Shared(t, "cities", "chicago", "authors", "dist_mob.csv")))
	nycVectors := must(embedding.Load(testkit.Shared(t, "cities", "nyc", "authors", "stage2.csv")))
	graph, both := must(m3g.BuildMultigraph(chicago)), must(datasets.Merge(chicago, nyc))
	clusters := must(eval.Cluster(ctx, vectors, eval.K(6)))
	predictions := must(eval.Predict(ctx, vectors, chicago, eval.Targets("income", "crimes")))
	for name, f := range map[string]*Figure{
		"chicago-income":     must(Map(chicago, "income")),
		"chicago-vectors":    must(Map(chicago, vectors)),
		"chicago-clusters":   must(Beside(must(Map(chicago, "crimes", LogColours(), Zoom())), must(Map(chicago, clusters)))),
		"chicago-coverage":   must(Coverage(chicago)),
		"chicago-multigraph": must(Multigraph(chicago, graph)),
		"chicago-around":     must(Multigraph(chicago, graph, Around(graph.IDs[200]))),
		"chicago-circles":    must(Circles(chicago, []string{chicago.Residences[10].ID})),
		"chicago-folds":      must(Folds(ctx, chicago, eval.Blocks)),
		"chicago-predicted":  must(Predicted(predictions)),
		"chicago-similar":    must(Similar(chicago, must(eval.Similar(vectors, vectors.IDs[200], 1)))),
		"chicago-categories": must(Categories(chicago)),
		"nyc-income":         must(Map(nyc, "income")),
		"nyc-distances":      must(Distances(nyc, nycVectors)),
		"nyc-multigraph":     must(Multigraph(nyc, must(m3g.BuildMultigraph(nyc)), Only(m3g.Dist, m3g.Mob))),
		"both-income":        must(Map(both, "income")),
		"shanghai-price":     must(Map(shanghai, "price", Title("上海 house prices"), Legend("元/m²"))),
		"shanghai-zoom":      must(Map(shanghai, "price", Zoom())),
		"shanghai-coverage":  must(Coverage(shanghai)),
		"shanghai-circle":    must(CircleData(shanghai, shanghai.Residences[1].ID)),
	} {
		checkLayout(t, name, f)
		size := len(must(f.PNG()))
		if size > 150<<10 {
			t.Errorf("%s: the PNG has %d bytes", name, size)
		}
		if strings.Contains(textOf(f), "Synthetic") {
			t.Errorf("%s is called synthetic", name)
		}
		keepInGallery(t, name, f, ".png")
	}
	keepInGallery(t, "chicago-explorer", must(Explore(chicago, vectors)), ".html")
	keepInGallery(t, "shanghai-explorer", must(Explore(shanghai, "price")), ".html")
	keepInGallery(t, "chicago-report", must(View(chicago))[0], ".html")
}
