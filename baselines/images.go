package baselines

import (
	"context"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/matrix"
)

const imageBatch, imageMargin = 72, 5

// images are the usable items of a layer of photos or feature vectors.
type images struct {
	features matrix.Dense  // centred, and of about unit length, so that one rate suits any units
	bags     matrix.Sparse // units × images
	places   []orb.Point   // nil without geometry
}

// images reads a layer through a frozen network. It returns nil if the layer has nothing to give.
func (r *run) images(ctx context.Context, g *m3g.Multigraph, name string) (*images, error) {
	layer, _ := pointLayer(g, name)
	if len(layer.Photos) == 0 {
		return nil, nil
	}
	chosen := r.oneKind(ctx, name, layer.Photos)
	encoded, err := encoders.EncodePhotos(ctx, lists.Take(layer.Photos, chosen), encoders.Using(r.PhotoModel))
	if err != nil {
		return nil, err
	}
	r.book.Keep(encoded.Notes...) // EncodePhotos has told the user
	var entries []matrix.Entry
	var places []orb.Point
	holders := layer.Bags.Transposed()
	for k, photo := range lists.Take(chosen, encoded.Used) {
		units, _ := holders.Row(photo)
		for _, unit := range units {
			entries = append(entries, matrix.Entry{Row: unit, Col: int32(k), Value: 1})
		}
		if p := layer.Photos[photo]; g.Centres != nil && p.Point == (orb.Point{}) && len(units) > 0 {
			places = append(places, g.Centres[units[0]]) // it is known only by its region
		} else if g.Centres != nil {
			places = append(places, p.Point)
		}
	}
	if len(entries) == 0 || len(encoded.Used) < 2 {
		return nil, nil
	}
	if layer.Photos[chosen[encoded.Used[0]]].Features == nil {
		r.book.Note(ctx, "the image encoder is a linear head on a frozen network")
	} else {
		r.book.Note(ctx, "the image encoder of layer %s is a linear head on precomputed features", name)
	}
	return &images{linalg.Balanced(encoded.Features, 1), matrix.NewSparse(len(r.ids), len(encoded.Used), entries), places}, nil
}

// oneKind lists the photos of a layer that one encoder can read. Images and precomputed features are
// not in one space, so in a city that has both, those are the images.
func (r *run) oneKind(ctx context.Context, name string, photos []datasets.Photo) []int {
	isRaw := func(photo datasets.Photo) bool { return len(photo.Features) == 0 }
	if name != m3g.Photos || !slices.ContainsFunc(photos, isRaw) {
		return lists.Indices(len(photos))
	}
	if others := slices.DeleteFunc(slices.Clone(r.city.Photos), isRaw); len(others) > 0 {
		r.book.Note(ctx, "its encoder reads images, so the %d photos with precomputed features are left out", len(others))
	}
	return slices.DeleteFunc(lists.Indices(len(photos)), func(k int) bool { return !isRaw(photos[k]) })
}

// imageMeans trains a linear head on triplets of an anchor and a positive that pair draws and any
// image as the negative, and returns each unit's mean encoded image.
func (r *run) imageMeans(ctx context.Context, stage string, in *images, p fit.Problem, width int, pair func(*rand.Rand) (anchor, positive int32)) (vectors, error) {
	count := in.features.Rows
	p.Steps, p.Together = (count+imageBatch-1)/imageBatch, 32
	p.Weights = map[string]matrix.Dense{"head": fit.Normal(r.random(stage), in.features.Cols, width, 0.1)}
	p.Fixed = map[string]*tensors.Tensor{"features": fit.Tensor(in.features)}
	p.Draw = func(rng *rand.Rand, _, _ int) fit.Batch {
		drawn := make([]int32, 3*imageBatch)
		for k := range imageBatch {
			drawn[k], drawn[imageBatch+k] = pair(rng)
			drawn[2*imageBatch+k] = rng.Int32N(int32(count))
		}
		return fit.Batch{Inputs: []*tensors.Tensor{fit.Indices(drawn)}}
	}
	p.Loss = func(s *fit.Scope) *Node {
		x := Split(MatMul(Gather(s.Fixed["features"], s.Inputs[0]), s.Weights["head"]), 0, 3)
		return contrastive.Triplet(x[0], x[1], x[2], imageMargin)
	}
	result, err := r.book.Train(ctx, stage, r.key, p)
	if err != nil {
		return vectors{}, err
	}
	means := in.bags.Shares().Times(in.features) // the head is linear, so it can follow the mean
	return vectors{linalg.Product(linalg.AB, means, result.Weights["head"]), linalg.Product(linalg.AB, means, p.Weights["head"])}, nil
}

// byUnit returns a draw of an image from any unit that has some, and of one from that unit's partner.
func (in *images) byUnit(partner func(unit int) int) func(*rand.Rand) (anchor, positive int32) {
	units, bags := filledRows(in.bags), newRowDraws(in.bags)
	return func(rng *rand.Rand) (anchor, positive int32) {
		unit := units[rng.IntN(len(units))]
		return bags.from(rng, int32(unit)), bags.from(rng, int32(partner(unit)))
	}
}
