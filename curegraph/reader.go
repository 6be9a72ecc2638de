package curegraph

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

const frozenRate = 1e-3

// source is a list of photos or texts with what a pretrained network makes of them.
type source struct {
	features matrix.Dense // before any fine-tuning; a row per item
	mode     string       // "frozen", "fine-tuned" or "precomputed"
	network  encoders.Model

	// These two are set only for fine-tuning.
	load   func(ctx context.Context) (reader, error)
	encode func(ctx context.Context, tuned model) (matrix.Dense, error)

	content any // what fine-tuning reads beyond the features, for the store's key
}

// reader feeds items to a training step, so that a loss is written once for all three modes.
type reader struct {
	weights model // the network's, when it is fine-tuned

	// batch gives forward's input. If either is told to vary, each row is a random view of its item.
	batch   func(rng *rand.Rand, items []int, vary bool) []*tensors.Tensor
	forward func(s *fit.Scope, batch []*Node, vary bool) *Node
}

func (r *run) fineTunes() bool { return valueOr(r.FineTune, r.backend.GPU()) }

// tuned returns the items' features after a stage's training.
func (s source) tuned(ctx context.Context, stage model) (matrix.Dense, error) {
	backbone := backboneOf(stage)
	if s.encode == nil || s.features.Rows == 0 || len(backbone) == 0 {
		return s.features, nil
	}
	return s.encode(ctx, backbone)
}

// backboneOf returns the fine-tuned network's weights among those of a stage, or nil.
func backboneOf(stage model) (backbone model) {
	backbone = maps.Clone(stage)
	if maps.DeleteFunc(backbone, func(name string, _ matrix.Dense) bool { return !strings.Contains(name, "/") }); len(backbone) == 0 {
		return nil
	}
	return backbone
}

// trainEncoder trains one encoder's heads, and its network when fine-tuning. The stage is stored
// under all that it depends on, of which inputs gives the part that is its own.
func (r *run) trainEncoder(ctx context.Context, stage string, from source, given, usual Schedule, inputs any, problem func(reader, Schedule) fit.Problem) (model, error) {
	tuning := from.mode == "fine-tuned"
	if !tuning {
		usual.Rate = frozenRate
	}
	schedule := Schedule{cmp.Or(given.Rate, usual.Rate), cmp.Or(given.Temperature, usual.Temperature), cmp.Or(given.Batch, usual.Batch), cmp.Or(given.Epochs, usual.Epochs)}
	if !r.applying {
		r.notes = append(r.notes, strings.TrimSpace(fmt.Sprintf("the encoder of %s is %s %s", stage, from.mode, from.network)))
	}
	key := store.NewKey("curegraph-"+stage, from.features, from.mode, from.content, schedule, inputs, r.ViewDropout, r.Seed, r.backend.Name)
	return r.learn(ctx, stage, key, func() (p fit.Problem, err error) {
		read := r.cachedReader(from.features)
		if tuning {
			if read, err = from.load(ctx); err != nil {
				return p, err
			}
		}
		p = problem(read, schedule)
		p.Epochs, p.Rate = schedule.Epochs, fit.Constant(schedule.Rate)
		maps.Copy(p.Weights, read.weights)
		return p, nil
	})
}

// cachedReader reads stored features. They have no randomness of their own, so dropout makes the views.
func (r *run) cachedReader(features matrix.Dense) reader {
	return reader{
		batch: func(_ *rand.Rand, items []int, _ bool) []*tensors.Tensor {
			return []*tensors.Tensor{fit.Tensor(features.Take(items))}
		},
		forward: func(s *fit.Scope, batch []*Node, vary bool) *Node {
			if vary {
				return s.Dropout(batch[0], r.ViewDropout)
			}
			return batch[0]
		},
	}
}

