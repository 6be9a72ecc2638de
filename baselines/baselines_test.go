package baselines_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/baselines"
	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/m3g"
)

type constructor = func(...baselines.Option) embedding.Method

func edited(edit func(*datasets.City)) *datasets.City {
	city := town()
	edit(city)
	return city
}

func noFlows(c *datasets.City)  { c.Flows = datasets.Links{} }
func noPhotos(c *datasets.City) { c.Photos = nil }
func noPOIs(c *datasets.City)   { c.POIs, c.POICounts = nil, nil }

func onlyResidences(c *datasets.City) {
	*c = datasets.City{Name: c.Name, Residences: c.Residences}
}

func onlyPlaces(c *datasets.City) {
	onlyResidences(c)
	for i := range c.Residences {
		c.Residences[i].Text, c.Residences[i].Features = "", nil
	}
}

func noShapes(c *datasets.City) {
	*c = datasets.City{Name: c.Name, Regions: c.Regions, Flows: c.Flows, Photos: c.Photos}
	for i := range c.Regions {
		c.Regions[i].Shape = nil
	}
	for k, photo := range c.Photos {
		c.Photos[k] = datasets.Photo{Region: c.Regions[k%len(c.Regions)].ID, Features: photo.Features}
	}
}

// twoImages leaves the other photos with their precomputed features.
func twoImages(c *datasets.City) {
	for k := range 2 {
		c.Photos[k].Point, c.Photos[k].Residence, c.Photos[k].Features = c.Residences[k].Point, "", nil
	}
}

func withSatellite(c *datasets.City) {
	layer := datasets.PointLayer{Name: baselines.Satellite}
	for i, region := range c.Regions {
		layer.Items = append(layer.Items, datasets.Item{Region: region.ID, Features: c.Photos[i].Features[:5]})
	}
	c.PointLayers, c.Photos = append(c.PointLayers, layer), nil
}

