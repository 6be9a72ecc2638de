package network

import "fmt"

// resNet is a residual network in the names of one library.
type resNet struct {
	depths     []int // blocks per stage
	bottleneck bool
	stem       [2]string
	// layer names convolution i of a block and its batch norm. The shortcut is number -1.
	layer func(stage, block, i int) [2]string
}

func transformersResNet(depths []int, bottleneck bool) resNet {
	pair := func(name string) [2]string { return [2]string{name + ".convolution", name + ".normalization"} }
	return resNet{depths, bottleneck, pair("embedder.embedder"), func(stage, block, i int) [2]string {
		name := fmt.Sprintf("encoder.stages.%d.layers.%d.", stage, block)
		if i < 0 {
			return pair(name + "shortcut")
		}
		return pair(fmt.Sprint(name, "layer.", i))
	}}
}

func timmResNet(depths []int, bottleneck bool) resNet {
	return resNet{depths, bottleneck, [2]string{"conv1", "bn1"}, func(stage, block, i int) [2]string {
		name := fmt.Sprintf("layer%d.%d.", stage+1, block)
		if i < 0 {
			return [2]string{name + "downsample.0", name + "downsample.1"}
		}
		return [2]string{fmt.Sprint(name, "conv", i+1), fmt.Sprint(name, "bn", i+1)}
	}}
}

func (r resNet) build(l *loader) (Layer, int) {
	width := 0 // of the latest convolution
	conv := func(names [2]string, stride int) Layer {
		layer := l.convolution(convolution{names[0], names[1], stride, true, 1e-5})
		width = l.weights[names[0]+".weight"].Dims[0]
		return layer
	}
	layers := []Layer{conv(r.stem, 2), relu, maxPool(1)}
	for stage, depth := range r.depths {
		for block := 0; block < depth && l.err == nil; block++ {
			step := func(i, stride int) Layer { return conv(r.layer(stage, block, i), stride) }
			stride, before := 1, width
			if stage > 0 && block == 0 {
				stride = 2
			}
			var main Layer
			if r.bottleneck {
				main = chain(step(0, 1), relu, step(1, stride), relu, step(2, 1))
			} else {
				main = chain(step(0, stride), relu, step(1, 1))
			}
			shortcut := chain()
			if stride != 1 || width != before {
				shortcut = step(-1, stride)
			}
			layers = append(layers, residual(main, shortcut), relu)
		}
	}
	return convolutional(layers...), width
}
