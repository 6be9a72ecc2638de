package paint

import (
	"image"
	"image/color"
)

// shade is one colour of a picture, and the palette entry nearest to it so far.
type shade struct {
	colour   color.RGBA
	pixels   int
	entry    uint8
	distance int
}

// reduce builds a palette by adding whichever colour is worst served, weighed by its area. Flat fills
// therefore stay exact, and the rare blends along edges share entries.
func reduce(picture *image.RGBA) *image.Paletted {
	const (
		entries    = 256
		negligible = 12000 // pixels times squared distance
	)
	shades, ofPixel := countShades(picture)
	reduced := image.NewPaletted(picture.Rect, nil)
	for worst, cost := 0, negligible; cost >= negligible && len(reduced.Palette) < entries; {
		added, entry := shades[worst].colour, uint8(len(reduced.Palette))
		reduced.Palette = append(reduced.Palette, added)
		cost = 0
		for i := range shades {
			s := &shades[i]
			r, g, b := int(s.colour.R)-int(added.R), int(s.colour.G)-int(added.G), int(s.colour.B)-int(added.B)
			if distance := r*r + g*g + b*b; entry == 0 || distance < s.distance {
				s.entry, s.distance = entry, distance
			}
			if s.pixels*s.distance > cost {
				worst, cost = i, s.pixels*s.distance
			}
		}
	}
	for i, s := range ofPixel {
		reduced.Pix[i] = shades[s].entry
	}
	return reduced
}

func countShades(picture *image.RGBA) (shades []shade, ofPixel []int32) {
	ofPixel = make([]int32, len(picture.Pix)/4)
	known := map[color.RGBA]int32{}
	var last color.RGBA
	var index int32
	for i := range ofPixel {
		if colour := (color.RGBA{picture.Pix[4*i], picture.Pix[4*i+1], picture.Pix[4*i+2], 255}); colour != last {
			var seen bool
			if index, seen = known[colour]; !seen {
				index = int32(len(shades))
				known[colour] = index
				shades = append(shades, shade{colour: colour})
			}
			last = colour
		}
		shades[index].pixels++
		ofPixel[i] = index
	}
	return shades, ofPixel
}
