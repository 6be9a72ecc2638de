package encoders

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
)

func device() compute.Backend { return must(backend.Choose(backend.Products).Open()) }

func onGo() bool { return backend.Choose(backend.Products).Name == backend.Go }

func apply(b compute.Backend, weights map[string]matrix.Dense, f func(s *fit.Scope) *Node, inputs ...*tensors.Tensor) matrix.Dense {
	model := fit.NewModel(b, weights, nil, func(s *fit.Scope) []*Node { return []*Node{f(s)} })
	defer model.Close()
	return must(model.Apply(inputs...))[0]
}

func wantAllChanged(t *testing.T, b *Backbone, tuned map[string]matrix.Dense) {
	t.Helper()
	for name, weight := range b.Weights {
		// A key's bias shifts all of a query's scores alike, so its true gradient is zero.
		if slices.Equal(weight.Values, tuned[name].Values) && !strings.HasSuffix(name, "key.bias") {
			t.Errorf("%s did not change", name)
		}
	}
}

func TestForwardGivesTheFrozenFeaturesAndDropoutVariesThem(t *testing.T) {
	texts := []string{"a quiet street with old trees", "", "bakery", "bakery"}
	b := must(LoadTextBackbone(t.Context(), texts))
	testkit.EachBackend(t, func(t *testing.T, device compute.Backend) {
		forward := func(dropout float64, seed uint64) matrix.Dense {
			return apply(device, b.Weights, func(s *fit.Scope) *Node { return b.Forward(s.Weights, s.Inputs, dropout) }, b.Batch(texts, fit.Random(seed, ""))...)
		}
		frozen := rows(must(EncodeTexts(t.Context(), texts)))
		wantClose(t, forward(0, 1), frozen, 0.99999)
		wantClose(t, forward(1e-9, 1), frozen, 0.99999) // the unfused attention, with nothing dropped
		dropped := forward(0.1, 1)
		if c := cosine(dropped.Row(2), dropped.Row(3)); c > 0.999 || c < 0.7 {
			t.Errorf("two dropout masks give a cosine of %.4f", c)
		}
		if onGo() && (!slices.Equal(dropped.Values, forward(0.1, 1).Values) || slices.Equal(dropped.Values, forward(0.1, 2).Values)) {
			t.Error("the masks do not follow the seed")
		}
	})
}

// separation is the mean cosine within a rating less that between ratings.
func separation(features matrix.Dense, ratings []float32) float64 {
	var sum, count [2]float64
	for i := range features.Rows {
		for j := range i {
			kind := 0
			if ratings[i] != ratings[j] {
				kind = 1
			}
			sum[kind] += cosine(features.Row(i), features.Row(j))
			count[kind]++
		}
	}
	return sum[0]/count[0] - sum[1]/count[1]
}

func TestFineTuningSeparatesTheRatingsOfUnseenRestaurants(t *testing.T) {
	var texts [2][]string // for training, and held out
	var ratings [2][]float32
	restaurants := map[string]int{}
	for _, row := range nycRows(t, "reviews.csv") {
		if _, seen := restaurants[row[0]+row[1]]; !seen {
			restaurants[row[0]+row[1]] = len(restaurants) % 5 / 4
		}
		side := restaurants[row[0]+row[1]]
		texts[side], ratings[side] = append(texts[side], row[4]), append(ratings[side], float32(number(row[3])))
	}
	loss := func(x, labels *Node) *Node { return contrastive.SupCon(x, labels, 0.1) }
	b := must(LoadTextBackbone(t.Context(), texts[0], MaxTokens(40)))
	tuned := must(fit.Run(t.Context(), device(), fit.Problem{
		Epochs: 1, Steps: 30, Rate: fit.Constant(1e-4), Weights: b.Weights,
		Draw: func(rng *rand.Rand, _, _ int) fit.Batch {
			batch, labels := make([]string, 24), make([]float32, 24)
			for j, i := range rng.Perm(len(texts[0]))[:24] {
				batch[j], labels[j] = texts[0][i], ratings[0][i]
			}
			return fit.Batch{Inputs: append(b.Batch(batch, rng), tensors.FromValue(labels))}
		},
		Loss: func(s *fit.Scope) *Node { return loss(b.Forward(s.Weights, s.Inputs, 0.1), s.Inputs[3]) },
	})).Weights
	wantAllChanged(t, &b.Backbone, tuned)

	var losses, separations [2]float64
	for i, weights := range []map[string]matrix.Dense{nil, tuned} {
		features := must(EncodeTexts(t.Context(), texts[1], Using(b.Model), MaxTokens(40), Tuned(weights)))
		heldOut := apply(device(), nil, func(s *fit.Scope) *Node { return loss(s.Inputs[0], s.Inputs[1]) }, fit.Tensor(features), tensors.FromValue(ratings[1]))
		losses[i], separations[i] = float64(heldOut.Values[0]), separation(features, ratings[1])
	}
	t.Logf("on %d held-out reviews, the loss went %.3f and the separation %.4f", len(texts[1]), losses, separations)
	if losses[1] >= losses[0] || separations[1] <= separations[0] {
		t.Error("fine-tuning did not help")
	}
}

