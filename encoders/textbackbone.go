package encoders

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/encoders/internal/checkpoint"
	"github.com/cityvec/cityvec/encoders/internal/network"
	"github.com/cityvec/cityvec/encoders/internal/tokens"
	"github.com/cityvec/cityvec/internal/parallel"
)

// TextBackbone is a Backbone that reads texts.
type TextBackbone struct {
	Backbone
	tokenizer *tokens.Tokenizer
	limit     int // tokens per text
}

// LoadTextBackbone loads the model that EncodeTexts would use for texts. Its batches are as long
// as the longest of them.
func LoadTextBackbone(ctx context.Context, texts []string, opts ...Option) (*TextBackbone, error) {
	s := textSettings(ctx, texts, opts)
	b, err := loadText(ctx, s)
	if err != nil {
		return nil, s.model.failure(err)
	}
	lengths, problems := make([]int, len(texts)), make([]string, len(texts))
	parallel.For(len(texts), func(i int) {
		if ctx.Err() == nil {
			ids := b.tokenizer.Encode(texts[i], b.limit)
			lengths[i], problems[i] = len(ids), b.problem(texts[i], ids)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(texts) > 0 {
		b.limit = slices.Max(lengths)
	}
	noteUnreadable(ctx, s.model, texts, func(i int) string { return problems[i] })
	return b, nil
}

func loadText(ctx context.Context, s settings) (*TextBackbone, error) {
	folder, err := checkpoint.Find(ctx, string(s.model))
	if err != nil {
		return nil, err
	}
	net, err := network.LoadText(folder, s.cls)
	if err != nil {
		return nil, err
	}
	b := &TextBackbone{limit: cmp.Or(s.maxTokens, net.Trained)}
	if b.limit < 3 || b.limit > net.Positions {
		return nil, fmt.Errorf("it reads 3 to %d tokens, not %d", net.Positions, b.limit)
	}
	if b.tokenizer, err = tokens.Load(folder); err != nil {
		return nil, err
	}
	if rows := net.Weights[network.TokenTable].Dims[0]; b.tokenizer.Size > rows {
		return nil, fmt.Errorf("its tokenizer has %d tokens and its weights only %d, so they belong to different models", b.tokenizer.Size, rows)
	}
	b.Backbone, err = newBackbone(s, textPrefix, net.Network)
	return b, err
}

// Batch returns Forward's input, whose shapes depend only on len(texts). Each row gets its own
// dropout mask, drawn from rng, which may be nil when there is no dropout.
func (b *TextBackbone) Batch(texts []string, rng *rand.Rand) []*tensors.Tensor {
	sequences := make([][]int32, len(texts))
	for i, text := range texts {
		sequences[i] = b.tokenizer.Encode(text, b.limit)
	}
	ids, mask := pad(sequences, b.limit)
	philox := make([]uint64, 3)
	if rng != nil {
		philox[0], philox[1] = rng.Uint64(), rng.Uint64()
	}
	return []*tensors.Tensor{tensors.FromFlatDataAndDimensions(ids, len(texts), b.limit, 1), mask, tensors.FromValue(philox)}
}

// pad brings sequences to one length. The mask, [sequences, length], is false on the padding.
func pad(sequences [][]int32, length int) (ids []int32, mask *tensors.Tensor) {
	ids = make([]int32, len(sequences)*length)
	filled := make([]bool, len(ids))
	for i, sequence := range sequences {
		for j, id := range sequence {
			ids[i*length+j], filled[i*length+j] = id, true
		}
	}
	return ids, tensors.FromFlatDataAndDimensions(filled, len(sequences), length)
}

// tokenise returns the tokens of the chosen texts, at their positions.
func (b *TextBackbone) tokenise(ctx context.Context, texts []string, chosen []int) ([][]int32, error) {
	ids := make([][]int32, len(texts))
	parallel.For(len(chosen), func(j int) {
		if i := chosen[j]; ctx.Err() == nil {
			ids[i] = b.tokenizer.Encode(texts[i], b.limit)
		}
	})
	return ids, ctx.Err()
}

// The sizes of BERT's two English vocabularies, which the models derived from it share.
const uncasedEnglish, casedEnglish = 30522, 28996

// problem says why the model cannot read a text, or returns "".
func (b *TextBackbone) problem(text string, ids []int32) string {
	if size := b.tokenizer.Size; (size == uncasedEnglish || size == casedEnglish) && foreign(text) {
		return "does not look like English"
	}
	unknown := 0
	for _, id := range ids {
		if id == b.tokenizer.Unknown {
			unknown++
		}
	}
	if 3*unknown > len(ids)-2 {
		return "has many words or signs outside its vocabulary"
	}
	return ""
}
