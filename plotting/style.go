package plotting

import (
	"image/color"

	"github.com/cityvec/cityvec/internal/paint"
)

var (
	white   = rgb(0xffffff)
	ink     = rgb(0x222222)
	muted   = rgb(0x666666)
	faint   = rgb(0xe6e6e6)
	land    = rgb(0xefefef)
	noValue = rgb(0xc4c4c4)

	// classColours are Okabe and Ito's, then some of Paul Tol's; both sets allow for colour blindness.
	classColours = colours(0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xf0e442,
		0x332288, 0x882255, 0x999933, 0x99ddcc, 0x663300)
	viridis = colours(0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725)
	// blueRed is ColorBrewer's RdBu, reversed.
	blueRed = colours(0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b)

	blue, orange, green, pink, vermilion = classColours[0], classColours[1], classColours[2], classColours[3], classColours[5]

	titleText = paint.Style{Size: 10.5, Colour: ink, Bold: true}
	labelText = paint.Style{Size: 9, Colour: ink}
	smallText = paint.Style{Size: 8, Colour: ink}
	noteText  = paint.Style{Size: 7.5, Colour: muted}

	noPen    = paint.Pen{}
	axisPen  = paint.Pen{Colour: muted, Width: 0.5}
	gridPen  = paint.Pen{Colour: faint, Width: 0.5}
	inkPen   = paint.Pen{Colour: ink, Width: 0.8}
	guidePen = paint.Pen{Colour: muted, Width: 0.7, Dashed: true}
	haloPen  = paint.Pen{Colour: white, Width: 0.6}
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

func colours(hexes ...uint32) []color.NRGBA {
	list := make([]color.NRGBA, len(hexes))
	for i, hex := range hexes {
		list[i] = rgb(hex)
	}
	return list
}

func classColour(i int) color.NRGBA { return classColours[i%len(classColours)] }

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// mix returns the colour that lies a share of the way from a to b.
func mix(a, b color.NRGBA, share float64) color.NRGBA {
	channel := func(x, y uint8) uint8 { return uint8(float64(x) + share*(float64(y)-float64(x)) + 0.5) }
	return color.NRGBA{channel(a.R, b.R), channel(a.G, b.G), channel(a.B, b.B), 255}
}

// legibleOn returns a style whose colour stands out from a background.
func legibleOn(background color.NRGBA, style paint.Style) paint.Style {
	if 299*int(background.R)+587*int(background.G)+114*int(background.B) < 130_000 {
		style.Colour = white
	}
	return style
}
