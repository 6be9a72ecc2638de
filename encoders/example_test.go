package encoders_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"log"
	"os"
	"path/filepath"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/backend"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleEncodeTexts() {
	texts := []string{"a leafy park", "gardens with old trees", "a tyre workshop"}
	features, err := encoders.EncodeTexts(context.Background(), texts)
	check(err)
	fmt.Println(features.Rows, "×", features.Cols)
	for i := 1; i < 3; i++ {
		var cosine float32 // MiniLM's vectors have length 1
		for j, value := range features.Row(i) {
			cosine += value * features.Row(0)[j]
		}
		fmt.Printf("%s: %.1f\n", texts[i], cosine)
	}
	// Output:
	// 3 × 384
	// gardens with old trees: 0.5
	// a tyre workshop: 0.3
}

func ExampleTextModel() {
	model, err := encoders.TextModel(context.Background(), []string{"小区环境很好", "离地铁站很近"})
	check(err)
	fmt.Println(model)
	// Output: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
}

func ExampleEncodePhotos() {
	var night bytes.Buffer
	check(png.Encode(&night, image.NewGray(image.Rect(0, 0, 320, 240))))
	photos := []datasets.Photo{{Path: "/photos/lost.jpg", Source: "photos.csv line 2"}, {Image: night.Bytes()}}
	encoded, err := encoders.EncodePhotos(context.Background(), photos)
	check(err)
	fmt.Println(encoded.Used, encoded.Features.Cols)
	fmt.Println(encoded.Skipped[0])
	// Output:
	// [1] 512
	// photos.csv line 2: photo /photos/lost.jpg cannot be read: no such file or directory
}

func ExampleGloVe_Vectors() {
	folder, err := os.MkdirTemp("", "glove")
	check(err)
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "vectors.txt")
	check(os.WriteFile(path, []byte("park 0.5 1\nbakery -1 2\n"), 0o600))

	vectors, found, err := encoders.GloVe(path).Vectors(context.Background(), []string{"Bakery", "bodega"})
	check(err)
	fmt.Println(vectors.Values, found)
	// Output: [-1 2 0 0] [true false]
}

func ExampleGloVe_Digest() {
	folder, err := os.MkdirTemp("", "glove")
	check(err)
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "vectors.txt")
	check(os.WriteFile(path, []byte("park 0.5 1\n"), 0o600))
	before := encoders.GloVe(path).Digest()

	check(os.WriteFile(path, []byte("park 0.5 1\nbakery -1 2\n"), 0o600))
	fmt.Println(encoders.GloVe(path).Digest() == before)
	// Output: false
}

func ExampleBackbone_Forward() {
	texts := []string{"a leafy park", "a tyre workshop"}
	backbone, err := encoders.LoadTextBackbone(context.Background(), texts)
	check(err)
	device, err := backend.Choose(backend.Products).Open()
	check(err)

	batch := backbone.Batch(texts, nil)
	features, err := CallOnce(device, func(batch []*Node) *Node {
		weights := map[string]*Node{} // a training loop passes its variables here
		for name, weight := range backbone.Weights {
			weights[name] = Const(batch[0].Graph(), weight.Values)
		}
		return backbone.Forward(weights, batch, 0)
	}, batch[0], batch[1], batch[2])
	check(err)
	fmt.Println(features.Shape().Dimensions)
	// Output: [2 384]
}

func ExampleFetch() {
	fmt.Println(encoders.Fetch(context.Background(), encoders.MiniLM))
	// Output: <nil>
}

func ExampleUsablePhotos() {
	var night bytes.Buffer
	check(png.Encode(&night, image.NewGray(image.Rect(0, 0, 32, 24))))
	usable, err := encoders.UsablePhotos(context.Background(), []datasets.Photo{{Image: []byte("not a photo")}, {Image: night.Bytes()}})
	fmt.Println(usable, err)
	// Output: [1] <nil>
}

func ExamplePhotoDigests() {
	photos := []datasets.Photo{{Image: []byte("one")}, {Image: []byte("one"), Region: "elsewhere"}, {Image: []byte("two")}}
	digests, err := encoders.PhotoDigests(context.Background(), photos)
	check(err)
	fmt.Println(digests[0] == digests[1], digests[0] == digests[2])
	// Output: true false
}

func ExampleLoadPhotoBackbone() {
	backbone, err := encoders.LoadPhotoBackbone(context.Background())
	check(err)
	fmt.Println(backbone.Width, "features per photo")
	// Output: 512 features per photo
}

func ExampleOption() {
	ctx := context.Background()
	// Four tokens are two words between the opening and the closing mark.
	texts, err := encoders.EncodeTexts(ctx, []string{"quiet park", "quiet park by the river"}, encoders.Using(encoders.MiniLM), encoders.CLS(), encoders.MaxTokens(4))
	check(err)
	fmt.Println(slices.Equal(texts.Row(0), texts.Row(1)))

	var night bytes.Buffer
	check(png.Encode(&night, image.NewGray(image.Rect(0, 0, 32, 24))))
	backbone, err := encoders.LoadPhotoBackbone(ctx) // fine-tuning would change its Weights
	check(err)
	photos, err := encoders.EncodePhotos(ctx, []datasets.Photo{{Image: night.Bytes()}},
		encoders.Using(backbone.Model), encoders.Tuned(backbone.Weights), encoders.Pixels(64), encoders.Viewed(encoders.View{Flip: true}))
	check(err)
	fmt.Println(photos.Features.Cols)
	// Output:
	// true
	// 512
}

func ExampleModel_Digest() {
	fmt.Println(encoders.MiniLM.Digest() == encoders.BERT.Digest())
	// Output: false
}
