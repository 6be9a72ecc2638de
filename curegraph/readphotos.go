package curegraph

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/matrix"
)

// The kinds of photos that a model reads, besides precomputed ones.
const images, bothKinds = "images", "both kinds"

// usablePhotos returns the city's photos that can be read, with their features.
func (r *run) usablePhotos(ctx context.Context) ([]datasets.Photo, source, error) {
	isRaw := func(photo datasets.Photo) bool { return len(photo.Features) == 0 }
	given := slices.DeleteFunc(slices.Clone(r.city.Photos), isRaw)
	features := source{features: stacked(lists.Map(given, func(photo datasets.Photo) []float32 { return photo.Features })), mode: precomputed}
	raw, encoded, err := r.readImages(ctx, slices.DeleteFunc(slices.Clone(r.city.Photos), func(photo datasets.Photo) bool { return !isRaw(photo) }))
	if err != nil {
		return nil, source{}, err
	}
	kind := precomputed
	if len(raw) > 0 && len(given) > 0 {
		kind = bothKinds
	} else if len(raw) > 0 {
		kind = images
	}
	trained := r.keepText("kind of photos", kind)
	if kind == bothKinds && trained != bothKinds {
		r.book.Note(ctx, "the model was not trained on both images and precomputed features of photos, so it ignores one kind of this city's")
		kind = trained
	}
	switch {
	case trained == bothKinds:
		r.book.Note(ctx, "%d photos are images and %d have precomputed features, so each kind has columns of its own and no network is fine-tuned", len(raw), len(given))
		joined, err := r.apart(encoded, features)
		return slices.Concat(raw, given), joined, err
	case kind == images:
		return raw, encoded, nil
	}
	return given, features, nil
}

// apart stacks two kinds of photos, whose features are not in one space, in columns of their own.
func (r *run) apart(kinds ...source) (source, error) {
	var parts []matrix.Dense
	first, total := 0, kinds[0].features.Rows+kinds[1].features.Rows
	for k, name := range []string{"photos as images", "precomputed photos"} {
		kind, err := r.settled(name, kinds[k])
		if err != nil {
			return source{}, err
		}
		looks := r.balanced(name, r.looks(name, kind.features), 1)
		parts = append(parts, spread(looks, lists.Indices(total)[first:first+looks.Rows], total))
		first += looks.Rows
	}
	return source{features: matrix.Beside(parts...), mode: precomputed, condensed: true}, nil
}

// looks condenses the features of photos, whatever their units. It changes features.
func (r *run) looks(name string, features matrix.Dense) matrix.Dense {
	return r.reduced(name, r.standardised("features of "+name, features), viewAxes)
}

// readImages encodes images, and returns those that could be read.
func (r *run) readImages(ctx context.Context, listed []datasets.Photo) (photos []datasets.Photo, s source, err error) {
	if len(listed) == 0 {
		return nil, s, nil
	}
	encoded, err := encoders.EncodePhotos(ctx, listed, encoders.Using(r.PhotoModel))
	if err != nil {
		return nil, s, err
	}
	r.book.Keep(encoded.Notes...) // EncodePhotos has told the user
	photos = lists.Take(listed, encoded.Used)
	s = source{features: encoded.Features, mode: frozen, network: cmp.Or(r.PhotoModel, encoders.ResNet18)}
	if s.content, err = encoders.PhotoDigests(ctx, photos); err != nil {
		return nil, s, err
	}
	s.load = func(ctx context.Context) (reader, error) { return r.photoReader(ctx, photos) }
	s.encode = func(ctx context.Context, tuned model) (matrix.Dense, error) {
		encoded, err := encoders.EncodePhotos(ctx, photos, encoders.Using(r.PhotoModel), encoders.Tuned(tuned))
		return encoded.Features, err
	}
	return photos, s, nil
}

// maxTilt is how far a view of a photo may be turned either way, in degrees.
const maxTilt = 15

func (r *run) photoReader(ctx context.Context, photos []datasets.Photo) (reader, error) {
	backbone, err := encoders.LoadPhotoBackbone(ctx, encoders.Using(r.PhotoModel))
	if err != nil {
		return reader{}, err
	}
	batch := func(rng *rand.Rand, items []int, vary bool) []*tensors.Tensor {
		views := make([]encoders.View, len(items))
		for k := 0; vary && k < len(views); k++ {
			views[k] = encoders.View{Flip: rng.IntN(2) == 0, Degrees: maxTilt * (2*rng.Float64() - 1)}
		}
		inputs, err := backbone.Batch(lists.Take(photos, items), views)
		if err != nil {
			panic(err) // a file changed since it was read; the training loop reports it
		}
		return inputs
	}
	forward := func(s *fit.Scope, batch []*Node, _ bool) *Node { return backbone.Forward(s.Weights, batch, 0) }
	return reader{backbone.Weights, batch, forward}, nil
}