// textSource encodes texts, or takes their precomputed features. The model keeps which it was.
func (r *run) textSource(ctx context.Context, what string, items passages, opts ...encoders.Option) (s source, err error) {
	if items.unread > 0 {
		r.note(ctx, "%d %s have a text but no features, where others have features, so they are left out", items.unread, what)
	}
	if s.network = r.TextModel; items.Features.Rows > 0 {
		s.network = ""
	} else if s.network == "" && !r.applying {
		if s.network, err = encoders.TextModel(ctx, items.Texts); err != nil {
			return s, err
		}
	}
	s.network = encoders.Model(r.keepText("network for "+what, string(s.network)))
	if s.network == "" && len(items.Texts) > 0 || s.network != "" && items.Features.Rows > 0 {
		return s, fmt.Errorf("give the %s as the model was trained on them: all as texts, or all as precomputed features", what)
	}
	s.features, s.mode = items.Features, "precomputed"
	if len(items.Texts) > 0 {
		opts = append(opts, encoders.Using(s.network))
		s.mode, s.content = "frozen", items.Texts
		s.load = func(ctx context.Context) (reader, error) { return r.textReader(ctx, items.Texts, opts) }
		s.encode = func(ctx context.Context, tuned model) (matrix.Dense, error) {
			return encoders.EncodeTexts(ctx, items.Texts, append(opts, encoders.Tuned(tuned))...)
		}
		if s.features, err = s.encode(ctx, nil); err != nil {
			return s, err
		}
	}
	return r.settled(what, s)
}

// paperTexts reads texts as the paper does.
func (r *run) paperTexts(ctx context.Context, what string, items passages) (source, error) {
	return r.textSource(ctx, what, items, encoders.CLS(), encoders.MaxTokens(r.MaxTokens))
}

// settled holds a source to the width that the model was trained on, and fixes its mode.
func (r *run) settled(what string, s source) (source, error) {
	width, _ := strconv.Atoi(r.keepText("width of "+what, strconv.Itoa(s.features.Cols)))
	if s.features.Rows > 0 && s.features.Cols != width {
		return s, fmt.Errorf("the %s have %d features, but the model was trained on %d; make them with the same encoder", what, s.features.Cols, width)
	}
	if s.features.Cols = width; s.mode == "frozen" && r.fineTunes() {
		s.mode = "fine-tuned"
	}
	return s, nil
}

func (r *run) textReader(ctx context.Context, texts []string, opts []encoders.Option) (reader, error) {
	backbone, err := encoders.LoadTextBackbone(ctx, texts, opts...)
	if err != nil {
		return reader{}, err
	}
	return reader{
		weights: backbone.Weights,
		batch: func(rng *rand.Rand, items []int, _ bool) []*tensors.Tensor {
			return backbone.Batch(pick(texts, items), rng)
		},
		forward: func(s *fit.Scope, batch []*Node, vary bool) *Node {
			if vary {
				return backbone.Forward(s.Weights, batch, r.ViewDropout)
			}
			return backbone.Forward(s.Weights, batch, 0)
		},
	}, nil
}

// usablePhotos encodes the city's photos, and returns those that could be read with their features.
func (r *run) usablePhotos(ctx context.Context) (photos []datasets.Photo, s source, err error) {
	var given [][]float32
	for _, photo := range r.city.Photos {
		if len(photo.Features) > 0 {
			given = append(given, photo.Features)
		}
	}
	if len(given) == len(r.city.Photos) {
		return r.city.Photos, source{features: stacked(given), mode: "precomputed"}, nil
	} else if len(given) > 0 {
		return nil, s, fmt.Errorf("%d of %d photos have precomputed features, which cannot be mixed with a network's; give them to all or to none", len(given), len(r.city.Photos))
	}
	encoded, err := encoders.EncodePhotos(ctx, r.city.Photos, encoders.Using(r.PhotoModel))
	if err != nil {
		return nil, s, err
	}
	if len(encoded.Skipped) > 0 {
		r.notes = append(r.notes, fmt.Sprintf("%d photos could not be read and are left out, such as %s", len(encoded.Skipped), encoded.Skipped[0]))
	}
	photos = pick(r.city.Photos, encoded.Used)
	s = source{features: encoded.Features, mode: "frozen", network: cmp.Or(r.PhotoModel, "(the default network)")}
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
		inputs, err := backbone.Batch(pick(photos, items), views)
		if err != nil {
			panic(err) // a file changed since it was read; the training loop reports it
		}
		return inputs
	}
	forward := func(s *fit.Scope, batch []*Node, _ bool) *Node { return backbone.Forward(s.Weights, batch, 0) }
	return reader{backbone.Weights, batch, forward}, nil
}
