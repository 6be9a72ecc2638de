package curegraph

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

const (
	paperEpochs = 60
	mlpLayers   = 4

	// One graph for a whole city gets about the budget of the paper's 204 streets of 25 circles.
	cityGraphSteps, cityGraphScored = 7, 800
	streetsScored                   = 4096
)

func (r *run) paperRecipe(ctx context.Context) (*embedding.Embedding, error) {
	modalities, err := r.encode(ctx)
	if err != nil {
		return nil, err
	}
	return r.graphStage(ctx, modalities)
}

// graphModel is the projections, the network and the MLP, with the features that they read.
type graphModel struct {
	*run
	*batcher
	modalities []modality
	layers     Network
	fixed      map[string]*tensors.Tensor
}

// graphStage trains the graph network on the encoders' outputs, which stay fixed.
func (r *run) graphStage(ctx context.Context, modalities []modality) (*embedding.Embedding, error) {
	g, epochs := r.newGraphModel(modalities), option.Or(r.Epochs, paperEpochs)
	var checkpoint store.Key
	if r.storable() {
		checkpoint = r.key("curegraph-graph")
	}
	start := g.startingWeights()
	trained, err := r.learn(ctx, "graph", checkpoint, func() (fit.Problem, error) { return g.problem(ctx, start, epochs), nil })
	if err != nil {
		return nil, err
	}
	vectors, err := g.embed(ctx, trained)
	if err == nil && !r.applying {
		vectors.Variants[embedding.Untrained], err = g.embed(ctx, start)
	}
	return vectors, err
}

func (r *run) newGraphModel(modalities []modality) *graphModel {
	g := &graphModel{run: r, modalities: modalities, layers: r.SMGCN, fixed: map[string]*tensors.Tensor{}}
	if r.network != nil {
		g.layers = r.network
	}
	present := matrix.NewDense(len(r.circles.IDs), len(modalities))
	for m, modality := range modalities {
		g.fixed[modality.name] = fit.Tensor(modality.after)
		for _, circle := range modality.circles {
			present.Row(circle)[m] = 1
		}
	}
	g.batcher = newBatcher(r.circles, present, r.Batch, option.Or(r.Epochs, paperEpochs), r.Seed)
	return g
}

func (g *graphModel) startingWeights() model {
	rng, weights := fit.Random(g.Seed, "graph weights"), model{}
	widths := []int{len(g.modalities) * g.Width, 6 * g.Width, 6 * g.Width, g.Width, g.Width}
	for k := range mlpLayers {
		weights.addLayer(rng, fmt.Sprint("mlp ", k+1), widths[k], widths[k+1])
	}
	for _, m := range g.modalities {
		if !m.projected {
			weights.addLayer(rng, "projection of "+m.name, m.after.Cols, g.Width)
		}
	}
	for name, value := range g.layers.Weights(rng, g.Width) {
		weights["network/"+name] = value
	}
	return weights
}

// nodes returns e* for a batch, as circles × modalities × width.
func (g *graphModel) nodes(s *fit.Scope) *Node {
	var parts []*Node
	for _, m := range g.modalities {
		x := Gather(s.Fixed[m.name], s.Inputs[circlesInput])
		if !m.projected {
			x = layer(s, "projection of "+m.name, x)
		}
		parts = append(parts, x)
	}
	// A missing node has no edges, so whatever its features, they reach nothing but its own output.
	start := Reshape(Concatenate(parts, 1), -1, g.Width)
	dropout := func(x *Node) *Node { return s.Dropout(x, g.Dropout) }
	out := g.layers.Forward(under("network", s.Weights), start, edgesOf(s.Inputs), dropout)
	if !out.Shape().Equal(start.Shape()) {
		panic(fmt.Sprintf("the network must return the shape that it is given, %s, not %s", start.Shape(), out.Shape()))
	}
	return Mul(Reshape(out, -1, len(parts), g.Width), ExpandAxes(s.Inputs[presentInput], -1))
}

// fuse is Eq. 18.
func fuse(s *fit.Scope, nodes *Node) *Node {
	e := Reshape(nodes, nodes.Shape().Dim(0), -1)
	for k := 1; k < mlpLayers; k++ {
		e = relu(layer(s, fmt.Sprint("mlp ", k), e))
	}
	return layer(s, fmt.Sprint("mlp ", mlpLayers), e)
}

func (g *graphModel) problem(ctx context.Context, start model, epochs int) fit.Problem {
	p := fit.Problem{Epochs: epochs, Steps: g.steps(), Weights: start, Fixed: g.fixed, Rate: fit.Constant(g.Rate), Decay: g.Decay}
	scored := option.Or(g.Scored, streetsScored)
	if len(g.streets) == 1 {
		p.Steps, scored = cityGraphSteps, option.Or(g.Scored, cityGraphScored)
	} else if g.most > scored {
		g.book.Note(ctx, "a batch of streets holds up to %d circles, so each step scores a sample of %d", g.most, scored)
	}
	if g.backend.GPU() && g.rows <= streetsScored {
		p.Together = cityGraphSteps
	}
	sampled, positions := min(scored, g.most), g.circles.positions()
	scored = sampled + sampled%2 // see layer
	p.Draw = func(rng *rand.Rand, epoch, step int) fit.Batch {
		circles := g.deal(epoch)[step%g.steps()]
		rows := sample(rng, len(circles), sampled)
		slices.Sort(rows)
		chosen, profiles := lists.Take(circles, rows), matrix.NewDense(scored, g.circles.profiles.Cols)
		counted := matrix.NewDense(scored, 1)
		for k, circle := range chosen {
			addSparseRow(profiles.Row(k), 1, g.circles.profiles, circle)
			counted.Values[k] = 1
		}
		return fit.Batch{Inputs: append(g.tensors(circles),
			indices(rows, scored), fit.Tensor(counted), fit.Tensor(profiles), fit.Tensor(padded(positions.Take(chosen), scored)))}
	}
	p.Loss = func(s *fit.Scope) *Node {
		in := s.Inputs[graphInputs:]
		rows, counted, similarity := in[0], in[1], autocorrelation(in[2], in[3])
		nodes, present := Gather(g.nodes(s), rows), Gather(s.Inputs[presentInput], rows)
		return Add(reconstruction(fuse(s, nodes), similarity, counted), MulScalar(alignment(nodes, present, counted), g.Lambda))
	}
	return p
}

// embed returns e* with the variant e, with dropout off.
func (g *graphModel) embed(ctx context.Context, weights model) (*embedding.Embedding, error) {
	b, err := g.backend.Start(ctx)
	if err != nil {
		return nil, err
	}
	forward := fit.NewModel(b, weights, g.fixed, func(s *fit.Scope) []*Node {
		nodes := g.nodes(s)
		return []*Node{Reshape(nodes, g.rows, -1), fuse(s, nodes)}
	})
	defer forward.Close()
	n := len(g.circles.IDs)
	all, fused := matrix.NewDense(n, len(g.modalities)*g.Width), matrix.NewDense(n, g.Width)
	for _, circles := range g.deal(0) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		out, err := forward.Apply(g.tensors(circles)...)
		if err != nil {
			return nil, err
		}
		for at, circle := range circles {
			copy(all.Row(circle), out[0].Row(at))
			copy(fused.Row(circle), out[1].Row(at))
		}
	}
	vectors := g.embedding(all)
	for m, modality := range g.modalities {
		vectors.Blocks = append(vectors.Blocks, embedding.Block{Name: modality.name, From: m * g.Width, To: (m + 1) * g.Width})
	}
	vectors.Variants[Fused] = g.embedding(fused)
	return vectors, nil
}