func TestFineTuningLowersTheLossOfUnseenPhotos(t *testing.T) {
	photos := nycPhotos(t)
	training, heldOut := photos[:1000], spread(photos[1100:], 96)
	loss := func(a, b *Node) *Node { return contrastive.InfoNCE(a, b, 0.1) }
	const size, side = 12, 64
	b := must(LoadPhotoBackbone(t.Context(), Pixels(side)))
	tuned := must(fit.Run(t.Context(), device(), fit.Problem{
		Epochs: 1, Steps: 12, Rate: fit.Constant(3e-5), Weights: b.Weights,
		Draw: func(rng *rand.Rand, _, _ int) fit.Batch {
			batch, views := make([]datasets.Photo, 2*size), make([]View, 2*size)
			for j, i := range rng.Perm(len(training))[:size] {
				batch[j], batch[size+j], views[j] = training[i], training[i], View{rng.IntN(2) == 0, 40*rng.Float64() - 20}
			}
			return fit.Batch{Inputs: must(b.Batch(batch, views))}
		},
		Loss: func(s *fit.Scope) *Node {
			x := b.Forward(s.Weights, s.Inputs, 0)
			return loss(Slice(x, AxisRange(0, size)), Slice(x, AxisRange(size)))
		},
	})).Weights
	wantAllChanged(t, &b.Backbone, tuned)

	var losses [2]float32
	for i, weights := range []map[string]matrix.Dense{nil, tuned} {
		encode := func(view View) *tensors.Tensor {
			return fit.Tensor(must(EncodePhotos(t.Context(), heldOut, Pixels(side), Viewed(view), Tuned(weights))).Features)
		}
		losses[i] = apply(device(), nil, func(s *fit.Scope) *Node { return loss(s.Inputs[0], s.Inputs[1]) }, encode(View{true, 15}), encode(View{})).Values[0]
	}
	t.Logf("on %d held-out photos, the loss went %.3f", len(heldOut), losses)
	if losses[1] >= losses[0] {
		t.Error("fine-tuning did not help")
	}
}

// A small step against the gradient must lower the loss by the squared length of the gradient times the rate.
func TestGradientsPredictTheLoss(t *testing.T) {
	texts, photos := []string{"a quiet street with old trees", "bakery"}, []datasets.Photo{{Image: picture(1)}, {Image: picture(2)}}
	text := must(LoadTextBackbone(t.Context(), texts))
	resNet, inception := must(LoadPhotoBackbone(t.Context(), Pixels(48))), must(LoadPhotoBackbone(t.Context(), Using(InceptionV3), Pixels(75)))
	for b, model := range map[*PhotoBackbone]Model{resNet: ResNet18, inception: InceptionV3} {
		forward := apply(device(), b.Weights, func(s *fit.Scope) *Node { return b.Forward(s.Weights, s.Inputs, 0) }, must(b.Batch(photos, nil))...)
		wantClose(t, forward, rows(must(EncodePhotos(t.Context(), photos, Using(model), Pixels(b.recipe.Side))).Features), 0.99999)
	}
	testkit.EachBackend(t, func(t *testing.T, device compute.Backend) {
		for b, batch := range map[*Backbone]func() []*tensors.Tensor{
			&text.Backbone:      func() []*tensors.Tensor { return text.Batch(texts, nil) },
			&resNet.Backbone:    func() []*tensors.Tensor { return must(resNet.Batch(photos, nil)) },
			&inception.Backbone: func() []*tensors.Tensor { return must(inception.Batch(photos, nil)) },
		} {
			if b != &inception.Backbone || onGo() { // XLA is slow to compile it
				gradientCheck(t, device, b, batch)
			}
		}
	})
}

func gradientCheck(t *testing.T, device compute.Backend, b *Backbone, batch func() []*tensors.Tensor) {
	names := slices.Sorted(maps.Keys(b.Weights))
	loss := func(weights map[string]*Node, batch []*Node) *Node {
		x := b.Forward(weights, batch, 0)
		return ReduceAllSum(contrastive.Cosines(Slice(x, AxisRange(0, 1)), Slice(x, AxisRange(1))))
	}
	model := fit.NewModel(device, nil, nil, func(s *fit.Scope) []*Node {
		weights := map[string]*Node{}
		for i, name := range names {
			weights[name] = s.Inputs[i]
		}
		value := loss(weights, s.Inputs[len(names):])
		return append(autodiff.Gradient(value, s.Inputs[:len(names)]...), value)
	})
	defer model.Close()
	at := func(gradients []matrix.Dense, rate float32) []matrix.Dense {
		var inputs []*tensors.Tensor
		for i, name := range names {
			weight := b.Weights[name]
			weight.Values = slices.Clone(weight.Values)
			for j := 0; gradients != nil && j < len(weight.Values); j++ {
				weight.Values[j] -= rate * gradients[i].Values[j]
			}
			inputs = append(inputs, fit.Tensor(weight))
		}
		return must(model.Apply(append(inputs, batch()...)...))
	}
	before, squares := at(nil, 0), 0.0
	for _, gradient := range before[:len(names)] {
		squares += dot(gradient.Values, gradient.Values)
	}
	const fall = 1e-3
	got := before[len(names)].Values[0] - at(before, float32(fall/squares))[len(names)].Values[0]
	t.Logf("%s: the loss fell by %.6f", b.Model, got)
	if !(got > 0.9*fall && got < 1.1*fall) {
		t.Errorf("%s: the gradient predicts a fall of %g", b.Model, fall)
	}
}
