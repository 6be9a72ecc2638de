package curegraph_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/matrix"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ExampleTrainCureGraph() {
	city := datasets.Demo(1, 30)
	vectors := must(curegraph.TrainCureGraph(context.Background(), city, curegraph.Without(curegraph.Photos), curegraph.Epochs(2)))
	fmt.Println(vectors.Rows, vectors.Level, vectors.Blocks)
	fmt.Println(must(vectors.Pool(city, datasets.Region)).Rows, "regions")
	// Output:
	// 60 circle [{text 0 96} {pois 96 352}]
	// 30 regions
}

func ExampleApply() {
	ctx, city := context.Background(), datasets.Demo(1, 30)
	trained := must(curegraph.TrainCureGraph(ctx, city, curegraph.Without(curegraph.Photos), curegraph.Epochs(2)))

	grown := *city
	grown.Residences = append(slices.Clone(city.Residences), datasets.Residence{ID: "new", Point: city.POIs[0].Point, Text: "Luxury tower apartments"})
	vectors := must(curegraph.Apply(ctx, trained, &grown))
	fmt.Println(vectors.Rows, len(must(vectors.Vector("new"))))
	// Output: 61 352
}

func ExampleMethod() {
	fmt.Println(curegraph.Method(curegraph.Paper(), curegraph.Without(curegraph.Text), curegraph.WithoutTopK()).Name())
	// Output: CureGraph without text, top-K (paper recipe)
}

func ExampleBuildCircles() {
	city := &datasets.City{
		Residences: []datasets.Residence{{ID: "a", Point: [2]float64{0, 0}}, {ID: "b", Point: [2]float64{0.01, 0}}},
		POIs:       []datasets.POI{{Name: "Corner Cafe", Point: [2]float64{0.005, 0}, Categories: []string{"food"}}},
	}
	circles := must(curegraph.BuildCircles(context.Background(), city, curegraph.Radius(800)))
	fmt.Println(must(circles.Contents("a")).POIs[0].Name, circles.Synthetic())
	best := must(circles.TopK("a"))[0]
	fmt.Printf("%s at %.2f km, S = %.2f\n", best.ID, best.Km, best.S)
	// Output:
	// Corner Cafe false
	// b at 1.11 km, S = 1.34
}

func ExampleEncode() {
	encoded := must(curegraph.Encode(context.Background(), datasets.Demo(1, 24), curegraph.Only(curegraph.Photos), curegraph.PhotoWidth(32)))
	fmt.Println(encoded.Blocks, encoded.Losses[0].Stage)
	// Output: [{photos 0 32}] photos
}

func ExampleReviewVectors() {
	reviews := slices.Repeat([]datasets.Review{{Rating: 1, Features: []float32{1, 0.9}}, {Rating: 5, Features: []float32{0.9, 1}}}, 5)
	city := &datasets.City{Residences: []datasets.Residence{{ID: "a"}}, POIs: []datasets.POI{{Reviews: reviews}}}
	ctx := context.Background()
	before, after, err := curegraph.ReviewVectors(ctx, must(curegraph.Encode(ctx, city, curegraph.ReviewShare(1))), reviews[:2])
	fmt.Println(before.Row(0), after.Rows, err)
	// Output: [1 0.9] 2 <nil>
}

func ExampleSimulateCases() {
	city := &datasets.City{
		Residences:      []datasets.Residence{{ID: "a"}},
		ResidenceValues: datasets.Table{IDs: []string{"a"}, Columns: []datasets.Column{{Name: "units", Values: []float64{400}}}},
	}
	census := map[string]curegraph.Census{"": {HouseholdSize: 2.5, ElderlyShare: 0.2, Core: true}}
	cases := must(curegraph.SimulateCases(city, "units", census, curegraph.Prevalence{Disease: curegraph.Diabetes, Core: 0.25, Suburb: 0.2}))
	for _, column := range cases.Columns {
		fmt.Println(column.Name, column.Values, column.Simulated)
	}
	// Output:
	// elderly [200] true
	// diabetes [50] true
}

// twoHomes is a city of two circles that share a cafe, of which only the first has a photo.
func twoHomes() *curegraph.Circles {
	return must(curegraph.BuildCircles(context.Background(), &datasets.City{
		Residences: []datasets.Residence{{ID: "a", Point: [2]float64{0, 0}}, {ID: "b", Point: [2]float64{0.01, 0}}},
		POIs:       []datasets.POI{{Point: [2]float64{0.005, 0}, Categories: []string{"food"}}},
		Photos:     []datasets.Photo{{Residence: "a", Features: []float32{1}}},
	}))
}

