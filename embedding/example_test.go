package embedding_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/matrix"
)

func compass() *embedding.Embedding {
	return vectors(datasets.Region, []string{"east", "north", "north-east", "west"}, 1, 0, 0, 1, 1, 1, -1, 0)
}

func ExampleNew() {
	e, _ := embedding.New(datasets.Region, []string{"a", "b"}, matrix.Dense{Rows: 2, Cols: 2, Values: []float32{1, 2, 3, 4}})
	fmt.Println(e)
	// Output: vectors: 2 regions × 2
}

func ExampleEmbedding_Vector() {
	fmt.Println(compass().Vector("west"))
	// Output: [-1 0] <nil>
}

func ExampleEmbedding_Similar() {
	matches, _ := compass().Similar("east", 2)
	for _, match := range matches {
		fmt.Printf("%s %.3f\n", match.ID, match.Cosine)
	}
	// Output:
	// north-east 0.707
	// north 0.000
}

func ExampleEmbedding_Dissimilar() {
	fmt.Println(compass().Dissimilar("east", 1))
	// Output: [{west -1}] <nil>
}

func ExampleEmbedding_Block() {
	photo, _ := model().Block("photo")
	fmt.Println(photo.Values)
	// Output: [3 0 9]
}

func ExampleEmbedding_Variant() {
	untrained, _ := model().Variant(embedding.Untrained)
	fmt.Println(untrained.Values)
	// Output: [1 2 3]
}

func ExampleEmbedding_Within() {
	both := vectors(datasets.Region, []string{"chicago/1", "nyc/1", "nyc/2"}, 10, 20, 30)
	nyc, _ := both.Within("nyc")
	fmt.Println(nyc.IDs, nyc.Values)
	// Output: [1 2] [20 30]
}

func ExampleEmbedding_Pool() {
	circles := vectors(datasets.Circle, []string{"a", "b", "c"}, 1, 3, 8) // a and b lie in region 01
	regions, _ := circles.Pool(town(), datasets.Region)
	fmt.Println(regions.IDs, regions.Values)
	// Output: [01 02] [2 8]
}

func ExampleEmbedding_Save() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "vectors.csv")
	fmt.Println(vectors(datasets.Region, []string{"007"}, 0.1, -2).Save(path))
	fmt.Printf("%s", must(os.ReadFile(path)))
	// Output:
	// <nil>
	// id,e0,e1
	// 007,0.1,-2
}

func ExampleSaveTable() {
	folder, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(folder)
	rents := datasets.Table{IDs: []string{"01"}, Columns: []datasets.Column{{Name: "rent", Values: []float64{950}}}}
	fmt.Println(embedding.SaveTable(filepath.Join(folder, "rents.geojson"), rents, datasets.Region, model().Provenance, embedding.Shapes(town())))
	// Output: <nil>
}

func ExampleCanSave() {
	fmt.Println(embedding.CanSave("vectors.geojson"))
	// Output: vectors.geojson cannot be written: this format needs shapes: add the option embedding.Shapes(city)
}

func ExampleLoad() {
	e, _ := embedding.Load("testdata/v1.cityvec")
	fmt.Println(e.IDs, e.Provenance.Method, e.Losses[0].Stage)
	// Output: [01 02 03] M3G edges
}

func ExampleMethodFunc() {
	longitude := embedding.MethodFunc("longitude", "v1", func(_ context.Context, city *datasets.City, _ uint64) (*embedding.Embedding, error) {
		ids, centres := city.Centres(datasets.Region)
		x := matrix.NewDense(len(ids), 1)
		for i, centre := range centres {
			x.Values[i] = float32(centre.Lon())
		}
		return embedding.New(datasets.Region, ids, x)
	})
	e, _ := longitude.Embed(context.Background(), town(), 1)
	fmt.Println(e.Provenance.Method, e.Values)
	// Output: longitude [0.5 1.5 2.5]
}

func ExamplePublished() {
	_, err := embedding.Published(context.Background(), "nyc", "dist_mob") // "chicago" would be downloaded
	fmt.Println(err)
	// Output: no vectors "dist_mob" are published for "nyc": chicago has urban2vec, gae, dist, mob, dist_mob, stage2, and nyc has stage2
}

func ExamplePublishedNames() {
	fmt.Println(embedding.PublishedNames("nyc"))
	// Output: [stage2]
}
