package network

import (
	"fmt"

	"github.com/cityvec/cityvec/encoders/internal/checkpoint"
)

// Photo is a network from pixels, [batch, 3, side, side], to the features of photos.
type Photo struct {
	Network
	MinSide, MaxSide int
}

type photoConfig struct {
	transformer
	Type         string `json:"model_type"`
	Architecture string `json:"architecture"` // timm's

	Side  int `json:"image_size"`
	Patch int `json:"patch_size"`

	Depths          []int  `json:"depths"`
	LayerType       string `json:"layer_type"`
	EarlyHalving    bool   `json:"downsample_in_first_stage"`
	HalvingOnNarrow bool   `json:"downsample_in_bottleneck"`
}

var timmResNets = map[string]struct {
	depths     []int
	bottleneck bool
}{
	"resnet18": {[]int{2, 2, 2, 2}, false}, "resnet34": {[]int{3, 4, 6, 3}, false},
	"resnet50": {[]int{3, 4, 6, 3}, true}, "resnet101": {[]int{3, 4, 23, 3}, true}, "resnet152": {[]int{3, 8, 36, 3}, true},
}

// LoadPhoto reads a ResNet, an Inception-v3 or a ViT.
func LoadPhoto(folder checkpoint.Folder) (Photo, error) {
	c := photoConfig{transformer: transformer{Epsilon: 1e-12}}
	if err := folder.ReadJSON(checkpoint.Config, &c); err != nil {
		return Photo{}, err
	}
	photo := Photo{MinSide: 32, MaxSide: 1024}
	var build func(*loader) (Layer, int)
	switch timm, isTimmResNet := timmResNets[c.Architecture]; {
	case isTimmResNet:
		build = timmResNet(timm.depths, timm.bottleneck).build
	case c.Architecture == "inception_v3":
		build, photo.MinSide = inception, 75
	case c.Type == "resnet":
		if c.EarlyHalving || c.HalvingOnNarrow || c.Activation != "relu" || len(c.Depths) == 0 {
			return Photo{}, fmt.Errorf("%s describes a variant of ResNet that is not supported", checkpoint.Config)
		}
		build = transformersResNet(c.Depths, c.LayerType != "basic").build
	case c.Type == "vit" && c.Patch > 0:
		if err := c.check(); err != nil {
			return Photo{}, err
		}
		build = func(l *loader) (Layer, int) { return l.vit(c.transformer, c.Side, c.Patch), c.Width }
		photo.MinSide, photo.MaxSide = c.Side, c.Side
	default:
		return Photo{}, fmt.Errorf("it cannot read photos; %s must describe a ResNet, an Inception-v3 or a ViT", checkpoint.Config)
	}
	var err error
	photo.Network, err = load(folder, c.Type+".", build)
	return photo, err
}
