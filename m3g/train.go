package m3g

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/describe"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/logbook"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

// TrainM3G learns one vector per region. The result is stored, so the same call on the same data
// returns at once, in this process or a later one.
func TrainM3G(ctx context.Context, graph *Multigraph, opts ...Option) (*embedding.Embedding, error) {
	t, err := newTraining(ctx, graph, opts)
	if err != nil {
		return nil, err
	}
	if t.loss != nil && t.LossVersion == "" {
		return t.train(ctx)
	}
	t.key = store.NewKey("m3g", t.inputs, t.choices, t.models, t.backend.Name)
	return store.Memo(ctx, t.key, func() (*embedding.Embedding, error) { return t.train(ctx) })
}

// training is one call of TrainM3G.
type training struct {
	settings
	graph   *Multigraph // only the layers in use
	backend backend.Choice
	inputs  string    // a digest of the data
	models  []string  // digests of the pretrained models
	key     store.Key // empty when the run is not stored
	book    logbook.Book
}

func newTraining(ctx context.Context, graph *Multigraph, opts []Option) (*training, error) {
	if graph == nil || len(graph.IDs) == 0 {
		return nil, errors.New("the multigraph is empty; make one with m3g.BuildMultigraph")
	}
	s, err := settle(opts)
	if err != nil {
		return nil, err
	}
	t := &training{settings: s, backend: backend.Choose(backend.Products), models: []string{s.PhotoModel.Digest()}}
	if s.Paper {
		t.backend = backend.Choose(backend.Steps)
	}
	if s.GloVe != "" {
		t.models = append(t.models, s.GloVe.Digest())
	} else if s.WordModel != nil {
		t.models = append(t.models, s.WordModel.Digest())
	}
	if t.graph, err = graph.selected(s); err != nil {
		return nil, err
	}
	t.inputs, err = t.digestInputs(ctx, t.graph)
	t.book = logbook.New("M3G", t.backend, embedding.Provenance{
		Method: "m3g", Recipe: logbook.Recipe(t.Paper), City: t.graph.City, Synthetic: t.graph.Synthetic, Inputs: t.inputs,
		Options: describe.Changes(t.choices, defaults().choices, "Paper", "Seed", "OnlyEdges"), Seed: t.Seed,
	})
	t.book.Options["layers"] = strings.Join(t.graph.layerNames(), ",")
	return t, err
}

// digestInputs hashes photos by their content, not by where they are kept or were listed.
func (t *training) digestInputs(ctx context.Context, g *Multigraph) (string, error) {
	content := *g
	content.Points = slices.Clone(g.Points)
	var others []any
	for i, layer := range content.Points {
		digests, err := encoders.PhotoDigests(ctx, layer.Photos)
		if err != nil {
			return "", err
		}
		others, content.Points[i].Photos = append(others, digests), nil
	}
	if t.HasStart {
		others = append(others, t.Start.IDs, t.Start.Dense)
	}
	return store.Digest(content, others), nil
}

func (t *training) train(ctx context.Context) (*embedding.Embedding, error) {
	for _, note := range t.graph.Notes {
		t.note(ctx, "%s", note)
	}
	if t.Paper {
		return t.book.Sign(ctx, t.paperRecipe)
	}
	return t.book.Sign(ctx, t.defaultRecipe)
}

func (t *training) embedding(vectors matrix.Dense) *embedding.Embedding {
	return &embedding.Embedding{IDs: slices.Clone(t.graph.IDs), Level: t.graph.level(), Dense: vectors, Variants: map[string]*embedding.Embedding{}}
}

func (t *training) note(ctx context.Context, format string, args ...any) {
	t.book.Note(ctx, format, args...)
}

func (t *training) run(ctx context.Context, stage string, problem fit.Problem) (fit.Result, error) {
	return t.book.Train(ctx, stage, t.key, problem)
}

// startingRows returns a regions × starting vectors matrix, with a 1 where their ids match.
func (t *training) startingRows(ctx context.Context) (matrix.Sparse, error) {
	var matches []matrix.Entry
	for k, id := range t.Start.IDs {
		if i, found := slices.BinarySearch(t.graph.IDs, id); found {
			matches = append(matches, matrix.Entry{Row: int32(i), Col: int32(k), Value: 1})
		}
	}
	regions := len(t.graph.IDs)
	if len(matches) == 0 {
		return matrix.Sparse{}, fmt.Errorf("no id of the starting vectors, such as %q, is a region of %s, such as %q", t.Start.IDs[0], t.graph.City, t.graph.IDs[0])
	}
	if len(matches) < regions {
		t.note(ctx, "only %d of the %d %ss have a starting vector", len(matches), regions, t.graph.level())
	}
	if len(matches) < t.Start.Rows {
		t.note(ctx, "only %d of the %d starting vectors match a %s", len(matches), t.Start.Rows, t.graph.level())
	}
	return matrix.NewSparse(regions, t.Start.Rows, matches), nil
}

// Method wraps BuildMultigraph and TrainM3G for comparisons and ablations, which supply the seed.
func Method(opts ...Option) embedding.Method { return method(opts) }

type method []Option

// Name is the paper's name for the variant.
func (m method) Name() string {
	s, _ := settle(m) // Embed reports a wrong option
	name := "M3G"
	if len(s.Edges) > 0 {
		name += " " + strings.ToUpper(strings.Join(s.Edges, "+"))
	} else if s.OnlyEdges {
		name += " without edges"
	}
	if len(s.Without) > 0 {
		name += " without " + strings.Join(s.Without, ", ")
	}
	if s.Paper {
		name += " (paper recipe)"
	}
	return name
}

func (m method) Embed(ctx context.Context, city *datasets.City, seed uint64) (*embedding.Embedding, error) {
	graph, err := BuildMultigraph(city)
	if err != nil {
		return nil, err
	}
	return TrainM3G(ctx, graph, append(slices.Clone(m), Seed(seed))...)
}
