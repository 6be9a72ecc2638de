package m3g

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/matrix"
)

const fineTuningRate = 5e-4

// encodePhotos returns the layer with only its usable photos, and their features.
func (t *training) encodePhotos(ctx context.Context, layer PointLayer) (PointLayer, matrix.Dense, error) {
	encoded, err := encoders.EncodePhotos(ctx, layer.Photos, encoders.Using(t.PhotoModel))
	if err != nil {
		return layer, matrix.Dense{}, err
	}
	t.book.Keep(encoded.Notes...) // EncodePhotos has told the user
	owners, usable := layer.Bags.Transposed().Columns, PointLayer{Name: layer.Name}
	var entries []matrix.Entry
	for k, i := range encoded.Used {
		usable.Photos = append(usable.Photos, layer.Photos[i])
		entries = append(entries, matrix.Entry{Row: owners[i], Col: int32(k), Value: 1})
	}
	usable.Bags = matrix.NewSparse(layer.Bags.Rows, len(entries), entries)
	return usable, encoded.Features, nil
}

// imageStage is stage 1 (Eq. 1): triplet(z_a, f(c), f(n)), where f is a backbone and a linear head.
// A region's z starts as the mean f of its photos.
func (t *training) imageStage(ctx context.Context, state *stages, layer PointLayer, schedule Schedule) error {
	layer, features, err := t.encodePhotos(ctx, layer)
	if err != nil {
		return err
	}
	sampler := contrastive.BagSampler(layer.Bags, nil)
	if len(sampler.Anchors()) == 0 {
		t.note(ctx, "layer %s was left out: it needs usable items in at least two regions", layer.Name)
		return nil
	}
	if features.Cols%2 == 1 { // for the reason given at linalg.multiplyEven; no network has an odd width
		features = matrix.Beside(features, matrix.NewDense(features.Rows, 1))
	}
	f := newPhotoHead(features)
	head := fit.Normal(fit.Random(t.Seed, layer.stageName()), features.Cols, state.Z.Cols, startDeviation)
	means, z := layer.Bags.Shares().Times(f.encode(features, head)), state.Z.Clone()
	for _, i := range sampler.Anchors() {
		if !state.Trained[i] {
			copy(z.Row(int(i)), means.Row(int(i)))
			copy(state.Variants[embedding.Untrained].Row(int(i)), means.Row(int(i)))
		}
	}

	raw := !slices.ContainsFunc(layer.Photos, func(p datasets.Photo) bool { return p.Features != nil })
	if raw && (t.FineTune == nil && t.backend.GPU() || t.FineTune != nil && *t.FineTune) {
		if f.backbone, err = encoders.LoadPhotoBackbone(ctx, encoders.Using(t.PhotoModel)); err != nil {
			return err
		}
		schedule.Rate = cmp.Or(t.ImageStage.Rate, fineTuningRate)
		t.book.Keep("stage 1 fine-tuned the photo network")
	} else if raw {
		t.book.Keep("stage 1 trained a linear head on a frozen photo network")
	}
	problem := f.problem(schedule, sampler, layer.Photos, features)
	problem.Table, problem.Weights["head"] = z, head
	result, err := t.run(ctx, layer.stageName(), problem)
	if err != nil {
		return err
	}
	state.Z, state.Variants[AfterImages] = result.Table, result.Table
	state.markTrained(sampler.Anchors())
	if layer.Name != Photos {
		return nil
	}
	if head = result.Weights["head"]; f.backbone != nil {
		delete(result.Weights, "head")
		tuned, err := encoders.EncodePhotos(ctx, layer.Photos, encoders.Using(t.PhotoModel), encoders.Tuned(result.Weights))
		if err != nil {
			return err
		}
		features = tuned.Features
	}
	state.Encoded, state.Owners = f.encode(features, head), layer.Bags.Transposed().Columns
	return nil
}

// photoHead centres features and scales them to a mean length of 1, so that one rate and one
// starting size suit any backbone and any user's units.
type photoHead struct {
	means    []float32
	scale    float64
	backbone *encoders.PhotoBackbone // nil unless it is fine-tuned
}

