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

	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

// The modes of an encoder.
const (
	frozen      = "frozen"
	fineTuned   = "fine-tuned"
	precomputed = "precomputed"
)

const frozenRate = 1e-3

// source is a list of photos or texts with what a pretrained network makes of them.
type source struct {
	features  matrix.Dense // before any fine-tuning; a row per item
	mode      string
	network   encoders.Model
	condensed bool // the features have been through looks

	// Fine-tuning needs these two.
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

// fineTunes reports whether the model's networks are fine-tuned, wherever it is now applied.
func (r *run) fineTunes() bool {
	return r.keepText(fineTuned, fmt.Sprint(r.Paper && option.Or(r.FineTune, r.backend.GPU()))) == "true"
}

// tuned returns the items' features after a stage's training.
func (s source) tuned(ctx context.Context, stage model) (matrix.Dense, error) {
	if s.mode != fineTuned {
		return s.features, nil
	}
	return s.encode(ctx, stage)
}

// trainEncoder trains one encoder's heads, and its network when fine-tuning. The stage is stored
// under all that it depends on, of which inputs gives the part that is its own.
func (r *run) trainEncoder(ctx context.Context, stage string, from source, given, usual Schedule, inputs any, problem func(reader, Schedule) fit.Problem) (model, error) {
	tuning := from.mode == fineTuned
	if !tuning {
		usual.Rate = frozenRate
	}
	schedule := Schedule{cmp.Or(given.Rate, usual.Rate), cmp.Or(given.Temperature, usual.Temperature), cmp.Or(given.Batch, usual.Batch), cmp.Or(given.Epochs, usual.Epochs)}
	if !r.applying {
		r.book.Keep(strings.TrimSpace(fmt.Sprintf("the encoder of %s is %s %s", stage, from.mode, from.network)))
	}
	key := store.NewKey("curegraph-"+stage, from.features, from.mode, from.content, from.network.Digest(), schedule, inputs, r.ViewDropout, r.Seed, r.backend.Name)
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

// settled holds a source to the width that the model was trained on, and fixes its mode.
func (r *run) settled(what string, s source) (source, error) {
	width, _ := strconv.Atoi(r.keepText("width of "+what, strconv.Itoa(s.features.Cols)))
	if s.features.Rows > 0 && s.features.Cols != width {
		return s, fmt.Errorf("the %s have %d features, but the model was trained on %d; make them with the same encoder", what, s.features.Cols, width)
	}
	if s.features.Cols = width; r.fineTunes() && s.mode == frozen {
		s.mode = fineTuned
	}
	return s, nil
}
