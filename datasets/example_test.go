package datasets_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// village writes a small city folder, which the caller removes.
func village() string {
	folder := must(os.MkdirTemp("", "village"))
	for name, content := range map[string]string{
		"city.yaml": "name: village",
		"regions.csv": `id,geometry
west,"POLYGON ((8.50 47.3, 8.51 47.3, 8.51 47.31, 8.50 47.31, 8.50 47.3))"
east,"POLYGON ((8.51 47.3, 8.52 47.3, 8.52 47.31, 8.51 47.31, 8.51 47.3))"`,
		"pois.csv":    "lon,lat,category\n8.502,47.305,bakery\n8.504,47.305,school\n8.6,47.305,farm\n",
		"targets.csv": "id;income\nwest;51.200,50\neast;NA\n",
	} {
		must(0, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o666))
	}
	return folder
}

func ExampleLoad() {
	folder := village()
	defer os.RemoveAll(folder)

	city := must(datasets.Load(context.Background(), folder))
	fmt.Print(city.Report)
	// Output:
	// village
	//
	// layer    file         read  joined  outside  dropped  areas covered
	// regions  regions.csv  2     2       0        0        -
	// pois     pois.csv     3     2       1        0        1 of 2
	// targets  targets.csv  2     2       0        0        1 of 2
	//
	// areas with no data (1): east
}

func ExampleRead() {
	folder := village()
	defer os.RemoveAll(folder)

	city := must(datasets.Read(context.Background(), datasets.Files{
		Regions: datasets.Source{File: filepath.Join(folder, "regions.csv"), Tiles: 1000},
		Targets: datasets.Sources{{File: filepath.Join(folder, "pois.csv"), Pool: datasets.Number, Name: "places"}},
	}))
	fmt.Println(len(city.Regions), city.Targets.Columns[0].Name, city.Targets.Columns[0].Values)
	// Output: 9 places [0 0 0 1 1 0 0 0 0]
}

func ExampleWith() {
	folder := village()
	defer os.RemoveAll(folder)

	city := must(datasets.Load(context.Background(), folder, datasets.With(datasets.Files{
		POIs:   datasets.Source{Skip: true},
		Layers: []datasets.Source{{Name: "uses", Class: datasets.Points, File: "pois.csv"}},
	})))
	fmt.Println(len(city.POIs), city.PointLayers[0].Items[0].Word)
	// Output: 0 bakery
}

func ExampleReadTable() {
	folder := village()
	defer os.RemoveAll(folder)

	labels := must(datasets.ReadTable(filepath.Join(folder, "targets.csv")))
	fmt.Println(labels.IDs, must(labels.Column("income")).Values)
	// Output: [east west] [NaN 51200.5]
}

func ExampleDemo() {
	city := datasets.Demo(7, 50)
	fmt.Println(city.Report.Title(), len(city.Regions), len(city.Residences))
	// Output: demo (synthetic data) 50 100
}

func ExampleMerge() {
	north, south := datasets.Demo(1, 5), datasets.Demo(2, 5)
	north.Name, south.Name = "north", "south"
	both := must(datasets.Merge(north, south))
	fmt.Println(both.Name, both.Regions[0].ID, both.Regions[9].ID)
	// Output: north+south north/r1 south/r5
}

func ExampleCity_Tidy() {
	city := &datasets.City{
		Regions: []datasets.Area{{ID: "b"}, {ID: "a"}},
		Flows:   datasets.NewLinks(datasets.Link{From: "b", To: "a", Weight: 1}, datasets.Link{From: "b", To: "a", Weight: 2}),
	}
	fmt.Println(must(city.Tidy()).Flows.Records())
	// Output: [{b a 3}]
}

func ExampleCity_Check() {
	city := &datasets.City{
		Regions:   []datasets.Area{{ID: "a"}, {ID: "b"}},
		POICounts: []datasets.Count{{Region: "a", Category: "school", Count: 2}},
	}
	fmt.Println(must(city.Check()).Empty)
	// Output: [b]
}

func ExampleCity_Locate() {
	city := datasets.Demo(1, 5)
	_, centres := city.Centres(datasets.Region)
	fmt.Println(city.Locate(datasets.Region, append(centres, orb.Point{0, 0})))
	// Output: [0 1 2 3 4 -1]
}

