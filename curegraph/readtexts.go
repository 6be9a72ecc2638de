package curegraph

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/matrix"
)

// passage is a description or a review.
type passage struct {
	text     string
	features []float32
}

// passages are either all texts or all precomputed features.
type passages struct {
	Texts    []string
	Features matrix.Dense
	unread   int // how many had only a text where others had features
}

// readable returns the passages that have features or, if none does, those that have a text.
func readable(all []passage) (rows []int, kept passages) {
	precomputed := slices.ContainsFunc(all, func(p passage) bool { return len(p.features) > 0 })
	var features [][]float32
	for i, p := range all {
		switch {
		case len(p.features) > 0:
			rows, features = append(rows, i), append(features, p.features)
		case strings.TrimSpace(p.text) == "":
		case precomputed:
			kept.unread++
		default:
			rows, kept.Texts = append(rows, i), append(kept.Texts, p.text)
		}
	}
	kept.Features = stacked(features)
	return rows, kept
}

// textSource encodes texts, or takes their precomputed features. The model keeps which it was.
func (r *run) textSource(ctx context.Context, what string, items passages, opts ...encoders.Option) (s source, err error) {
	if items.unread > 0 {
		r.book.Note(ctx, "%d %s have a text but no features, where others have features, so they are left out", items.unread, what)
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
	s.features, s.mode = items.Features, precomputed
	if len(items.Texts) > 0 {
		opts = append(opts, encoders.Using(s.network))
		s.mode, s.content = frozen, items.Texts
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

func (r *run) textReader(ctx context.Context, texts []string, opts []encoders.Option) (reader, error) {
	backbone, err := encoders.LoadTextBackbone(ctx, texts, opts...)
	if err != nil {
		return reader{}, err
	}
	return reader{
		weights: backbone.Weights,
		batch: func(rng *rand.Rand, items []int, _ bool) []*tensors.Tensor {
			return backbone.Batch(lists.Take(texts, items), rng)
		},
		forward: func(s *fit.Scope, batch []*Node, vary bool) *Node {
			if vary {
				return backbone.Forward(s.Weights, batch, r.ViewDropout)
			}
			return backbone.Forward(s.Weights, batch, 0)
		},
	}, nil
}
