// Package network builds pretrained models as GoMLX graphs. Each architecture is written once:
// making a layer reads its weights, and calling the layer adds it to a graph.
package network

import (
	"fmt"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/encoders/internal/checkpoint"
)

// Network is a model's trainable weights and the function that they parameterise.
type Network struct {
	Weights map[string]checkpoint.Tensor // by their names in the checkpoint
	Width   int
	Layers  Layer // from [batch, ...] to [batch, Width]
}

// Layer is a step of a network.
type Layer func(p *Pass, x *Node) *Node

// Pass is what the layers share on one way through a network.
type Pass struct {
	Weight func(name string) *Node // shaped as in the checkpoint

	// ChannelsLast lays images out as [batch, height, width, channels] inside a convolutional network.
	// The Go backend has fast gradients only for that layout, and encodes faster with the other.
	ChannelsLast bool

	// Only for text.
	Mask    *Node // [batch, tokens], false on padding; nil when there is none
	Dropout float64
	Random  *Node // the state of the generator of dropout masks
}

func chain(layers ...Layer) Layer {
	return func(p *Pass, x *Node) *Node {
		for _, layer := range layers {
			x = layer(p, x)
		}
		return x
	}
}

// residual adds the outputs of two paths.
func residual(main, shortcut Layer) Layer {
	return func(p *Pass, x *Node) *Node { return Add(main(p, x), shortcut(p, x)) }
}

// loader makes layers from a checkpoint. It remembers the first failure, so that an architecture
// reads as a plain list of layers.
type loader struct {
	tensors checkpoint.Tensors
	weights map[string]checkpoint.Tensor
	err     error
}

// load builds a network from the weights in folder, whose names may begin with prefix.
func load(folder checkpoint.Folder, prefix string, build func(*loader) (layers Layer, width int)) (Network, error) {
	tensors, err := folder.Tensors(prefix)
	if err != nil {
		return Network{}, err
	}
	defer tensors.Close()
	l := &loader{tensors: tensors, weights: map[string]checkpoint.Tensor{}}
	layers, width := build(l)
	return Network{l.weights, width, layers}, l.err
}

// anySize stands for a dimension that only the checkpoint knows.
const anySize = -1

// read returns a tensor with the given dimensions. After a failure it returns them with no values.
func (l *loader) read(name string, dims ...int) checkpoint.Tensor {
	if l.err != nil {
		return checkpoint.Tensor{Dims: dims}
	}
	tensor, err := l.tensors.Read(name)
	if err == nil && !slices.EqualFunc(dims, tensor.Dims, func(want, got int) bool { return want == anySize || want == got }) {
		err = fmt.Errorf("the weight %s has shape %v, but %s implies %v", name, tensor.Dims, checkpoint.Config, dims)
	}
	if l.err = err; err != nil {
		return checkpoint.Tensor{Dims: dims}
	}
	return tensor
}

// weight reads a trainable tensor, and returns the way to find it in a pass.
func (l *loader) weight(name string, dims ...int) func(*Pass) *Node {
	l.weights[name] = l.read(name, dims...)
	return func(p *Pass) *Node { return p.Weight(name) }
}
