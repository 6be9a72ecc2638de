package encoders

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gomlx/compute/support"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/encoders/internal/network"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/progress"
)

// EncodeTexts returns one row per text. It also gives single words their vectors. Texts that the
// model cannot read are counted in a note.
func EncodeTexts(ctx context.Context, texts []string, opts ...Option) (matrix.Dense, error) {
	if len(texts) == 0 {
		return matrix.Dense{}, nil
	}
	s := textSettings(ctx, texts, opts)
	if err := ctx.Err(); err != nil {
		return matrix.Dense{}, err
	}
	digests := make([]string, len(texts))
	for i, text := range texts {
		digests[i] = digestContent(strings.NewReader(text))
	}
	known, missing := openCache(s.key("texts"), digests)
	if len(missing) > 0 {
		b, err := loadText(ctx, s)
		if err == nil {
			err = b.encode(ctx, known, texts, digests, missing)
		}
		if err != nil {
			return matrix.Dense{}, s.model.failure(err)
		}
	}
	features := matrix.NewDense(len(texts), len(known.items[digests[0]].Values))
	for i, digest := range digests {
		copy(features.Row(i), known.items[digest].Values)
	}
	noteUnreadable(ctx, s.model, texts, func(i int) string { return known.items[digests[i]].Problem })
	return features, nil
}

func textSettings(ctx context.Context, texts []string, opts []Option) settings {
	s := newSettings(textPrefix, opts)
	if s.model == "" {
		s.model = defaultTextModel(ctx, texts)
	}
	return s
}

func noteUnreadable(ctx context.Context, model Model, texts []string, problem func(i int) string) {
	count, first := 0, 0
	for i := range slices.Backward(texts) {
		if problem(i) != "" {
			count, first = count+1, i
		}
	}
	if count == 0 {
		return
	}
	note := fmt.Sprintf("%s cannot read %d of %d texts, so their features mean little: %.40q, for one, %s", model, count, len(texts), texts[first], problem(first))
	if model != MultilingualMiniLM {
		note += fmt.Sprintf("; %s reads most languages", MultilingualMiniLM)
	}
	progress.Report(ctx, progress.Event{Note: note})
}

// encode fills the cache with the missing texts.
func (b *TextBackbone) encode(ctx context.Context, known *cache, texts, digests []string, missing []int) error {
	ids, err := b.tokenise(ctx, texts, missing)
	if err != nil {
		return err
	}
	r, err := b.start(ctx)
	if err != nil {
		return err
	}
	defer r.close()
	plan := batching{budget: 512, limit: b.limit, padded: r.Name != backend.Go}
	if r.GPU() {
		plan.budget = 16384
	}
	if !plan.padded {
		r.exec.WithDynamicAxes([]string{"texts", "tokens", ""})
	}
	return known.fill(ctx, "Encoding", "texts", digests, plan.batches(ids, missing), func(batch []int) ([]encoded, error) {
		rows, length := plan.shape(len(ids[batch[0]]))
		if !plan.padded {
			rows = evenly(len(batch), length)
		}
		sequences := make([][]int32, rows)
		for j := range sequences {
			sequences[j] = ids[batch[j%len(batch)]]
		}
		flat, mask := pad(sequences, length)
		inputs := []*tensors.Tensor{b.lookUp(flat, length)}
		if plan.padded {
			inputs = append(inputs, mask)
		}
		features, err := r.run(inputs...)
		if err != nil {
			return nil, err
		}
		items := make([]encoded, len(batch))
		for j, i := range batch {
			items[j] = encoded{features.Row(j), b.problem(texts[i], ids[i])}
		}
		return items, nil
	})
}

// lookUp returns the tokens' vectors as [texts, length, Width].
func (b *TextBackbone) lookUp(ids []int32, length int) *tensors.Tensor {
	table := b.Weights[textPrefix+network.TokenTable]
	values := make([]float32, 0, len(ids)*b.Width)
	for _, id := range ids {
		values = append(values, table.Row(int(id))...)
	}
	return tensors.FromFlatDataAndDimensions(values, len(ids)/length, length, b.Width)
}

// batching groups texts of one length. The Go backend takes any shape, so it sees no padding. XLA
// compiles each shape, so it gets few, padded.
type batching struct {
	budget, limit int // tokens per batch and per text
	padded        bool
}

// shape returns the size of a full batch of texts that have so many tokens.
func (p batching) shape(tokens int) (rows, length int) {
	if p.padded {
		tokens = min(p.limit, support.TwoBitBucketLen(max(tokens, 32)))
	}
	if rows = max(1, p.budget/tokens); !p.padded {
		rows = evenly(rows, tokens)
	}
	return rows, tokens
}

// evenly adds a row if that makes the number of tokens even. The Go backend sums a lone last row
// of a product in another order, so its last bit would depend on the cores and on the other texts.
func evenly(rows, tokens int) int { return rows + rows*tokens%2 }

// batches puts the longest texts first, so that no core is left waiting at the end.
func (p batching) batches(ids [][]int32, chosen []int) (batches [][]int) {
	byLength := map[int][]int{}
	for _, i := range chosen {
		_, length := p.shape(len(ids[i]))
		byLength[length] = append(byLength[length], i)
	}
	for _, length := range slices.Backward(slices.Sorted(maps.Keys(byLength))) {
		rows, _ := p.shape(length)
		batches = slices.AppendSeq(batches, slices.Chunk(byLength[length], rows))
	}
	return batches
}
