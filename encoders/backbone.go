package encoders

import (
	"fmt"
	"maps"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/encoders/internal/network"
	"github.com/cityvec/cityvec/matrix"
)

// Backbone is a pretrained network as a pure function of named weights. To fine-tune it, train a
// copy of Weights through Forward, then encode with Using(Model) and Tuned.
type Backbone struct {
	Model   Model
	Width   int                     // of Forward's rows
	Weights map[string]matrix.Dense // names begin with "text/" or "photo/"

	prefix  string
	network network.Network
}

func newBackbone(s settings, prefix string, net network.Network) (Backbone, error) {
	b := Backbone{s.model, net.Width, map[string]matrix.Dense{}, prefix, net}
	for _, name := range slices.Sorted(maps.Keys(net.Weights)) {
		tensor := net.Weights[name]
		rows := 1
		if len(tensor.Dims) > 1 {
			rows = tensor.Dims[0]
		}
		weight := matrix.Dense{Rows: rows, Cols: len(tensor.Values) / rows, Values: tensor.Values}
		if len(s.tuned) > 0 {
			tuned := s.tuned[prefix+name]
			if tuned.Rows != weight.Rows || len(tuned.Values) != len(weight.Values) {
				return Backbone{}, fmt.Errorf("the tuned weights lack a %d × %d %s; name the model that was tuned with encoders.Using", rows, weight.Cols, prefix+name)
			}
			weight = tuned
		}
		b.Weights[prefix+name] = weight
	}
	return b, nil
}

// Forward returns a row of Width features for each item of a batch that Batch made. It ignores
// weights that are not its own. Dropout is the share of a text model's activations and attention
// that is dropped; photo models have none. Like all graph building, it panics on a mistake.
func (b *Backbone) Forward(weights map[string]*Node, batch []*Node, dropout float64) *Node {
	if dropout < 0 || dropout >= 1 {
		panic(fmt.Sprintf("dropout is %g; it must be at least 0 and below 1", dropout))
	}
	pass := &network.Pass{ChannelsLast: true, Weight: func(name string) *Node {
		weight, found := weights[b.prefix+name]
		if !found {
			panic("the weights lack the backbone's " + b.prefix + name)
		}
		return Reshape(weight, b.network.Weights[name].Dims...)
	}}
	if b.prefix == photoPrefix {
		return b.network.Layers(pass, batch[0])
	}
	pass.Mask, pass.Random, pass.Dropout = batch[1], batch[2], dropout
	return b.network.Layers(pass, Gather(pass.Weight(network.TokenTable), batch[0]))
}
