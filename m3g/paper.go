package m3g

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

// The variants of a result of the paper recipe, besides embedding.Untrained.
const (
	AfterImages = "images" // z after stage 1
	AfterWords  = "words"  // z after stage 2
)

// The authors' settings. The paper itself states only the width.
var (
	imageSchedule = Schedule{Margin: 5, Batch: 72, Rate: 1e-3, DecayEvery: 11, Epochs: 21}
	wordSchedule  = Schedule{Margin: 2, Batch: 512, Rate: 1e-3, DecayEvery: 6, Epochs: 11}
	edgeSchedule  = Schedule{Margin: 2, Batch: 512, Rate: 1e-3, DecayEvery: 6, Epochs: 20}
)

const startDeviation = 0.1

// stages is the state that each stage hands to the next.
type stages struct {
	Z        matrix.Dense
	Trained  []bool // whether a region's z is more than noise
	Variants map[string]matrix.Dense
	Encoded  matrix.Dense // f of the photos in the layer Photos, for the paper's Figure 5
	Owners   []int32      // each of those photos' region
	Notes    []string
	Losses   []embedding.Curve
}

func (t *training) paperRecipe(ctx context.Context) (*embedding.Embedding, error) {
	edges, err := t.edgeStage(ctx)
	if err != nil {
		return nil, err
	}
	defer edges.release()
	state, err := t.pointStages(ctx)
	if err != nil {
		return nil, err
	}
	if err := edges.run(state); err != nil {
		return nil, err
	}
	if len(t.graph.Edges) > 0 && !slices.Contains(state.Trained, true) {
		return nil, fmt.Errorf("%s gives no triplets: no region has both a context and a negative", t.graph.City)
	}
	var untrained []string
	for i, trained := range state.Trained {
		if !trained {
			untrained = append(untrained, t.graph.IDs[i])
		}
	}
	if len(untrained) > 0 {
		t.note(ctx, "%ss that no stage trained, whose vectors are noise (%d): %s", t.graph.level(), len(untrained), someOf(untrained))
	}
	vectors := t.embedding(state.Z)
	for name, z := range state.Variants {
		vectors.Variants[name] = t.embedding(z)
	}
	return vectors, nil
}

func someOf(ids []string) string {
	if len(ids) > 10 {
		ids = append(ids[:10:10], "…")
	}
	return strings.Join(ids, ", ")
}

// pointStages runs stages 1 and 2. They are stored apart, so that variants of stage 3 share them.
func (t *training) pointStages(ctx context.Context) (*stages, error) {
	images, words := t.ImageStage.or(imageSchedule), t.WordStage.or(wordSchedule)
	if hasWords := slices.ContainsFunc(t.graph.Points, PointLayer.isWords); len(t.graph.Edges) == 0 && hasWords {
		words.Epochs = t.epochs(words.Epochs)
	} else if len(t.graph.Edges) == 0 {
		images.Epochs = t.epochs(images.Epochs)
	}
	inputs, err := t.digestInputs(ctx, &Multigraph{Level: t.graph.Level, IDs: t.graph.IDs, Points: t.graph.Points})
	if err != nil {
		return nil, err
	}
	key := store.NewKey("m3g-points", inputs, images, words, t.width(), t.Seed, t.FineTune, t.models, t.backend.Name)
	state, err := store.Memo(ctx, key, func() (*stages, error) {
		part := *t
		part.key, part.book.Notes = key, nil
		state, err := part.start(ctx)
		if err == nil {
			err = part.trainPoints(ctx, state, images, words)
		}
		state.Notes, state.Losses = part.book.Notes, part.book.Losses
		return state, err
	})
	if err != nil {
		return nil, err
	}
	t.book.Keep(state.Notes...)
	t.book.Losses = state.Losses
	return state, nil
}

// trainPoints trains photos and then words, whose stages compile meanwhile.
func (t *training) trainPoints(ctx context.Context, state *stages, images, words Schedule) error {
	var wordStages []preparedStage
	for _, layer := range t.graph.Points {
		if layer.isWords() {
			stage, err := t.wordStage(ctx, layer, words)
			if err != nil {
				return err
			}
			defer stage.release()
			wordStages = append(wordStages, stage)
		}
	}
	for _, layer := range t.graph.Points {
		if !layer.isWords() {
			if err := t.imageStage(ctx, state, layer, images); err != nil {
				return err
			}
		}
	}
	for _, stage := range wordStages {
		if err := stage.run(state); err != nil {
			return err
		}
	}
	return nil
}

func (l PointLayer) isWords() bool { return len(l.Words) > 0 }

func (t *training) zWidth() int {
	if t.HasStart {
		return t.Start.Cols
	}
	return t.width()
}

func (t *training) start(ctx context.Context) (*stages, error) {
	n := len(t.graph.IDs)
	state := &stages{Z: fit.Normal(fit.Random(t.Seed, "regions"), n, t.zWidth(), startDeviation), Trained: make([]bool, n)}
	state.Variants = map[string]matrix.Dense{embedding.Untrained: state.Z}
	if t.HasStart {
		matches, err := t.startingRows(ctx)
		if err != nil {
			return state, err
		}
		for _, match := range matches.Entries() {
			state.Trained[match.Row] = true
			copy(state.Z.Row(int(match.Row)), t.Start.Row(int(match.Col)))
		}
	}
	return state, nil
}

func (s *stages) markTrained(anchors []int32) {
	for _, i := range anchors {
		s.Trained[i] = true
	}
}
