package network

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors/images"
	"github.com/gomlx/gomlx/ml/layers/activation"
)

// Images are [batch, channels, height, width], the layout that the Go backend is fastest on.
var imageAxes = ConvolveAxesConfig{
	InputBatch: 0, InputChannels: 1, InputSpatial: []int{2, 3},
	KernelOutputChannels: 0, KernelInputChannels: 1, KernelSpatial: []int{2, 3},
	OutputBatch: 0, OutputChannels: 1, OutputSpatial: []int{2, 3},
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
		x = Convolve(x, kernel(p)).AxesConfig(imageAxes).Strides(c.stride).PaddingPerDim(padding).Done()
		return Add(Mul(x, perChannel(scale)), perChannel(shift))
	}
}

func perChannel(values *Node) *Node { return Reshape(values, 1, values.Shape().Size(), 1, 1) }

func relu(_ *Pass, x *Node) *Node { return activation.Relu(x) }

// maxPool halves an image with a window of 3 × 3.
func maxPool(padding int) Layer {
	return func(_ *Pass, x *Node) *Node {
		sides := [2]int{padding, padding}
		return MaxPool(x).ChannelsAxis(images.ChannelsFirst).Window(3).Strides(2).PaddingPerDim([][2]int{sides, sides}).Done()
	}
}

func meanPixel(_ *Pass, x *Node) *Node { return ReduceMean(x, 2, 3) }