func newPhotoHead(features matrix.Dense) photoHead {
	centred := features.Clone()
	means := linalg.Centre(centred)
	return photoHead{means: means, scale: 1 / math.Sqrt(linalg.SumSquares(centred.Values)/float64(centred.Rows)+1e-20)}
}

func (f photoHead) encode(features, head matrix.Dense) matrix.Dense {
	features = features.Clone()
	for i, v := range features.Values {
		features.Values[i] = (v - f.means[i%features.Cols]) * float32(f.scale)
	}
	return linalg.Product(linalg.AB, features, head)
}

func (f photoHead) problem(schedule Schedule, sampler *contrastive.Sampler, photos []datasets.Photo, features matrix.Dense) fit.Problem {
	problem, size := schedule.problem(len(photos)), schedule.Batch
	problem.Weights = map[string]matrix.Dense{}
	if f.backbone != nil {
		maps.Copy(problem.Weights, f.backbone.Weights)
		problem.Together = 1
		problem.Draw = func(rng *rand.Rand, _, _ int) fit.Batch {
			batch, err := f.pixels(rng, sampler, photos, size)
			if err != nil {
				panic(err) // the photo was readable a moment ago; fit.Run reports the cause
			}
			return batch
		}
	} else {
		problem.Fixed = map[string]*tensors.Tensor{"features": fit.Tensor(features)}
		problem.Triplets = &fit.Triplets{Sampler: sampler, Size: size, AsInputs: true}
	}
	problem.Loss = func(s *fit.Scope) *Node {
		var x *Node
		if f.backbone != nil {
			x = f.backbone.Forward(s.Weights, s.Inputs, 0)
		} else {
			x = Gather(s.Fixed["features"], Concatenate(s.Inputs, 0))
		}
		x = MatMul(MulScalar(Sub(x, Const(s.Graph, [][]float32{f.means})), f.scale), s.Weights["head"])
		return contrastive.Triplet(s.Rows[0], Slice(x, AxisRange(0, size)), Slice(x, AxisRange(size)), schedule.Margin)
	}
	return problem
}

// pixels draws triplets, and reads their contexts' and negatives' photos, half of them flipped.
func (f photoHead) pixels(rng *rand.Rand, sampler *contrastive.Sampler, photos []datasets.Photo, size int) (fit.Batch, error) {
	drawn, err := sampler.Draw(rng.Uint64(), size)
	if err != nil {
		return fit.Batch{}, err
	}
	batch, views := make([]datasets.Photo, 2*size), make([]encoders.View, 2*size)
	for k, i := range slices.Concat(drawn.Contexts, drawn.Negatives) {
		batch[k], views[k].Flip = photos[i], rng.IntN(2) == 0
	}
	pixels, err := f.backbone.Batch(batch, views)
	return fit.Batch{Rows: [][]int32{drawn.Anchors}, Inputs: pixels}, err
}

// ImageSpace is where stage 1 of the paper recipe puts regions and their photos.
type ImageSpace struct {
	Regions *embedding.Embedding
	Photos  matrix.Dense // one row per usable photo
	Owners  []string     // the region of each
}

// EmbedPhotos returns the ImageSpace of the paper recipe, which the paper's Figure 5 draws.
func EmbedPhotos(ctx context.Context, graph *Multigraph, opts ...Option) (*ImageSpace, error) {
	t, err := newTraining(ctx, graph, append([]Option{Paper()}, opts...))
	if err != nil {
		return nil, err
	}
	state, err := t.pointStages(ctx)
	if err != nil {
		return nil, err
	}
	if state.Encoded.Rows == 0 {
		return nil, errors.New("no photos were trained on: the city needs some in at least two regions")
	}
	space := &ImageSpace{Regions: t.embedding(state.Variants[AfterImages]), Photos: state.Encoded}
	space.Regions.Provenance = embedding.Provenance{Method: "m3g", Recipe: "paper", City: graph.City, Synthetic: graph.Synthetic, Seed: t.Seed}
	for _, region := range state.Owners {
		space.Owners = append(space.Owners, graph.IDs[region])
	}
	return space, nil
}
