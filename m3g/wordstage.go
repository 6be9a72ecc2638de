package m3g

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/matrix"
)

// maxWordsPerAnchor caps an epoch, since counts such as square metres of land use can be huge.
const maxWordsPerAnchor = 2000

// wordStage is stage 2 (Eq. 2): triplet(z_a, g(c), g(n)), where g is a table of words. Negatives
// are words absent from the anchor's bag, weighted by the square root of their count in the city.
func (t *training) wordStage(ctx context.Context, layer PointLayer, schedule Schedule) (preparedStage, error) {
	weights := layer.Bags.Transposed().RowSums()
	for j, count := range weights {
		weights[j] = math.Sqrt(count)
	}
	sampler := contrastive.BagSampler(layer.Bags, weights)
	if err := sampler.Err(); err != nil {
		return skipped, fmt.Errorf("layer %s cannot be sampled: %w", layer.Name, err)
	}
	if len(sampler.Anchors()) == 0 {
		t.note(ctx, "layer %s was left out: every bag holds all of its words, so there are no negatives", layer.Name)
		return skipped, nil
	}
	problem := t.triplets(schedule, min(layer.items(), maxWordsPerAnchor*len(sampler.Anchors())), sampler, len(layer.Words))
	return t.prepare(ctx, layer.stageName(), problem, func(state *stages, train trainer) error {
		words, err := t.startingWords(ctx, layer, state.Z.Cols)
		if err != nil {
			return err
		}
		table, err := train(state.Z, words)
		if err != nil {
			return err
		}
		state.Z = table.Span(0, state.Z.Rows)
		state.Variants[AfterWords] = state.Z
		state.markTrained(sampler.Anchors())
		return nil
	})
}

func (l PointLayer) stageName() string {
	switch {
	case l.Name == POIs:
		return "words"
	case l.Name == Photos:
		return "images"
	case l.isWords():
		return "words of " + l.Name
	}
	return "features of " + l.Name
}

// startingWords returns g: pretrained vectors where the user named a source that has the word, else noise.
func (t *training) startingWords(ctx context.Context, layer PointLayer, width int) (matrix.Dense, error) {
	table := fit.Normal(fit.Random(t.Seed, layer.stageName()), len(layer.Words), width, startDeviation)
	if t.GloVe == "" && t.WordModel == nil {
		return table, nil
	}
	plain := make([]string, len(layer.Words))
	for j, word := range layer.Words {
		plain[j] = strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(word, "category:"), "name:"))
	}
	var pretrained matrix.Dense
	var found []bool
	var err error
	if t.GloVe != "" {
		pretrained, found, err = t.GloVe.Vectors(ctx, plain)
	} else {
		pretrained, err = encoders.EncodeTexts(ctx, plain, encoders.Using(*t.WordModel))
	}
	if err != nil {
		return table, err
	}
	if pretrained.Cols > width {
		pretrained = linalg.Project(pretrained, width)
	}
	known := 0
	for j := range plain {
		if found == nil || found[j] {
			copy(table.Row(j), pretrained.Row(j))
			known++
		}
	}
	if known < len(plain) {
		t.note(ctx, "%d of the %d words in layer %s are not in %s, and start at random", len(plain)-known, len(plain), layer.Name, t.GloVe)
	}
	return table, nil
}
