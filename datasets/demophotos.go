package datasets

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
)

// addPhotos takes one photo at each residence, and two more in each region.
func (d *demo) addPhotos() {
	var lens [16]traits // what each feature responds to
	for i := range lens {
		lens[i] = traits{d.noise(0.4), d.noise(0.5), d.noise(0.2), d.noise(0.5)}
	}
	studio := studio{drawn: map[scene][]byte{}}
	for i := range 2 * len(d.Residences) {
		region := i / 4
		photo := Photo{Point: d.plan.spot(d.rng, region), Features: make([]float32, len(lens))}
		if home := d.Residences[i/2]; i%2 == 0 {
			photo.Point, photo.Residence = home.Point, home.ID
		}
		t := d.traits[region]
		view := traits{t.wealth + d.noise(0.5), t.bustle + d.noise(0.5), t.youth + d.noise(0.5), t.green + d.noise(0.5)}
		for k, weights := range lens {
			photo.Features[k] = float32(round(math.Tanh(view.dot(weights))+d.noise(0.25), 3))
		}
		photo.Image = studio.picture(scene{grade(view.bustle, 5), grade(view.green, 5), grade(view.wealth, 4), d.rng.IntN(8)})
		d.Photos = append(d.Photos, photo)
	}
}

// scene is a street with buildings of a height and a finish, and some trees.
type scene struct{ height, trees, finish, layout int }

// studio draws each scene once. It is its PNG encoder's buffer pool, since that is most of the cost.
type studio struct {
	drawn  map[scene][]byte
	buffer *png.EncoderBuffer
}

func (s *studio) Get() *png.EncoderBuffer  { return s.buffer }
func (s *studio) Put(b *png.EncoderBuffer) { s.buffer = b }

func (s *studio) picture(view scene) []byte {
	if s.drawn[view] == nil {
		var file bytes.Buffer
		_ = (&png.Encoder{CompressionLevel: png.NoCompression, BufferPool: s}).Encode(&file, view.draw()) // memory cannot fail
		s.drawn[view] = file.Bytes()
	}
	return s.drawn[view]
}

func (v scene) draw() image.Image {
	const (
		size, kerb = 32, 26

		road, window, leaf, trunk, wall = 1, 2, 3, 4, 5 // entries of the palette, after the sky
	)
	rgb := func(r, g, b uint8) color.Color { return color.RGBA{r, g, b, 255} }
	picture := image.NewPaletted(image.Rect(0, 0, size, size), color.Palette{
		rgb(168, 208, 240), rgb(84, 86, 92), rgb(44, 62, 84), rgb(58, 140, 66), rgb(96, 66, 40),
		rgb(120, 116, 112), rgb(150, 88, 68), rgb(214, 190, 150), rgb(244, 240, 230),
	})
	fill := func(left, top, width, height, ink int) {
		for i := range width * height {
			picture.SetColorIndex(left+i%width, top+i/width, uint8(ink))
		}
	}
	fill(0, kerb, size, size-kerb, road)
	for house := range 5 {
		left, top := 8*house-v.layout, kerb-5-4*v.height-(house*5+v.layout*3)%4
		fill(left, top, 7, kerb-top, wall+v.finish)
		for floor := top + 1; floor < kerb-2; floor += 3 {
			fill(left+1, floor, 2, 1, window)
			fill(left+4, floor, 2, 1, window)
		}
	}
	for tree := range v.trees {
		left := (9*tree + 5*v.layout) % (size - 4)
		fill(left+2, kerb-3, 1, 4, trunk)
		fill(left, kerb-9, 5, 6, leaf)
	}
	return picture
}
