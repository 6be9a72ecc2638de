package m3g_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/m3g"
)

// Compare and the command line repeat a run's notes, so there cannot be one for every photo.
func TestUnusablePhotosAreCountedAndFewAreNamed(t *testing.T) {
	city := datasets.Demo(1, 6)
	city.Photos = nil
	for i := range 40 {
		city.Photos = append(city.Photos, datasets.Photo{Region: city.Regions[i%6].ID, Image: fmt.Append(nil, "not a photo ", i)})
	}
	vectors, _ := train(t, city, m3g.Epochs(0))
	notes := vectors.Provenance.Notes
	if named := strings.Count(strings.Join(notes, "\n"), "is not a JPEG"); named != 5 || !slices.Contains(notes, "40 of 40 photos cannot be used and are left out") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestThePaperRecipeRefusesWeightsThatCannotBeSampled(t *testing.T) {
	for want, spoil := range map[string]func(*m3g.Multigraph){
		"the edges of demo cannot be sampled": func(g *m3g.Multigraph) { g.Edges[1].Weights.Values[3] = -1 },
		"layer pois cannot be sampled":        func(g *m3g.Multigraph) { g.Points[1].Bags.Values[3] = -1 },
	} {
		g := must(m3g.BuildMultigraph(datasets.Demo(1, 12)))
		spoil(g)
		if _, err := m3g.TrainM3G(t.Context(), g, brief(m3g.Weighting(m3g.RawWeight))...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestALossThatIsNotOneNumberIsAnError(t *testing.T) {
	each := func(a, c, n *graph.Node) *graph.Node { return contrastive.Hinges(a, c, n, 2) }
	_, err := m3g.TrainM3G(t.Context(), must(m3g.BuildMultigraph(datasets.Demo(1, 12))), brief(m3g.Loss("", each))...)
	if err == nil || !strings.Contains(err.Error(), "a loss must be one number") {
		t.Errorf("got %v", err)
	}
}
