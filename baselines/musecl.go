package baselines

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/matrix"
)

// Satellite names the point layer of feature vectors that [MuseCL] takes as satellite images.
const Satellite = "satellite"

const searchLimit, searchMinutes = 20_000, 2 // of methods that search all pairs for similar units

// MuseCL is the method of Yong and Zhou. One image encoder learns to match street photos of the units
// that are most alike in flows, and another satellite images of those most alike in POI counts, each for
// 20 epochs. Attention blends a unit's two mean images, and 50 epochs of InfoNCE draw the blend to the
// mean skip-gram vector of its POI words. It needs images, and refuses more than 20,000 units.
func MuseCL(opts ...Option) embedding.Method {
	return method{name: "MuseCL", options: opts, reads: []string{"PhotoModel"}, train: (*run).museCL}
}

func (r *run) museCL(ctx context.Context) (vectors, error) {
	if err := r.refuseAbove(searchLimit, searchMinutes); err != nil {
		return vectors{}, err
	}
	g, err := r.points(ctx)
	if err != nil {
		return vectors{}, err
	}
	street, satellite, err := r.bothImages(ctx, g)
	if err != nil {
		return vectors{}, err
	}
	var flows, counts matrix.Sparse
	if layer, found := flowLayer(g); found {
		flows = bothWays(layer.Weights)
	} else {
		r.book.Note(ctx, "no flows link the %ss, so street photos are matched by proximity", r.level)
	}
	schedule := fit.Problem{Epochs: 20, Rate: fit.Constant(5e-4)}
	pois, hasPOIs := pointLayer(g, m3g.POIs)
	if hasPOIs {
		counts = categories(pois)
	} else {
		schedule = fit.Problem{Epochs: option.Or(r.Epochs, 20), Rate: fit.Constant(option.Or(r.Rate, 5e-4))}
		r.book.Note(ctx, "the %ss hold no POI words, so satellite images are matched by proximity, and the blend is not trained", r.level)
	}
	first, err := r.imageMeans(ctx, "street photos", street, schedule, r.width, street.byUnit(partners(ctx, g, street, flows)))
	if err != nil {
		return vectors{}, err
	}
	second, err := r.imageMeans(ctx, "satellite images", satellite, schedule, r.width, satellite.byUnit(partners(ctx, g, satellite, counts)))
	if err != nil {
		return vectors{}, err
	}
	if bare := slices.DeleteFunc(emptyRows(street.bags), func(i int) bool { return !isEmpty(satellite.bags, i) }); len(bare) > 0 {
		r.book.Note(ctx, "%d of %d %ss have no images, so their blend starts at zero", len(bare), len(r.ids), r.level)
	}
	return r.blend(ctx, first, second, pois)
}

func (r *run) bothImages(ctx context.Context, g *m3g.Multigraph) (street, satellite *images, err error) {
	if street, err = r.images(ctx, g, m3g.Photos); err != nil {
		return nil, nil, err
	}
	switch satellite, err = r.images(ctx, g, Satellite); {
	case err != nil:
	case street == nil && satellite == nil:
		err = fmt.Errorf("it learns from images, and the %ss of %s hold none; add photos or their features", r.level, r.city.Name)
	case street == nil:
		street = satellite
		r.book.Note(ctx, "the %ss hold no street photos, so both encoders read the satellite images", r.level)
	case satellite == nil:
		satellite = street
		r.book.Note(ctx, "the %ss hold no satellite images, so both encoders read the street photos", r.level)
	}
	return street, satellite, err
}

// bothWays sets each unit's outgoing flows beside its incoming ones.
func bothWays(flows matrix.Sparse) matrix.Sparse {
	entries := flows.Entries()
	for _, e := range entries {
		entries = append(entries, matrix.Entry{Row: e.Col, Col: int32(flows.Cols) + e.Row, Value: e.Value})
	}
	return matrix.NewSparse(flows.Rows, 2*flows.Cols, entries)
}

// categories returns a layer's counts of POI categories, or of all its words if it has none.
func categories(layer m3g.PointLayer) matrix.Sparse {
	counts := layer.Bags.Map(func(_, word int, count float32) float32 {
		if strings.HasPrefix(layer.Words[word], words.Category+":") {
			return count
		}
		return 0
	})
	if len(counts.Values) == 0 {
		return layer.Bags
	}
	return counts
}

