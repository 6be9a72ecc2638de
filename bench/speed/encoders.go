package main

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/lists"
)

func encoderRaces() []race {
	return []race{
		{"Encoding 1,360 reviews, Go call / transformers", func() float64 {
			texts := nycReviews()
			must(0, encoders.Fetch(ctx, encoders.MiniLM))
			return seconds(func() {
				must(encoders.EncodeTexts(ctx, texts, encoders.Using(encoders.MiniLM), encoders.MaxTokens(256)))
			})
		}, func() float64 {
			return transformers(map[string]any{"model": encoders.MiniLM, "texts": nycReviews(), "max_tokens": 256})
		}},
		{"Encoding 320 street photos, Go call / transformers", func() float64 {
			photos := nycPhotos(320)
			must(0, encoders.Fetch(ctx, encoders.ResNet18))
			return seconds(func() { must(encoders.EncodePhotos(ctx, photos, encoders.Using(encoders.ResNet18))) })
		}, func() float64 {
			return transformers(map[string]any{"model": encoders.ResNet18, "photos": paths(nycPhotos(320))})
		}},
	}
}

// fineTuningRaces train every weight of a network on one batch, which each step prepares afresh.
func fineTuningRaces() []race {
	const batch, maxTokens = 32, 64
	device, steps := backend.Choose(backend.Products), 10
	if device.GPU() {
		steps = 300
	}
	ours := func(b *encoders.Backbone, dropout float64, draw func(*rand.Rand) []*tensors.Tensor) float64 {
		return seconds(func() {
			must(fit.Run(ctx, must(device.Open()), fit.Problem{
				Epochs: 1, Steps: steps, Rate: fit.Constant(1e-5), Weights: b.Weights,
				Draw: func(rng *rand.Rand, _, _ int) fit.Batch { return fit.Batch{Inputs: draw(rng)} },
				Loss: func(s *fit.Scope) *graph.Node {
					halves := graph.Split(b.Forward(s.Weights, s.Inputs, dropout), 0, 2)
					return contrastive.InfoNCE(halves[0], halves[1], 0.1)
				},
			}))
		})
	}
	peer := func(job map[string]any) float64 {
		cmd := python("finetune_torch")
		job["steps"] = steps
		cmd.Stdin = bytes.NewReader(must(json.Marshal(job)))
		return reported(cmd)
	}
	return []race{
		{"Fine-tuning MiniLM, 32 reviews a step / PyTorch", func() float64 {
			texts := nycReviews()[:batch]
			b := must(encoders.LoadTextBackbone(ctx, texts, encoders.Using(encoders.MiniLM), encoders.MaxTokens(maxTokens)))
			return ours(&b.Backbone, 0.1, func(rng *rand.Rand) []*tensors.Tensor { return b.Batch(texts, rng) })
		}, func() float64 {
			return peer(map[string]any{"model": encoders.MiniLM, "texts": nycReviews()[:batch], "max_tokens": maxTokens})
		}},
		{"Fine-tuning ResNet-18, 32 photos a step / PyTorch", func() float64 {
			photos, b := nycPhotos(batch), must(encoders.LoadPhotoBackbone(ctx, encoders.Using(encoders.ResNet18)))
			return ours(&b.Backbone, 0, func(*rand.Rand) []*tensors.Tensor { return must(b.Batch(photos, nil)) })
		}, func() float64 {
			return peer(map[string]any{"model": encoders.ResNet18, "photos": paths(nycPhotos(batch))})
		}},
	}
}

func nycReviews() (texts []string) {
	for _, poi := range must(datasets.Load(ctx, realCity("nyc"))).POIs {
		for _, review := range poi.Reviews {
			texts = append(texts, review.Text)
		}
	}
	return texts
}

func nycPhotos(count int) []datasets.Photo {
	return must(datasets.Load(ctx, realCity("nyc"))).Photos[:count]
}

func paths(photos []datasets.Photo) []string {
	return lists.Map(photos, func(photo datasets.Photo) string { return photo.Path })
}
