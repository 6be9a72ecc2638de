package curegraph

import (
	"context"
	"fmt"

	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/matrix"
)

// The sizes of the default recipe's vocabularies and views.
const (
	textWords, poiWords, countedCategories = 8192, 2048, 256
	minUses                                = 3 // a word in fewer texts or POIs relates too few circles
	textAxes, viewAxes                     = 128, 64
	commonWords                            = 16 // POI words whose totals are a view of their own
)

// sideWeight is the weight of counts and totals, beside 1 for a modality's main view.
const sideWeight = 0.6

// views gathers ways of seeing one thing, so that each has the same say.
type views struct {
	*run
	name  string
	parts []matrix.Dense
}

func (r *run) views(name string) *views { return &views{run: r, name: name} }

func (v *views) add(name string, x matrix.Dense, weight float64) {
	v.parts = append(v.parts, v.balanced(v.name+name, x, weight))
}

// include adds other views together as one, if there are any.
func (v *views) include(others *views, weight float64) {
	if len(others.parts) > 0 {
		v.add(": "+others.name, matrix.Beside(others.parts...), weight)
	}
}

// textViews sees each circle's own description, those in its rings, and how many there are.
func (r *run) textViews(ctx context.Context) (*views, error) {
	all := r.views(Text)
	circles, items := r.circles.described()
	if !r.uses(ctx, Text, len(circles) > 0) {
		return all, nil
	}
	meanings, err := r.meanings(ctx, items)
	if err != nil {
		return nil, err
	}
	said, totals := r.views("what descriptions say"), r.views("number of descriptions")
	r.eachRing(ctx, lists.Take(r.circles.Centres, circles), func(name string, around ring) {
		said.add(name, linalg.UnitRows(around.sums(meanings)), 1)
		totals.add(name, logged(around.totals()), 1)
	})
	own := spread(meanings, circles, len(r.circles.IDs))
	if r.TopK > 0 {
		said.add(" in linked circles", r.circles.walk().Times(own), 1)
	}
	said.add(" in the circle", own, 1)
	all.include(said, 1)
	all.include(totals, sideWeight/2)
	return all, nil
}

// meanings returns a centred row per description, from its words, its features or a text model.
func (r *run) meanings(ctx context.Context, items passages) (matrix.Dense, error) {
	all := r.views(descriptions)
	if r.uses(ctx, "features of descriptions", items.Features.Rows > 0 || r.TextModel != "") {
		from, err := r.textSource(ctx, descriptions, items)
		if err != nil {
			return matrix.Dense{}, err
		}
		all.add(" as features", r.reduced("features of descriptions", from.features, textAxes), 1)
	} else if items.Features.Rows > 0 {
		return matrix.Dense{}, fmt.Errorf("give the %s as the model was trained on them: as texts", descriptions)
	}
	if r.uses(ctx, "words of descriptions", len(items.Texts) > 0) {
		counts, _ := r.vocabulary("words of descriptions", words.OfTexts(items.Texts, 1), minUses, textWords)
		logged(asRow(counts.Values))
		bags := r.tfidf("idf of descriptions", counts)
		axes := r.keep("axes of words of descriptions", func() matrix.Dense { return widened(linalg.SparseAxes(bags, textAxes), textAxes) })
		all.add(" as words", bags.Times(axes), 1)
	}
	return matrix.Beside(all.parts...), nil
}

// photoViews sees each circle's own photos, and those in its rings.
func (r *run) photoViews(ctx context.Context) (*views, error) {
	all := r.views(Photos)
	photos, from, err := r.usablePhotos(ctx)
	if err != nil {
		return nil, err
	}
	members := r.circles.photosOf(photos)
	if !r.uses(ctx, Photos, len(r.circles.holding(ctx, members)) > 0) {
		return all, nil
	}
	if from, err = r.settled(Photos, from); err != nil {
		return nil, err
	}
	looks := from.features
	if !from.condensed {
		looks = r.looks(Photos, looks)
	}
	all.add(" in the circle", r.circles.means(ctx, members, looks), 1)
	r.eachRing(ctx, r.circles.photoPlaces(photos), func(name string, around ring) { all.add(name, around.means(looks), 1) })
	return all, nil
}