func ExampleCity_PoolTargets() {
	city := datasets.Demo(1, 3)
	_, homes := city.Centres(datasets.Circle)
	floors := datasets.Column{Name: "floors", Values: []float64{1, 2, 3, 5, 8, 8}}
	fmt.Println(must(city.PoolTargets(homes, datasets.Mean, floors)).Columns[0].Values)
	// Output: [1.5 4 8]
}

func ExampleCity_WithRegions() {
	city := datasets.Demo(1, 20)
	onHexagons := must(city.WithRegions(must(datasets.Hexagons(city.Regions, 500))))
	fmt.Println(len(onHexagons.POIs) == len(city.POIs), onHexagons.Flows.Len())
	// Output: true 0
}

func ExampleCity_Save() {
	folder := must(os.MkdirTemp("", "demo"))
	defer os.RemoveAll(folder)

	must(0, datasets.Demo(1, 10).Save(folder))
	city := must(datasets.Load(context.Background(), folder))
	fmt.Println(city.Report.Title(), len(city.Regions))
	// Output: demo (synthetic data) 10
}

func ExampleTiles() {
	folder := village()
	defer os.RemoveAll(folder)

	city := must(datasets.Load(context.Background(), folder))
	for _, tile := range must(datasets.Tiles(city.Regions, 1200)) {
		fmt.Println(tile.ID)
	}
	// Output:
	// t0_0
	// t0_1
	// t0_2
}

func ExampleCity_ReadTargets() {
	ctx, folder := context.Background(), village()
	defer os.RemoveAll(folder)

	city := must(datasets.Load(ctx, folder))
	counts := must(city.ReadTargets(ctx, datasets.Source{File: filepath.Join(folder, "pois.csv"), Pool: datasets.Number}))
	fmt.Println(counts.IDs, counts.Columns[0].Values)
	// Output: [east west] [0 2]
}

func ExampleCity_Unlabelled() {
	city := datasets.Demo(1, 10)
	fmt.Println(len(city.Targets.Columns), len(city.Unlabelled().Targets.Columns))
	// Output: 5 0
}

func ExampleOnTiles() {
	folder := village()
	defer os.RemoveAll(folder)

	city := must(datasets.Load(context.Background(), folder, datasets.OnTiles(1000)))
	fmt.Println(len(city.Regions), city.Regions[0].ID)
	// Output: 9 t0_0
}

func ExampleOnHexagons() {
	folder := village()
	defer os.RemoveAll(folder)

	city := must(datasets.Load(context.Background(), folder, datasets.OnHexagons(5000)))
	fmt.Println(len(city.Regions), city.Regions[0].ID)
	// Output: 1 h0_0
}

func ExampleReport_Findings() {
	folder := village()
	defer os.RemoveAll(folder)
	must(0, os.WriteFile(filepath.Join(folder, "flows.csv"), []byte("from,to,weight\nwest,east,3\neast,west,\n"), 0o666))

	report := must(datasets.Load(context.Background(), folder)).Report
	flows := report.Layers[2]
	fmt.Println(flows.Name, flows.Read, flows.DroppedRows())
	fmt.Println(report.Findings()[0])
	// Output:
	// flows 2 1
	// flows.csv: dropped 1: its weight is missing (first: line 3)
}

func ExampleCity_Join() {
	city := datasets.City{Regions: []datasets.Area{{ID: "a"}, {ID: "b"}, {ID: "c"}}}
	fmt.Println(city.Join(datasets.Region, []string{"c", "elsewhere", "a"}))
	// Output: [2 -1 0] 1 <nil>
}

func ExampleTable_Sorted() {
	labels := datasets.Table{IDs: []string{"b", "a"}, Columns: []datasets.Column{{Name: "income", Values: []float64{2, 1}}}}
	labels = must(labels.Sorted())
	fmt.Println(labels.IDs, must(labels.Column("income")).Values)
	// Output: [a b] [1 2]
}

func ExampleCatalogue() {
	for _, entry := range datasets.Catalogue()[:3] {
		fmt.Println(entry.Name)
	}
	// Output:
	// chicago
	// nyc
	// shanghai
}

func ExampleFetch() {
	// A name is checked before anything is downloaded. This one has lost its leading zero.
	fmt.Println(datasets.Fetch(context.Background(), "us-county:6075"))
	// Output: "6075" is not a county's FIPS code, which has five digits, leading zero included, as in us-county:06075
}