// partners gives each unit that has images another that has some: the one with the most similar profile
// or, failing that, the nearest. A unit that has neither is its own partner.
func partners(ctx context.Context, g *m3g.Multigraph, in *images, profiles matrix.Sparse) func(unit int) int {
	units, partner := filledRows(in.bags), lists.Indices(in.bags.Rows)
	if g.Centres != nil {
		index := spatial.IndexPoints(g.Centres)
		for _, unit := range units {
			for _, n := range index.Nearest(g.Centres[unit], 1, func(other int) bool { return other != unit && !isEmpty(in.bags, other) }) {
				partner[unit] = n.Index
			}
		}
	}
	for unit, best := range mostSimilar(ctx, profiles, units, 1) {
		if len(best) > 0 {
			partner[unit] = best[0]
		}
	}
	return func(unit int) int { return partner[unit] }
}

// blend trains the attention, and with it each unit's two vectors, which start as its mean images.
func (r *run) blend(ctx context.Context, street, satellite vectors, pois m3g.PointLayer) (vectors, error) {
	const batch, temperature = 128, 0.5
	rng, n := r.random("blend"), len(r.ids)
	p := fit.Problem{
		Table: stacked(street.trained, satellite.trained), Rate: fit.Constant(option.Or(r.Rate, 1e-3)), Together: 32,
		Weights: map[string]matrix.Dense{"w": fit.Linear(rng, r.width, r.width), "b": matrix.NewDense(1, r.width), "u": fit.Linear(rng, r.width, 1)},
	}
	if len(pois.Words) > 0 {
		meanings, err := r.meanWords(ctx, pois.Bags)
		if err != nil {
			return vectors{}, err
		}
		worded := filledRows(pois.Bags)
		size := min(batch, len(worded))
		p.Epochs, p.Steps = option.Or(r.Epochs, 50), (len(worded)+size-1)/size
		p.Draw = func(rng *rand.Rand, _, _ int) fit.Batch {
			units := lists.Take(worded, rng.Perm(len(worded))[:size])
			return fit.Batch{Rows: [][]int32{shifted(units, 0), shifted(units, n)}, Inputs: []*tensors.Tensor{fit.Tensor(meanings.Take(units))}}
		}
		p.Loss = func(s *fit.Scope) *Node {
			return contrastive.InfoNCE(blended(s.Weights, s.Rows[0], s.Rows[1]), s.Inputs[0], temperature)
		}
	}
	result, err := r.book.Train(ctx, "blend", r.key, p)
	if err != nil {
		return vectors{}, err
	}
	out, err := r.apply(ctx, p, result, [][]*tensors.Tensor{
		{fit.Tensor(result.Table.Span(0, n)), fit.Tensor(result.Table.Span(n, 2*n))}, {fit.Tensor(street.untrained), fit.Tensor(satellite.untrained)},
	}, func(s *fit.Scope) *Node { return blended(s.Weights, s.Inputs[0], s.Inputs[1]) })
	if err != nil {
		return vectors{}, err
	}
	return vectors{out.trained.Span(0, n), out.untrained.Span(n, 2*n)}, nil
}

// blended weighs a and b by the softmax of u·tanh(W x + b), which for two is a sigmoid.
func blended(weights map[string]*Node, a, b *Node) *Node {
	score := func(x *Node) *Node { return MatMul(Tanh(Add(MatMul(x, weights["w"]), weights["b"])), weights["u"]) }
	return Add(b, Mul(Sub(a, b), Logistic(Sub(score(a), score(b)))))
}

// meanWords returns each unit's mean word vector, centred. Skip-gram learns them from words that share a bag.
func (r *run) meanWords(ctx context.Context, bags matrix.Sparse) (matrix.Dense, error) {
	const sentence = 16
	draws := newRowDraws(bags)
	units := filledRows(bags)
	table, err := r.skipGram(ctx, "words", skipGram{
		pattern: window(sentence, sentence), shared: sentence, negatives: defaults.Negatives, noise: bags.Transposed().RowSums(),
		epochs: 5, groups: max(len(units), 256), rate: skipGramRate,
		draw: func(rng *rand.Rand, _ int, anchors, contexts []int32) {
			unit := int32(units[rng.IntN(len(units))])
			for k := range anchors {
				anchors[k] = draws.from(rng, unit)
			}
			copy(contexts, anchors)
		},
	}, r.width)
	if err != nil {
		return matrix.Dense{}, err
	}
	return linalg.Balanced(bags.Shares().Times(table.trained), 1), nil
}
