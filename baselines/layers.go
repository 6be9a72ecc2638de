package baselines

import (
	"context"
	"slices"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/m3g"
)

// layers returns the city's data per unit. Circles get the same form as regions, with photos, POIs
// and distance as their layers.
func (r *run) layers(ctx context.Context) (*m3g.Multigraph, error) {
	if r.level == datasets.Region {
		return m3g.BuildMultigraph(r.city)
	}
	circles, err := r.circles(ctx)
	if err != nil {
		return nil, err
	}
	g := &m3g.Multigraph{
		City: r.city.Name, IDs: circles.IDs, Centres: circles.Centres, Cities: make([]string, len(circles.IDs)),
		Edges: []m3g.EdgeLayer{{Name: m3g.Dist}},
	}
	photos, pois := m3g.PointLayer{Name: m3g.Photos}, m3g.PointLayer{Name: m3g.POIs}
	if photos.Photos, photos.Bags, err = circles.PhotoBags(ctx); err != nil {
		return nil, err
	}
	pois.Words, pois.Bags, err = circles.WordBags(ctx)
	g.Points = slices.DeleteFunc([]m3g.PointLayer{photos, pois}, func(l m3g.PointLayer) bool { return len(l.Bags.Values) == 0 })
	return g, err
}

func (r *run) circles(ctx context.Context) (*curegraph.Circles, error) {
	if len(r.city.Residences) == 0 {
		r.book.Note(ctx, "%s has no residences, so the circles lie around the centres of its regions", r.city.Name)
	}
	return curegraph.BuildCircles(silenced(ctx), r.city, r.circleOptions...)
}

// encoded returns the outputs of CureGraph's encoders, with a block per modality.
func (r *run) encoded(ctx context.Context) (*embedding.Embedding, error) {
	return r.book.Borrow(ctx, func(ctx context.Context) (*embedding.Embedding, error) {
		return curegraph.Encode(ctx, r.city, r.circleOptions...)
	})
}

// points is layers for a method that reads bags, and so must say what was left out of them.
func (r *run) points(ctx context.Context) (*m3g.Multigraph, error) {
	g, err := r.layers(ctx)
	if err != nil {
		return nil, err
	}
	for _, note := range g.Notes {
		r.book.Note(ctx, "%s", note)
	}
	return g, nil
}

func pointLayer(g *m3g.Multigraph, name string) (m3g.PointLayer, bool) {
	if at := slices.IndexFunc(g.Points, func(l m3g.PointLayer) bool { return l.Name == name }); at >= 0 {
		return g.Points[at], true
	}
	return m3g.PointLayer{}, false
}

func flowLayer(g *m3g.Multigraph) (m3g.EdgeLayer, bool) {
	if at := slices.IndexFunc(g.Edges, func(l m3g.EdgeLayer) bool { return l.Name == m3g.Mob }); at >= 0 {
		return g.Edges[at], true
	}
	return m3g.EdgeLayer{}, false
}

func wordLayers(g *m3g.Multigraph) []m3g.PointLayer {
	return slices.DeleteFunc(slices.Clone(g.Points), func(l m3g.PointLayer) bool { return len(l.Words) == 0 })
}

// descriptions returns each circle's own description as a bag, for a city that has no other words.
func (r *run) descriptions() []m3g.PointLayer {
	const minCount = 5
	var texts []string
	for _, residence := range r.city.Residences {
		texts = append(texts, residence.Text)
	}
	if bags := words.OfTexts(texts, minCount); r.level == datasets.Circle && len(bags.Words) > 0 {
		return []m3g.PointLayer{{Name: "descriptions", Bags: bags.Counts, Words: bags.Words}}
	}
	return nil
}
