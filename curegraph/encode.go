package curegraph

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/matrix"
)

// modality is one encoder's output, with a row per circle and zeros where a circle lacks it.
type modality struct {
	name          string
	before, after matrix.Dense // its contrastive training
	circles       []int        // those that have it
	projected     bool         // after is a node's features already
}

// Encode runs the paper's three encoders and stops before the graph, whether or not [Paper] is
// given. The blocks are h_t, c_v and c_p, with zeros for a circle that lacks the modality. The
// variant [embedding.Untrained] holds the same modalities before their contrastive training.
// Each encoder is stored on its own, and shared with TrainCureGraph and with ablations.
func Encode(ctx context.Context, city *datasets.City, opts ...Option) (*embedding.Embedding, error) {
	s, err := settle(append(slices.Clone(opts), Paper()))
	if err != nil {
		return nil, err
	}
	r, err := newRun(ctx, city, s, nil)
	if err != nil {
		return nil, err
	}
	return r.result(ctx, "curegraph encoders", func(ctx context.Context) (*embedding.Embedding, error) {
		modalities, err := r.encode(ctx)
		if err != nil {
			return nil, err
		}
		var names []string
		var before, after []matrix.Dense
		for _, m := range modalities {
			names, before, after = append(names, m.name), append(before, m.before), append(after, m.after)
		}
		vectors := r.joined(names, after)
		vectors.Variants[embedding.Untrained] = r.joined(names, before)
		return vectors, nil
	})
}

// encode returns the modalities in use, in the order t, v, p.
func (r *run) encode(ctx context.Context) ([]modality, error) {
	photos, err := r.encodePhotos(ctx)
	if err != nil {
		return nil, err
	}
	text, err := r.encodeDescriptions(ctx, photos)
	if err != nil {
		return nil, err
	}
	pois, err := r.encodePOIs(ctx)
	if err != nil {
		return nil, err
	}
	var used []modality
	var names []string
	for _, m := range []*modality{text, photos, pois} {
		if m == nil {
			continue
		}
		used, names = append(used, *m), append(names, m.name)
		if lacking := m.after.Rows - len(m.circles); lacking > 0 {
			r.book.Note(ctx, "%d of %d circles have no %s, so that block of theirs is zero", lacking, m.after.Rows, m.name)
		}
	}
	return used, r.checkModalities(ctx, names)
}

// checkModalities names the modalities that the city lacks, and fails if none is left.
func (r *run) checkModalities(ctx context.Context, used []string) error {
	lacking := slices.DeleteFunc(allModalities(), func(m string) bool { return slices.Contains(used, m) || slices.Contains(r.Without, m) })
	switch {
	case len(used) == 0 && len(r.Without) > 0:
		return fmt.Errorf("without %s, the circles of %s hold nothing to embed", strings.Join(r.Without, " and "), r.city.Name)
	case len(used) == 0:
		return fmt.Errorf("the circles of %s hold no text, photos or POIs; add one of those layers, check its coordinates, or widen the radius", r.city.Name)
	case len(lacking) > 0 && !r.applying:
		r.book.Note(ctx, "the circles of %s hold no %s, which the model therefore goes without", r.city.Name, strings.Join(lacking, " and no "))
	}
	return nil
}

// holding lists the circles for which members finds something.
func (c *Circles) holding(ctx context.Context, members func(circle int) []int) []int {
	holds := make([]bool, len(c.IDs))
	eachRow(ctx, len(holds), func(i int) { holds[i] = len(members(i)) > 0 })
	return slices.DeleteFunc(lists.Indices(len(holds)), func(i int) bool { return !holds[i] })
}
