package network

import (
	"fmt"

	"github.com/gomlx/compute"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/nn"
)

// vit is a vision transformer, whose output is its class token.
func (l *loader) vit(c transformer, side, patch int) Layer {
	layers := []Layer{l.patches(c.Width, side/patch, patch)}
	for i := 0; i < c.Depth && l.err == nil; i++ {
		block := fmt.Sprintf("encoder.layer.%d.", i)
		self := block + "attention.attention."
		attention := l.attention(c, self+"query", self+"key", self+"value", block+"attention.output.dense")
		feedForward := l.feedForward(c, block+"intermediate.dense", block+"output.dense")
		layers = append(layers,
			residual(chain(l.layerNorm(c, block+"layernorm_before"), attention), chain()),
			residual(chain(l.layerNorm(c, block+"layernorm_after"), feedForward), chain()))
	}
	return chain(append(layers, firstToken, l.layerNorm(c, "layernorm"))...)
}

// patches turns an image into the class token followed by grid × grid others.
func (l *loader) patches(width, grid, patch int) Layer {
	kernel := l.weight("embeddings.patch_embeddings.projection.weight", width, 3, patch, patch)
	bias := l.weight("embeddings.patch_embeddings.projection.bias", width)
	class := l.weight("embeddings.cls_token", 1, 1, width)
	places := l.weight("embeddings.position_embeddings", 1, 1+grid*grid, width)
	return func(p *Pass, x *Node) *Node {
		batch := x.Shape().Dim(0)
		x = TransposeAllAxes(Reshape(x, batch, 3, grid, patch, grid, patch), 0, 2, 4, 1, 3, 5)
		x = nn.Dense(Reshape(x, batch, grid*grid, -1), Reshape(kernel(p), width, -1), bias(p), compute.DenseLayoutOutputsInput)
		return Add(Concatenate([]*Node{BroadcastToDims(class(p), batch, 1, width), x}, 1), places(p))
	}
}
