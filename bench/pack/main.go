// Pack writes what baselines.GAT trains on, for its peer in bench/gae_pyg.py: each modality's
// encoded features, and the circles with their streets, links and POI categories.
//
//	go run ./bench/pack CITY DIR
//
// The encoders stay in the run store, so that GAT then trains only its graph stage, as the peer does.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/cityvec/cityvec/bench/internal/ablation"
	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/internal/words"
)

type packed struct {
	IDs, Modalities []string
	Projected       string // the modality whose encoder gives a node's features itself
	Streets         []int
	Km              []spatial.XYZ
	Links           [][2]int
	Counts          [][]float32 // circles × POI categories
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: pack CITY DIR")
	}
	ctx, folder := context.Background(), os.Args[2]
	ablation.Must(0, os.MkdirAll(folder, 0o750))
	city := ablation.Must(datasets.Load(ctx, os.Args[1]))
	encoded := ablation.Must(curegraph.Encode(ctx, city))
	p := pack(city, ablation.Must(curegraph.BuildCircles(ctx, city, curegraph.Paper())))
	for _, block := range encoded.Blocks {
		p.Modalities = append(p.Modalities, block.Name)
		ablation.Must(0, ablation.Must(encoded.Block(block.Name)).Save(filepath.Join(folder, block.Name+".npy")))
	}
	if slices.ContainsFunc(encoded.Losses, func(c embedding.Curve) bool { return c.Stage == "descriptions" }) {
		p.Projected = curegraph.Text
	}
	ablation.Must(0, os.WriteFile(filepath.Join(folder, "circles.json"), ablation.Must(json.Marshal(p)), 0o600))
}

func pack(city *datasets.City, circles *curegraph.Circles) packed {
	p := packed{IDs: circles.IDs, Streets: city.Locate(datasets.District, circles.Centres), Km: lists.Map(circles.Centres, spatial.ToXYZ)}
	var counter words.Counter
	for i, id := range circles.IDs {
		for _, other := range ablation.Must(circles.TopK(id)) {
			j, _ := slices.BinarySearch(circles.IDs, other.ID)
			p.Links = append(p.Links, [2]int{i, j})
		}
		for _, poi := range ablation.Must(circles.Contents(id)).POIs {
			for _, category := range poi.Categories {
				counter.Add(i, "", category, 1)
			}
		}
	}
	counts := counter.Bags(len(p.IDs), nil).Counts.Dense()
	p.Counts = lists.Map(lists.Indices(counts.Rows), counts.Row)
	return p
}
