package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"os"

	"github.com/kovidgoyal/imaging"
	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/paint"
	"github.com/cityvec/cityvec/internal/photofile"
)

const stripLength = 6

// PhotoStrip draws up to six photos of each of some regions, districts or circles, a row for each id.
func PhotoStrip(city *datasets.City, ids []string, options ...Option) (*Figure, error) {
	s := settings{}.with(options)
	_, places, err := s.places(city, ids)
	if err != nil {
		return nil, err
	}
	var strips []*Figure
	longest := 0
	for _, p := range places {
		pictures, err := p.pictures()
		if err != nil {
			return nil, err
		}
		longest = max(longest, len(pictures))
		strips = append(strips, strip(p.label(), pictures))
	}
	if longest == 0 {
		return nil, errors.New("these places have no photos, or have them only as feature vectors")
	}
	return s.grid(1, strips)
}

func (p place) pictures() ([]image.Image, error) {
	var pictures []image.Image
	for _, photo := range p.photos {
		if len(pictures) < stripLength && (photo.Image != nil || photo.Path != "") {
			picture, err := thumbnail(photo)
			if err != nil {
				return nil, fmt.Errorf("cannot draw %s: %w", cmp.Or(photo.Path, "a photo of "+p.ID), err)
			}
			pictures = append(pictures, picture)
		}
	}
	return pictures, nil
}

func thumbnail(photo datasets.Photo) (picture image.Image, err error) {
	content := photo.Image
	if content == nil {
		if content, err = os.ReadFile(photo.Path); err != nil {
			return nil, err
		}
	}
	if picture, err = photofile.Decode(content); err != nil {
		return nil, fmt.Errorf("the photo %w", err)
	}
	return imaging.Fill(picture, 320, 240, imaging.Center, imaging.Linear), nil
}

func strip(title string, pictures []image.Image) *Figure {
	const gap = 3
	return &Figure{title: title, width: max(160, float64(len(pictures))*(80+gap)-gap), height: 60, rigid: true, body: func(page *paint.Page, box paint.Box) float64 {
		if len(pictures) == 0 {
			return page.Lines(noteText, orb.Point{box.Left, box.Top}, []string{"no photos"})
		}
		width := min((box.Width()+gap)/float64(len(pictures))-gap, box.Height()*4/3)
		for i, picture := range pictures {
			left := box.Left + float64(i)*(width+gap)
			page.Picture(picture, paint.Box{Left: left, Top: box.Top, Right: left + width, Bottom: box.Top + width*3/4})
		}
		return box.Top + width*3/4
	}}
}
