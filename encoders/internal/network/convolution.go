package network

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors/images"
	"github.com/gomlx/gomlx/ml/layers/activation"
)

func (p *Pass) layout() images.ChannelsAxisConfig {
	if p.ChannelsLast {
		return images.ChannelsLast
	}
	return images.ChannelsFirst
}

func (p *Pass) channelAxis(x *Node) int { return images.GetChannelsAxis(x, p.layout()) }

// convolutional runs layers on [batch, 3, side, side] in the pass's layout, and takes the mean pixel.
func convolutional(layers ...Layer) Layer {
	return func(p *Pass, x *Node) *Node {
		if p.ChannelsLast {
			x = TransposeAllAxes(x, 0, 2, 3, 1)
		}
		x = chain(layers...)(p, x)
		return ReduceMean(x, images.GetSpatialAxes(x, p.layout())...)
	}
}

// convolve takes a kernel as PyTorch stores it: [outputs, inputs, height, width].
func convolve(p *Pass, x, kernel *Node) *ConvolutionBuilder {
	if p.ChannelsLast {
		return Convolve(x, TransposeAllAxes(kernel, 2, 3, 1, 0))
	}
	return Convolve(x, kernel).AxesConfig(ConvolveAxesConfig{
		InputChannels: 1, InputSpatial: []int{2, 3},
		KernelInputChannels: 1, KernelSpatial: []int{2, 3},
		OutputChannels: 1, OutputSpatial: []int{2, 3},
	})
}

// convolution names a convolution and the batch norm that follows it.
type convolution struct {
	name, norm string
	stride     int
	padded     bool // by half the kernel on each side
	epsilon    float64
}

// convolution takes its sizes from the checkpoint. The batch norm keeps its pretrained statistics
// even in training, where small batches would spoil them; backends fold it into constant kernels.
func (l *loader) convolution(c convolution) Layer {
	kernel := l.weight(c.name+".weight", anySize, anySize, anySize, anySize)
	dims := l.weights[c.name+".weight"].Dims
	gain, bias := l.weight(c.norm+".weight", dims[0]), l.weight(c.norm+".bias", dims[0])
	mean, precision := l.read(c.norm+".running_mean", dims[0]).Values, l.read(c.norm+".running_var", dims[0]).Values
	for i, variance := range precision {
		precision[i] = float32(1 / math.Sqrt(float64(variance)+c.epsilon))
	}
	var padding [][2]int
	if c.padded {
		padding = [][2]int{{dims[2] / 2, dims[2] / 2}, {dims[3] / 2, dims[3] / 2}}
	}
	return func(p *Pass, x *Node) *Node {
		scale := Mul(gain(p), Const(x.Graph(), precision))
		shift := Sub(bias(p), Mul(Const(x.Graph(), mean), scale))
		x = convolve(p, x, kernel(p)).Strides(c.stride).PaddingPerDim(padding).Done()
		perChannel := []int{1, 1, 1, 1}
		perChannel[p.channelAxis(x)] = dims[0]
		return Add(Mul(x, Reshape(scale, perChannel...)), Reshape(shift, perChannel...))
	}
}

func relu(_ *Pass, x *Node) *Node { return activation.Relu(x) }

// maxPool halves an image with a window of 3 × 3.
func maxPool(padding int) Layer {
	return func(p *Pass, x *Node) *Node {
		sides := [2]int{padding, padding}
		return MaxPool(x).ChannelsAxis(p.layout()).Window(3).Strides(2).PaddingPerDim([][2]int{sides, sides}).Done()
	}
}