func ExampleCircles_Graph() {
	alike := matrix.Dense{Rows: 2, Cols: 2, Values: []float32{1, 0, 1, 1}} // 45° apart
	fmt.Printf("%.2f\n", must(twoHomes().Graph(alike)).At(0, 1))
	// Output: 1.00
}

func ExampleCircles_PhotoBags() {
	photos, bags, err := twoHomes().PhotoBags(context.Background())
	fmt.Println(len(photos), bags.RowSums(), err)
	// Output: 1 [1 0] <nil>
}

func ExampleCircles_WordBags() {
	words, bags, err := twoHomes().WordBags(context.Background())
	fmt.Println(words, bags.RowSums(), err)
	// Output: [category:food] [1 1] <nil>
}

func ExampleDescribe() {
	changes, _, err := curegraph.Describe(curegraph.Radius(500))
	fmt.Println(changes, err)
	// Output: map[metres:500] <nil>
}

func ExampleOption() {
	changes, _, err := curegraph.Describe(curegraph.Seed(1), curegraph.Width(64), curegraph.K(10), curegraph.Rings(0.5, 1))
	fmt.Println(changes, err)
	changes, _, err = curegraph.Describe(curegraph.TextModel(encoders.ChineseBERT), curegraph.PhotoModel(encoders.InceptionV3))
	fmt.Println(changes, err)
	_, _, err = curegraph.Describe(curegraph.Layers(2))
	fmt.Println(err)
	// Output:
	// map[rings:[0.5 1] seed:1 topk:10 width:64] <nil>
	// map[photomodel:timm/inception_v3.tv_in1k textmodel:hfl/chinese-bert-wwm-ext] <nil>
	// curegraph.Layers belongs to the paper recipe; add curegraph.Paper()
}

func ExamplePaper_encoders() {
	short := curegraph.Schedule{Epochs: 1}
	changes, _, err := curegraph.Describe(curegraph.Paper(), curegraph.FineTune(true), curegraph.Margin(2), curegraph.MaxTokens(32),
		curegraph.ViewDropout(0.1), curegraph.PhotoStage(short), curegraph.TextStage(short), curegraph.ReviewStage(short))
	fmt.Println(changes, err)
	// Output: map[finetune:true margin:2 maxtokens:32 photostage.epochs:1 reviewstage.epochs:1 textstage.epochs:1 viewdropout:0.1] <nil>
}

func ExamplePaper_graph() {
	changes, _, err := curegraph.Describe(curegraph.Paper(),
		curegraph.Layers(2), curegraph.Alpha(0.1), curegraph.Eta(1), curegraph.SigmoidLayers(), curegraph.EdgeGradients())
	fmt.Println(changes, err)
	changes, _, err = curegraph.Describe(curegraph.Paper(),
		curegraph.Dropout(0), curegraph.Lambda(1), curegraph.Rate(0.01), curegraph.Decay(0), curegraph.Batch(8), curegraph.CityGraph(), curegraph.Scored(500))
	fmt.Println(changes, err)
	// Output:
	// map[smgcn.alpha:0.1 smgcn.edgegradients:true smgcn.eta:1 smgcn.layers:2 smgcn.sigmoid:true] <nil>
	// map[batch:8 citygraph:true decay:0 dropout:0 lambda:1 rate:0.01 scored:500] <nil>
}

// agreement passes each node the sum of its neighbours, each by how well the two agree.
type agreement struct{}

func (agreement) Weights(*rand.Rand, int) map[string]matrix.Dense { return nil }

func (agreement) Forward(_ map[string]*Node, nodes *Node, edges curegraph.Edges, dropout func(*Node) *Node) *Node {
	edges = edges.Weighted(func(b curegraph.Blocks) *Node {
		return Mul(b.Factors, Logistic(Einsum("btc,bsc->bts", b.Targets(nodes), b.Sources(nodes))))
	})
	return Div(edges.Propagate(dropout(nodes)), OnePlus(edges.Degrees()))
}

func ExampleUsingNetwork() {
	vectors := must(curegraph.TrainCureGraph(context.Background(), datasets.Demo(1, 24),
		curegraph.Paper(), curegraph.Only(curegraph.Photos), curegraph.UsingNetwork("agreement 1", agreement{}), curegraph.Epochs(2)))
	fmt.Println(vectors.Cols, vectors.Provenance.Options["network"])
	// Output: 128 agreement 1
}
