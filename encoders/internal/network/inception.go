package network

import (
	"fmt"

	. "github.com/gomlx/gomlx/core/graph"
)

// inception is Inception-v3 (Szegedy et al. 2016) up to its 2,048 pooled values, in timm's names.
func inception(l *loader) (Layer, int) {
	stem := inceptionBlock{l, "Conv2d_"}
	layers := []Layer{
		stem.conv("1a_3x3", 2, false), stem.conv("2a_3x3", 1, false), stem.same("2b_3x3"), maxPool(0),
		stem.same("3b_1x1"), stem.conv("4a_3x3", 1, false), maxPool(0),
	}
	add := func(build func(inceptionBlock) Layer, names ...string) {
		for _, name := range names {
			layers = append(layers, build(inceptionBlock{l, "Mixed_" + name + ".branch"}))
		}
	}
	add(func(b inceptionBlock) Layer {
		return branches(b.same("1x1"), b.series("5x5", 2), b.series("3x3dbl", 3), b.pooled())
	}, "5b", "5c", "5d")
	add(func(b inceptionBlock) Layer {
		return branches(b.conv("3x3", 2, false), b.halving("3x3dbl", 3), maxPool(0))
	}, "6a")
	add(func(b inceptionBlock) Layer {
		return branches(b.same("1x1"), b.series("7x7", 3), b.series("7x7dbl", 5), b.pooled())
	}, "6b", "6c", "6d", "6e")
	add(func(b inceptionBlock) Layer {
		return branches(b.halving("3x3", 2), b.halving("7x7x3", 4), maxPool(0))
	}, "7a")
	add(func(b inceptionBlock) Layer {
		return branches(b.same("1x1"), b.forking("3x3", 2), b.forking("3x3dbl", 3), b.pooled())
	}, "7b", "7c")
	return convolutional(layers...), 2048
}

// branches joins the channels that several paths make of one image.
func branches(paths ...Layer) Layer {
	return func(p *Pass, x *Node) *Node {
		outputs := make([]*Node, len(paths))
		for i, path := range paths {
			outputs[i] = path(p, x)
		}
		return Concatenate(outputs, p.channelAxis(x))
	}
}

type inceptionBlock struct {
	*loader
	prefix string
}

func (b inceptionBlock) conv(name string, stride int, padded bool) Layer {
	return chain(b.convolution(convolution{b.prefix + name + ".conv", b.prefix + name + ".bn", stride, padded, 1e-3}), relu)
}

// same keeps the size of the image.
func (b inceptionBlock) same(name string) Layer { return b.conv(name, 1, true) }

// series is the convolutions name_1 to name_n.
func (b inceptionBlock) series(name string, n int) Layer {
	layers := make([]Layer, n)
	for i := range layers {
		layers[i] = b.same(fmt.Sprint(name, "_", i+1))
	}
	return chain(layers...)
}

// halving is a series whose last convolution has stride 2.
func (b inceptionBlock) halving(name string, n int) Layer {
	return chain(b.series(name, n-1), b.conv(fmt.Sprint(name, "_", n), 2, false))
}

// forking is a series whose last step is two convolutions side by side.
func (b inceptionBlock) forking(name string, n int) Layer {
	last := fmt.Sprint(name, "_", n)
	return chain(b.series(name, n-1), branches(b.same(last+"a"), b.same(last+"b")))
}

// pooled averages 3 × 3 pixels, padding included, before its convolution.
func (b inceptionBlock) pooled() Layer {
	return chain(func(p *Pass, x *Node) *Node {
		return DivScalar(SumPool(x).ChannelsAxis(p.layout()).Window(3).Strides(1).PadSame().Done(), 9)
	}, b.same("_pool"))
}
