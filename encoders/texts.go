package encoders

import (
	"cmp"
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

// encode fills the cache with the missing texts, in batches of one length. The Go backend takes
// any shape, so it sees no padding. XLA compiles each shape, so it gets few, padded.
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
	padded, budget := r.Name != backend.Go, 512
	if !padded {
		r.exec.WithDynamicAxes([]string{"texts", "tokens", ""})
	} else if r.GPU() {
		budget = 16384
	}
	shape := func(i int) (rows, length int) {
		if length = len(ids[i]); padded {
			length = min(b.limit, support.TwoBitBucketLen(max(length, 32)))
		}
		return max(1, budget/length), length
	}
	byLength := map[int][]int{}
	for _, i := range missing {
		_, length := shape(i)
		byLength[length] = append(byLength[length], i)
	}
	var batches [][]int
	for _, length := range slices.SortedFunc(maps.Keys(byLength), func(a, b int) int { return cmp.Compare(b, a) }) {
		rows, _ := shape(byLength[length][0])
		batches = slices.AppendSeq(batches, slices.Chunk(byLength[length], rows))
	}
	return known.fill(ctx, "Encoding", "texts", digests, batches, func(batch []int) ([]encoded, error) {
		rows, length := shape(batch[0])
		if !padded {
			rows = len(batch)
		}
		sequences := make([][]int32, rows)
		for j := range sequences {
			sequences[j] = ids[batch[j%len(batch)]]
		}
		flat, mask := pad(sequences, length)
		inputs := []*tensors.Tensor{b.lookUp(flat, length)}
		if padded {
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
