package encoders

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/encoders/internal/checkpoint"
	"github.com/cityvec/cityvec/encoders/internal/network"
	"github.com/cityvec/cityvec/encoders/internal/pixels"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/photofile"
)

// PhotoBackbone is a Backbone that reads photos.
type PhotoBackbone struct {
	Backbone
	recipe pixels.Recipe
}

// LoadPhotoBackbone loads the model that EncodePhotos would use.
func LoadPhotoBackbone(ctx context.Context, opts ...Option) (*PhotoBackbone, error) {
	s := photoSettings(opts)
	b, err := loadPhoto(ctx, s)
	if err != nil {
		return nil, s.model.failure(err)
	}
	return b, nil
}

func loadPhoto(ctx context.Context, s settings) (*PhotoBackbone, error) {
	if math.IsNaN(s.view.Degrees - s.view.Degrees) {
		return nil, fmt.Errorf("a photo cannot be turned by %g degrees", s.view.Degrees)
	}
	folder, err := checkpoint.Find(ctx, string(s.model))
	if err != nil {
		return nil, err
	}
	net, err := network.LoadPhoto(folder)
	if err != nil {
		return nil, err
	}
	b := &PhotoBackbone{}
	if b.recipe, err = pixels.Load(folder); err != nil {
		return nil, err
	}
	if b.recipe.Side = cmp.Or(s.side, b.recipe.Side); b.recipe.Side < net.MinSide || b.recipe.Side > net.MaxSide {
		return nil, fmt.Errorf("it takes squares of %d to %d pixels, not %d", net.MinSide, net.MaxSide, b.recipe.Side)
	}
	b.Backbone, err = newBackbone(s, photoPrefix, net.Network)
	return b, err
}

// Batch returns Forward's input, whose shape depends only on len(photos). Views is nil or has one
// entry per photo. Every photo must have an image that can be decoded: see UsablePhotos.
func (b *PhotoBackbone) Batch(photos []datasets.Photo, views []View) ([]*tensors.Tensor, error) {
	if views == nil {
		views = make([]View, len(photos))
	}
	if len(views) != len(photos) {
		return nil, fmt.Errorf("%d photos have %d views; give one for each, or nil", len(photos), len(views))
	}
	values, failures := make([]float32, len(photos)*b.recipe.Size()), make([]error, len(photos))
	parallel.For(len(photos), func(i int) {
		if err := b.draw(values[i*b.recipe.Size():], photos[i], views[i]); err != nil {
			failures[i] = fmt.Errorf("%s %w, so a model cannot be fine-tuned on it", describe(photos, i), err)
		}
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	return []*tensors.Tensor{b.tensor(values)}, nil
}

func (b *PhotoBackbone) draw(values []float32, photo datasets.Photo, view View) error {
	content, err := readPhoto(photo)
	if err != nil {
		return err
	}
	image, err := photofile.Decode(content)
	if err == nil {
		b.recipe.Fill(values, image, view.Flip, view.Degrees)
	}
	return err
}

func (b *PhotoBackbone) tensor(values []float32) *tensors.Tensor {
	return tensors.FromFlatDataAndDimensions(values, len(values)/b.recipe.Size(), 3, b.recipe.Side, b.recipe.Side)
}
