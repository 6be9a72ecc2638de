// Package photofile decodes a user's photo, within limits.
package photofile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"

	"github.com/kovidgoyal/imaging"
)

// Limits on a photo, which are checked before it is decoded.
const (
	MaxBytes  = 256 << 20
	maxPixels = 120_000_000
	maxAspect = 50
)

// Decode returns a JPEG or PNG the way up that its EXIF orientation says. Its errors complete the
// sentence "the photo ...".
func Decode(content []byte) (photo image.Image, err error) {
	defer func() { // the parsers of metadata trust their input
		if cause := recover(); cause != nil {
			photo, err = nil, fmt.Errorf("is damaged: %v", cause)
		}
	}()
	config, format, err := image.DecodeConfig(bytes.NewReader(content))
	long, short := max(config.Width, config.Height), min(config.Width, config.Height)
	switch {
	case errors.Is(err, image.ErrFormat) || err == nil && format == "gif":
		return nil, errors.New("is not a JPEG or PNG")
	case err != nil:
		return nil, fmt.Errorf("is damaged: %w", err)
	case long*short > maxPixels:
		return nil, fmt.Errorf("has %d × %d pixels, over the limit of %d million", config.Width, config.Height, maxPixels/1_000_000)
	case short == 0 || long > maxAspect*short:
		return nil, fmt.Errorf("has %d × %d pixels, too thin a strip to encode", config.Width, config.Height)
	}
	// Models were trained on photos read with no regard to colour profiles or transparency.
	file, _, err := imaging.DecodeAll(bytes.NewReader(content),
		imaging.Backends(imaging.GO_IMAGE), imaging.ColorSpace(imaging.NO_CHANGE_OF_COLORSPACE), imaging.AutoOrientation(false))
	if err != nil {
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	photo = file.SingleFrame()
	if planes, isYCbCr := photo.(*image.YCbCr); isYCbCr {
		photo = smoothColours(planes)
	} else if !imaging.IsOpaque(photo) {
		photo = imaging.AdjustFunc(photo, func(c color.NRGBA) color.NRGBA { return color.NRGBA{c.R, c.G, c.B, 255} })
	}
	return upright(photo, file), nil
}

// upright follows the EXIF orientation. Like photo viewers, it ignores EXIF that it cannot read.
func upright(photo image.Image, file *imaging.Image) image.Image {
	exif, _ := file.Metadata.Exif()
	if exif == nil {
		return photo
	}
	tag, err := exif.Get("Orientation")
	if err != nil || tag.Count == 0 {
		return photo
	}
	orientation, _ := tag.Int(0)
	turns := map[int]func(image.Image) image.Image{
		2: imaging.FlipH, 3: imaging.Rotate180, 4: imaging.FlipV, 5: imaging.Transpose,
		6: imaging.Rotate270, 7: imaging.Transverse, 8: imaging.Rotate90,
	}
	if turn, found := turns[orientation]; found {
		return turn(photo)
	}
	return photo
}

// smoothColours interpolates a JPEG's half-size colour planes, as libjpeg and so Pillow do. Go
// repeats their values instead, which takes a model's features to a cosine of .997 with Python's.
func smoothColours(planes *image.YCbCr) image.Image {
	halved, known := map[image.YCbCrSubsampleRatio]image.Point{
		image.YCbCrSubsampleRatio420: {1, 1}, image.YCbCrSubsampleRatio422: {1, 0}, image.YCbCrSubsampleRatio440: {0, 1},
		image.YCbCrSubsampleRatio444: {},
	}[planes.SubsampleRatio]
	if !known {
		return planes
	}
	// neighbours returns the two samples nearest to a pixel along an axis, which weigh 3 and 1.
	neighbours := func(at, size, shift int) (near, far int) {
		return at >> shift, min(max(at>>shift+shift*(2*(at&1)-1), 0), (size-1)>>shift)
	}
	size := planes.Rect.Size()
	photo := image.NewNRGBA(planes.Rect)
	for y := range size.Y {
		near, far := neighbours(y, size.Y, halved.Y)
		near, far = near*planes.CStride, far*planes.CStride
		for x := range size.X {
			a, b := neighbours(x, size.X, halved.X)
			blend := func(p []uint8) int {
				return (9*int(p[near+a])+3*(int(p[near+b])+int(p[far+a]))+int(p[far+b])+8-x&1)>>4 - 128
			}
			// JFIF's conversion in 16 fractional bits, rounded where color.YCbCrToRGB truncates.
			luma, cb, cr := int(planes.Y[y*planes.YStride+x])<<16+1<<15, blend(planes.Cb), blend(planes.Cr)
			pixel := photo.Pix[y*photo.Stride+4*x:]
			pixel[3] = 255
			pixel[0], pixel[1], pixel[2] = level(luma+91881*cr), level(luma-22554*cb-46802*cr), level(luma+116130*cb)
		}
	}
	return photo
}

func level(fixed int) uint8 { return uint8(min(max(fixed>>16, 0), 255)) }
