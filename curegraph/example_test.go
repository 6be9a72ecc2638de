package curegraph_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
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
	// 60 circle [{text 0 128} {pois 128 320}]
	// 30 regions
}

func ExampleApply() {
	ctx, city := context.Background(), datasets.Demo(1, 30)
	trained := must(curegraph.TrainCureGraph(ctx, city, curegraph.Without(curegraph.Photos), curegraph.Epochs(2)))

	grown := *city
	grown.Residences = append(slices.Clone(city.Residences), datasets.Residence{ID: "new", Point: city.POIs[0].Point, Text: "Luxury tower apartments"})
	vectors := must(curegraph.Apply(ctx, trained, &grown))
	fmt.Println(vectors.Rows, len(must(vectors.Vector("new"))))
	// Output: 61 320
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
	fmt.Println(must(circles.Contents("a")).POIs[0].Name)
	best := must(circles.TopK("a"))[0]
	fmt.Printf("%s at %.2f km, S = %.2f\n", best.ID, best.Km, best.S)
	// Output:
	// Corner Cafe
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
