// Package pixels turns a photo into the numbers that a pretrained model expects.
package pixels

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/kovidgoyal/imaging"

	"github.com/cityvec/cityvec/encoders/internal/checkpoint"
)

// Recipe is a model's own preprocessing: resize, crop the middle, standardise.
type Recipe struct {
	Side      int     // of the square that the model sees
	share     float64 // of the resized photo's shorter side that is kept; 0 squeezes the whole photo into the square
	roundEven bool    // an odd margin is split as torchvision does, not as transformers does
	filter    imaging.ResampleFilter
	mean, std [3]float32
}

// Load reads the recipe of a timm or a transformers model.
func Load(folder checkpoint.Folder) (Recipe, error) {
	var config struct {
		Timm *struct {
			Size          [3]int     `json:"input_size"`
			Share         float64    `json:"crop_pct"`
			Interpolation string     `json:"interpolation"`
			Mean          [3]float32 `json:"mean"`
			Std           [3]float32 `json:"std"`
		} `json:"pretrained_cfg"`
	}
	if err := folder.ReadJSON(checkpoint.Config, &config); err != nil {
		return Recipe{}, err
	}
	if c := config.Timm; c != nil {
		return Recipe{c.Size[2], cmp.Or(c.Share, 0.875), true, filter(c.Interpolation == "bicubic"), c.Mean, c.Std}, nil
	}
	return loadPreprocessor(folder)
}

func loadPreprocessor(folder checkpoint.Folder) (Recipe, error) {
	const pillowBicubic = 3
	half := [3]float32{0.5, 0.5, 0.5}
	c := struct {
		Size      side       `json:"size"`
		Share     float64    `json:"crop_pct"`
		Resample  int        `json:"resample"`
		Normalise bool       `json:"do_normalize"`
		Mean      [3]float32 `json:"image_mean"`
		Std       [3]float32 `json:"image_std"`
	}{Normalise: true, Mean: half, Std: half}
	if err := folder.ReadJSON(checkpoint.Preprocessor, &c); err != nil {
		return Recipe{}, err
	}
	if c.Size <= 0 {
		return Recipe{}, fmt.Errorf("it has no %s that gives a size; save the image processor beside the model", checkpoint.Preprocessor)
	}
	if !c.Normalise {
		c.Mean, c.Std = [3]float32{}, [3]float32{1, 1, 1}
	}
	if c.Size >= 384 { // from this size on, transformers does not crop
		c.Share = 0
	}
	return Recipe{int(c.Size), c.Share, false, filter(c.Resample == pillowBicubic), c.Mean, c.Std}, nil
}

// side is a size as old files (a number) or new ones (an object) give it.
type side int

func (s *side) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		return json.Unmarshal(text, (*int)(s))
	}
	var sizes map[string]int
	err := json.Unmarshal(text, &sizes)
	*s = side(cmp.Or(sizes["shortest_edge"], sizes["height"]))
	return err
}

func filter(bicubic bool) imaging.ResampleFilter {
	if bicubic {
		return imaging.CatmullRom
	}
	return imaging.Linear
}

// Size is the number of values that Fill writes.
func (r Recipe) Size() int { return 3 * r.Side * r.Side }

// Fill writes a photo as [3, Side, Side], flipped and then turned anticlockwise as asked.
func (r Recipe) Fill(values []float32, photo image.Image, flip bool, degrees float64) {
	photo = r.square(photo)
	if flip {
		photo = imaging.FlipH(photo)
	}
	if degrees != 0 {
		blank := color.NRGBA{uint8(255 * r.mean[0]), uint8(255 * r.mean[1]), uint8(255 * r.mean[2]), 255}
		photo = imaging.PasteCenter(imaging.New(r.Side, r.Side, blank), imaging.Rotate(photo, degrees, blank))
	}
	rgb, area := imaging.AsRGBData8(photo), r.Side*r.Side
	for channel := range 3 {
		scale, shift := 1/(255*r.std[channel]), r.mean[channel]/r.std[channel]
		for i := range area {
			values[channel*area+i] = float32(rgb[3*i+channel])*scale - shift
		}
	}
}

func (r Recipe) square(photo image.Image) image.Image {
	if r.share == 0 {
		return imaging.Resize(photo, r.Side, r.Side, r.filter)
	}
	size := photo.Bounds().Size()
	size = size.Mul(max(r.Side, int(float64(r.Side)/r.share))).Div(min(size.X, size.Y))
	margin := func(length int) int {
		if r.roundEven {
			return int(math.RoundToEven(float64(length-r.Side) / 2))
		}
		return (length - r.Side) / 2
	}
	photo = imaging.Resize(photo, size.X, size.Y, r.filter)
	corner := photo.Bounds().Min.Add(image.Pt(margin(size.X), margin(size.Y)))
	return imaging.Crop(photo, image.Rectangle{corner, corner.Add(image.Pt(r.Side, r.Side))})
}
