package curegraph

import (
	"context"
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/contrastive"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/matrix"
)

// The default recipe's training.
const (
	defaultEpochs, defaultSteps, defaultBatch = 20, 10, 256
	defaultRate, defaultDropout               = 3e-3, 0.3
	defaultTemperature                        = 0.2
	hiddenWidth, codeWidth                    = 128, 8
)

// A code becomes likenessWidth features, by its distances to those of so many landmark circles.
const landmarks, likenessWidth = 256, 64

func code(s *fit.Scope, name string, features *Node) *Node {
	const gain = 4 // features have rows of about unit length, which leaves a fresh layer's outputs faint
	return layer(s, name+" 2", relu(layer(s, name+" 1", MulScalar(features, gain))))
}

func startingCodeWeights(rng *rand.Rand, nodes []node) model {
	start := model{}
	for _, n := range nodes {
		start.addLayer(rng, n.name+" 1", n.features.Cols, hiddenWidth)
		start.addLayer(rng, n.name+" 2", hiddenWidth, codeWidth)
	}
	return start
}

// codeProblem asks each modality of a circle to pick, from a batch, each other modality of a circle
// one step away on the graph. A lone modality picks its own.
func (r *run) codeProblem(nodes []node, start model, fixed map[string]*tensors.Tensor) fit.Problem {
	walk := r.circles.walk()
	draw := func(rng *rand.Rand, _, _ int) fit.Batch {
		anchors := sample(rng, walk.Rows, defaultBatch)
		contexts := make([]int, len(anchors))
		for k, anchor := range anchors {
			linked, odds := walk.Row(anchor)
			contexts[k] = int(linked[contrastive.NewWeighted(odds).Draw(rng)])
		}
		return fit.Batch{Inputs: []*tensors.Tensor{indices(append(anchors, contexts...), 2*len(anchors))}}
	}
	loss := func(s *fit.Scope) *Node {
		var codes [][]*Node
		for _, n := range nodes {
			codes = append(codes, Split(code(s, n.name, s.Dropout(Gather(s.Fixed[n.name], s.Inputs[0]), defaultDropout)), 0, 2))
		}
		var losses []*Node
		for a := range nodes {
			for b := range nodes {
				if a != b || len(nodes) == 1 {
					losses = append(losses, contrastive.InfoNCE(codes[a][0], codes[b][1], defaultTemperature))
				}
			}
		}
		return ReduceAllMean(Stack(losses, 0))
	}
	return fit.Problem{
		Epochs: option.Or(r.Epochs, defaultEpochs), Steps: defaultSteps, Together: defaultSteps,
		Weights: start, Fixed: fixed, Draw: draw, Loss: loss, Rate: fit.Constant(defaultRate),
	}
}

// codes returns each node's codes, as rows of unit length.
func (r *run) codes(ctx context.Context, nodes []node, weights model, fixed map[string]*tensors.Tensor) ([]matrix.Dense, error) {
	b, err := r.backend.Start(ctx)
	if err != nil {
		return nil, err
	}
	forward := fit.NewModel(b, weights, fixed, func(s *fit.Scope) (codes []*Node) {
		for _, n := range nodes {
			codes = append(codes, contrastive.Unit(code(s, n.name, s.Fixed[n.name])))
		}
		return codes
	})
	defer forward.Close()
	return forward.Apply()
}

// likeness returns features whose dot products approximate exp(−‖a − b‖) for balanced codes a and b,
// by Nyström's method. With them a linear probe can give each kind of place a level of its own.
func (r *run) likeness(ctx context.Context, name string, codes matrix.Dense) matrix.Dense {
	r.balanced(name, codes, 1)
	marks := r.keep("landmarks of "+name, func() matrix.Dense { return codes.Take(evenly(codes.Rows, landmarks)) })
	kernel := func(x matrix.Dense) matrix.Dense {
		k := matrix.NewDense(x.Rows, marks.Rows)
		eachRow(ctx, x.Rows, func(i int) {
			for j := range marks.Rows {
				k.Row(i)[j] = float32(math.Exp(-math.Sqrt(linalg.SquaredDistance(x.Row(i), marks.Row(j)))))
			}
		})
		return k
	}
	axes := r.keep("axes of "+name, func() matrix.Dense {
		axes, squares := linalg.Axes(kernel(marks), likenessWidth)
		for k, square := range squares { // of the kernel's eigenvalues
			linalg.Scale(axes.Row(k), math.Pow(square, -0.25))
		}
		return axes
	})
	return widened(linalg.Product(linalg.ABt, kernel(codes), axes), likenessWidth)
}
