package network

import (
	"fmt"
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/activation"
	"github.com/gomlx/gomlx/ml/nn"

	"github.com/cityvec/cityvec/encoders/internal/checkpoint"
)

// transformer is the part of config.json that BERT and ViT share.
type transformer struct {
	Width      int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Depth      int     `json:"num_hidden_layers"`
	Heads      int     `json:"num_attention_heads"`
	Activation string  `json:"hidden_act"`
	Epsilon    float64 `json:"layer_norm_eps"`
}

var activations = map[string]activation.Type{
	"gelu": activation.TypeGelu, "relu": activation.TypeRelu,
	"gelu_new": activation.TypeGeluApprox, "gelu_pytorch_tanh": activation.TypeGeluApprox,
}

func (c transformer) check() error {
	if _, known := activations[c.Activation]; !known {
		return fmt.Errorf("its activation %q is not supported", c.Activation)
	}
	if min(c.Width, c.Inner, c.Depth, c.Heads) < 1 || c.Width%c.Heads != 0 {
		return fmt.Errorf("%s gives %d layers of width %d with %d heads, which is no transformer", checkpoint.Config, c.Depth, c.Width, c.Heads)
	}
	return nil
}

func (l *loader) linear(name string, in, out int, then activation.Type) Layer {
	weight, bias := l.weight(name+".weight", out, in), l.weight(name+".bias", out)
	return func(p *Pass, x *Node) *Node {
		return nn.Dense(x, weight(p), bias(p), compute.DenseLayoutOutputsInput, then)
	}
}

func (l *loader) layerNorm(c transformer, name string) Layer {
	gain, bias := l.weight(name+".weight", c.Width), l.weight(name+".bias", c.Width)
	return func(p *Pass, x *Node) *Node {
		return nn.LayerNorm(x, []int{x.Rank() - 1}, c.Epsilon, gain(p), bias(p), nil)
	}
}

func (l *loader) feedForward(c transformer, in, out string) Layer {
	return chain(l.linear(in, c.Width, c.Inner, activations[c.Activation]), l.linear(out, c.Inner, c.Width, activation.TypeNone), dropout)
}

// attention is multi-head self-attention over x, which is [batch, tokens, width].
func (l *loader) attention(c transformer, query, key, value, out string) Layer {
	project := func(name string) Layer { return l.linear(name, c.Width, c.Width, activation.TypeNone) }
	q, k, v := project(query), project(key), project(value)
	return chain(func(p *Pass, x *Node) *Node {
		heads := func(projection Layer) *Node {
			return DynamicReshape(projection(p, x), DimensionSpecFor(x, 0), DimensionSpecFor(x, 1), StaticDim(c.Heads), StaticDim(c.Width/c.Heads))
		}
		return ReshapeLike(attend(p, heads(q), heads(k), heads(v)), x)
	}, project(out), dropout)
}

// attend takes and returns [batch, tokens, heads, width].
func attend(p *Pass, q, k, v *Node) *Node {
	var config nn.FusedSDPAConfig
	if p.Mask != nil {
		config.Mask = InsertAxes(p.Mask, 1, 1)
	}
	if p.Dropout == 0 {
		return nn.FusedScaledDotProductAttention(q, k, v, compute.AttentionAxesLayoutBSHD, &config)
	}
	// The fused operation has no dropout.
	scores := MulScalar(Einsum("bqhw,bkhw->bhqk", q, k), 1/math.Sqrt(float64(q.Shape().Dim(-1))))
	if config.Mask != nil {
		scores = Add(scores, MulScalar(ConvertDType(LogicalNot(config.Mask), dtypes.Float32), -1e9))
	}
	return Einsum("bhqk,bkhw->bqhw", dropout(p, Softmax(scores, -1)), v)
}

func dropout(p *Pass, x *Node) *Node {
	if p.Dropout == 0 {
		return x
	}
	var draws *Node
	p.Random, draws = RandomUniform(RNGPhilox, p.Random, x.Shape())
	kept := ConvertDType(GreaterOrEqual(draws, ConstAs(draws, p.Dropout)), x.DType())
	return Mul(x, StopGradient(DivScalar(kept, 1-p.Dropout)))
}

// firstToken turns [batch, tokens, width] into [batch, width].
func firstToken(_ *Pass, x *Node) *Node {
	return Squeeze(Slice(x, AxisRange(), AxisElem(0), AxisRange()), 1)
}
