package curegraph

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/matrix"
)

// usablePhotos encodes the city's photos, and returns those that could be read with their features.
func (r *run) usablePhotos(ctx context.Context) (photos []datasets.Photo, s source, err error) {
	var given [][]float32
	for _, photo := range r.city.Photos {
		if len(photo.Features) > 0 {
			given = append(given, photo.Features)
		}
	}
	if len(given) == len(r.city.Photos) {
		return r.city.Photos, source{features: stacked(given), mode: precomputed}, nil
	} else if len(given) > 0 {
		return nil, s, fmt.Errorf("%d of %d photos have precomputed features, which cannot be mixed with a network's; give them to all or to none", len(given), len(r.city.Photos))
	}
	encoded, err := encoders.EncodePhotos(ctx, r.city.Photos, encoders.Using(r.PhotoModel))
	if err != nil {
		return nil, s, err
	}
	if len(encoded.Skipped) > 0 {
		r.book.Keep(fmt.Sprintf("%d photos could not be read and are left out, such as %s", len(encoded.Skipped), encoded.Skipped[0]))
	}
	photos = lists.Take(r.city.Photos, encoded.Used)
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