func TestSubstitutionsAreNamed(t *testing.T) {
	t.Setenv("CITYVEC_BACKEND", "go")
	for _, c := range []struct {
		method constructor
		edit   func(*datasets.City)
		note   string
	}{
		{baselines.GAE, noFlows, "5 nearest"},
		{baselines.LINE, noFlows, "5 nearest"},
		{baselines.Node2Vec, func(c *datasets.City) {
			c.Flows.From, c.Flows.To, c.Flows.Weight = []int32{0}, []int32{1}, []float32{1}
		}, "14 of 16 regions have no edges"},
		{baselines.MVGJR, noFlows, "one view of proximity"},
		{baselines.MVGJR, noShapes, "no POI words, so that view is dropped"},
		{baselines.MVGJR, onlyResidences, "no check-ins"},
		{baselines.MVGJR, onlyPlaces, "features are random"},
		{baselines.MuseCL, noFlows, "street photos are matched by proximity"},
		{baselines.MuseCL, noPOIs, "blend is not trained"},
		{baselines.MuseCL, noShapes, "both encoders read the street photos"},
		{baselines.MuseCL, withSatellite, "both encoders read the satellite images"},
		{baselines.Urban2Vec, noPhotos, "only the stage on words"},
		{baselines.Urban2Vec, noPOIs, "only the stage on photos"},
		{baselines.Urban2Vec, noShapes, "photos have no positions"},
		{baselines.Urban2Vec, onlyResidences, "descriptions stand in"},
		{baselines.Urban2Vec, twoImages, "precomputed features are left out"},
		{func(opts ...baselines.Option) embedding.Method {
			return baselines.Urban2Vec(append(opts, baselines.OnCircles())...)
		}, twoImages, "precomputed features are left out"},
		{baselines.GAT, onlyResidences, "no photos and no pois"},
	} {
		method := c.method(baselines.Width(8), baselines.Epochs(1))
		e, err := method.Embed(t.Context(), edited(c.edit), 0)
		if err != nil || e.Cols != 8 || len(e.Losses) == 0 || strings.Count(strings.Join(e.Provenance.Notes, "\n"), c.note) != 1 {
			t.Errorf("%s: got %v (%v), want one note about %q", method.Name(), e, err, c.note)
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	city, large := town(), &datasets.City{Name: "large"}
	for i := range 40_000 {
		large.Regions = append(large.Regions, datasets.Area{ID: fmt.Sprint(i)})
	}
	for _, c := range []struct {
		method embedding.Method
		city   *datasets.City
		cause  string
	}{
		{baselines.GAE(), large, "at most 6000; the 40000 of large would need roughly"},
		{baselines.MVGJR(), large, "at most 20000"},
		{baselines.MVGJR(baselines.Paper()), large, "at most 4000"},
		{baselines.MuseCL(), large, "at most 20000"},
		{baselines.MuseCL(), edited(noPhotos), "add photos"},
		{baselines.Urban2Vec(), edited(func(c *datasets.City) { noPhotos(c); noPOIs(c) }), "neither photos nor POI words"},
		{baselines.LINE(), datasets.Demo(1, 2), "at least 3 regions"},
		{baselines.LINE(baselines.Bias(2, 1)), city, "no use for the option Bias"},
		{baselines.LINE(baselines.Edges("roads")), city, `no edge layer "roads"`},
		{baselines.LINE(baselines.Edges()), city, "at least one edge layer"},
		{baselines.LINE(baselines.Edges(m3g.Dist), baselines.OnCircles()), city, "cannot be chosen for circles"},
		{baselines.LINE(baselines.OnCircles(curegraph.Lambda(1))), city, "CureGraph's setting lambda"},
		{baselines.LINE(baselines.OnCircles(curegraph.K(-1))), city, "K is -1"},
		{baselines.Node2Vec(baselines.Bias(math.NaN(), 1)), city, "p is NaN"},
		{baselines.GAT(baselines.Width(12)), city, "multiple of 8"},
	} {
		if _, err := c.method.Embed(t.Context(), c.city, 0); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: got %v, want an error about %q", c.method.Name(), err, c.cause)
		}
	}
}

// tribes has four groups of regions, whose trips, POIs and photos are each their own.
func tribes() *datasets.City {
	const regions, groups = 48, 4
	city := &datasets.City{Name: "tribes"}
	for i := range regions {
		id, looks := fmt.Sprintf("%02d", i), make([]float32, regions+groups)
		looks[i], looks[regions+i%groups] = 1, 0.5
		city.Regions, city.Flows.IDs = append(city.Regions, datasets.Area{ID: id}), append(city.Flows.IDs, id)
		city.Photos = append(city.Photos, datasets.Photo{Region: id, Features: looks})
		for step := 1; step <= 5; step++ {
			city.POICounts = append(city.POICounts, datasets.Count{Region: id, Category: fmt.Sprint((i + step*groups) % regions), Count: 50})
			city.Flows.From, city.Flows.To = append(city.Flows.From, int32(i)), append(city.Flows.To, int32((i+step*groups)%regions))
			city.Flows.Weight = append(city.Flows.Weight, 1)
		}
	}
	return city
}

// purity is the share of regions whose most similar one is of their own tribe.
func purity(e *embedding.Embedding) (share float64) {
	for i := range e.Rows {
		distances := make([]float32, e.Rows)
		for k, v := range e.Values {
			distances[k/e.Cols] += (v - e.Row(i)[k%e.Cols]) * (v - e.Row(i)[k%e.Cols])
		}
		distances[i] = math.MaxFloat32
		if slices.Index(distances, slices.Min(distances))%4 == i%4 {
			share += 1 / float64(e.Rows)
		}
	}
	return share
}

func TestTrainingFindsPlantedGroups(t *testing.T) {
	t.Setenv("CITYVEC_BACKEND", "go")
	narrow := baselines.Width(16)
	for _, method := range []embedding.Method{
		baselines.GAE(narrow), baselines.LINE(narrow), baselines.Node2Vec(narrow), baselines.Node2Vec(narrow, baselines.Bias(0.5, 2)),
		baselines.MVGJR(narrow, baselines.Epochs(10)), baselines.MuseCL(narrow, baselines.Rate(0.01)), baselines.Urban2Vec(narrow, baselines.Rate(0.01)),
	} {
		e, err := method.Embed(t.Context(), tribes(), 0)
		if err != nil {
			t.Fatal(err)
		}
		if curve := e.Losses[len(e.Losses)-1].Losses; purity(e) < 0.95 || curve[len(curve)-1] >= curve[0] {
			t.Errorf("%s: purity %.2f, and the losses %.3g", method.Name(), purity(e), curve)
		}
	}
}

// With the plain identity as input, a dense graph can end with every hidden unit off.
func TestGAEKeepsItsHiddenLayerAliveOnADenseGraph(t *testing.T) {
	city, err := datasets.Load(t.Context(), testkit.Shared(t, "cities", "chicago"))
	if err != nil {
		t.Fatal(err)
	}
	for _, recipe := range []baselines.Option{nil, baselines.Paper()} {
		e, err := baselines.GAE(recipe, baselines.Epochs(25)).Embed(t.Context(), city, 1)
		if err != nil {
			t.Fatal(err)
		}
		if dead := slices.Max(e.Values) < 1e-3; dead != (recipe != nil) || dead != strings.Contains(e.String(), "died") {
			t.Errorf("the largest value is %v in %v", slices.Max(e.Values), e)
		}
	}
}

// Walks in a tiny part of a graph read the same few rows hundreds of times in one step.
func TestNode2VecStaysBoundedOnIsolatedPairs(t *testing.T) {
	city := tribes()
	city.Flows.From, city.Flows.To, city.Flows.Weight = []int32{0, 2, 4}, []int32{1, 3, 5}, []float32{1, 1, 1}
	e, err := baselines.Node2Vec(baselines.Width(16), baselines.Epochs(50)).Embed(t.Context(), city, 0)
	if err != nil {
		t.Fatal(err)
	}
	if largest := slices.Max(e.Values); largest > 5 || largest < 0.1 {
		t.Errorf("the largest value is %v", largest)
	}
}

func show(method embedding.Method, city *datasets.City) {
	vectors, err := method.Embed(context.Background(), city, 1)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%s: %d %ss × %d\n", method.Name(), vectors.Rows, vectors.Level, vectors.Cols)
	for _, note := range vectors.Provenance.Notes {
		fmt.Println("-", note)
	}
}

func ExampleGAE() {
	city := datasets.Demo(1, 20)
	city.Flows = datasets.Links{}
	show(baselines.GAE(baselines.Epochs(20), baselines.Rate(0.02)), city)
	// Output:
	// GAE: 20 regions × 200
	// - demo has no flows, so the graph links each region to its 5 nearest
}

func ExampleLINE() {
	show(baselines.LINE(baselines.Edges(m3g.Dist, m3g.Mob)), datasets.Demo(1, 20))
	// Output: LINE DIST+MOB: 20 regions × 200
}

func ExampleNode2Vec() {
	show(baselines.Node2Vec(baselines.Bias(1, 0.5), baselines.Walks(20, 5), baselines.Negatives(3), baselines.Width(32)), datasets.Demo(1, 20))
	// Output: node2vec (p 1, q 0.5): 20 regions × 32
}

func ExampleUrban2Vec() {
	show(baselines.Urban2Vec(baselines.OnCircles(), baselines.Paper(), baselines.PhotoModel(encoders.ResNet18)), datasets.Demo(1, 20))
	// Output:
	// Urban2Vec: 40 circles × 128
	// - the image encoder of layer photos is a linear head on precomputed features
}

func ExampleGAT() {
	show(baselines.GAT(baselines.Epochs(2), baselines.OnCircles(curegraph.Only(curegraph.Photos))), datasets.Demo(1, 20))
	// Output:
	// GAT: 40 circles × 128
	// - the encoder of photos is precomputed
}

func ExampleMVGJR() {
	show(baselines.MVGJR(baselines.Epochs(2)), datasets.Demo(1, 20))
	// Output:
	// MVGJR: 20 regions × 200
	// - the regions hold no check-ins or other layer of words, so that view is dropped
	// - it took 20 steps on 20 regions each; the paper recipe takes 5000 on all
}

func ExampleMuseCL() {
	show(baselines.MuseCL(baselines.Width(32)), datasets.Demo(1, 20))
	// Output:
	// MuseCL: 20 regions × 32
	// - the image encoder of layer photos is a linear head on precomputed features
	// - the regions hold no satellite images, so both encoders read the street photos
}
