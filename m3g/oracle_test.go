package m3g_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/matrix"
)

// oracleCity has the case's edges as flows, or tiny regions at its positions near (0, 0).
func oracleCity(in testkit.Fields) *datasets.City {
	city := &datasets.City{Name: "oracle"}
	if _, placed := in["xy_km"]; placed {
		const degreesPerKm = 180 / math.Pi / 6371.0088
		for i, xy := range in.Rows("xy_km") {
			centre := orb.Point{xy[0] * degreesPerKm, xy[1] * degreesPerKm}
			city.Regions = append(city.Regions, datasets.Area{ID: fmt.Sprint(i), Shape: orb.MultiPolygon{centre.Bound().Pad(1e-4).ToPolygon()}})
		}
		return city
	}
	for i := range int(in.Number("regions")) {
		city.Regions = append(city.Regions, datasets.Area{ID: fmt.Sprint(i)})
	}
	var flows []datasets.Link
	for _, edge := range in.Rows("edges") {
		flows = append(flows, datasets.Link{From: fmt.Sprint(edge[0]), To: fmt.Sprint(edge[1]), Weight: edge[2]})
	}
	city.Flows = datasets.NewLinks(flows...)
	return city
}

func TestSamplingMatchesTheOracle(t *testing.T) {
	cases := []struct {
		layer string
		opt   m3g.Option
	}{
		{m3g.Mob, m3g.Weighting(m3g.RawWeight)}, {m3g.Mob, m3g.Strongest(1)}, {m3g.Mob, m3g.Weighting(m3g.AuthorsWeight)},
		{m3g.Dist, m3g.Radius(500)}, {m3g.Dist, m3g.Nearest(2)},
	}
	testkit.Oracle(t, "sampling", func(t *testing.T, in, want testkit.Fields) {
		c := cases[0]
		cases = cases[1:]
		weights := must(must(m3g.BuildMultigraph(oracleCity(in))).Contexts(c.layer, c.opt))
		testkit.Close(t, "context odds", weights.Shares().Dense().Values, want.Flat("context"), 1e-6)

		const draws = 1 << 19
		sampler := contrastive.EdgeSampler(weights)
		drawn := must(sampler.Draw(1, draws))
		contexts, negatives := matrix.NewDense(5, 5), matrix.NewDense(5, 5)
		for k, a := range drawn.Anchors {
			c, n := drawn.Contexts[k], drawn.Negatives[k]
			contexts.Row(int(a))[c] += float32(len(sampler.Anchors())) / draws
			negatives.Row(int(a))[n] += float32(len(sampler.Anchors())) / draws
		}
		testkit.Close(t, "contexts drawn", contexts.Values, want.Flat("context"), 0.005)
		testkit.Close(t, "negatives drawn", negatives.Values, want.Flat("negative"), 0.005)
	})
}

func TestStrongestEdgesKeepTiesAndDirectionTurnsEdges(t *testing.T) {
	graph := must(m3g.BuildMultigraph(oracleCity(testkit.Fields{"regions": 5.0, "edges": []any{
		[]any{0.0, 1.0, 3.0}, []any{0.0, 2.0, 3.0}, []any{0.0, 3.0, 1.0}, []any{1.0, 0.0, 4.0},
	}})))
	ln := math.Log
	for direction, want := range map[m3g.Direction][]float64{
		m3g.Outgoing: {0, ln(4), ln(4), 0, 0},
		m3g.Incoming: {0, ln(5), 0, 0, 0},
		m3g.BothWays: {0, ln(8), 0, 0, 0},
	} {
		testkit.Close(t, string(direction), must(graph.Contexts(m3g.Mob, m3g.Along(direction))).Dense().Row(0), want, 1e-6)
	}
}
