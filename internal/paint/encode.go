package paint

import (
	"bytes"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/png"
	"io"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Image rasterises the page on white.
func (p *Page) Image(dpi int) *image.RGBA {
	canvas := vgimg.NewWith(vgimg.UseWH(vg.Length(p.Width), vg.Length(p.Height)), vgimg.UseDPI(dpi))
	p.play(canvas)
	return canvas.Image().(*image.RGBA)
}

// PNG encodes the page in full colour.
func (p *Page) PNG(dpi int) ([]byte, error) { return encodePNG(p.Image(dpi)) }

// SmallPNG encodes the page with a palette, at a third of the size or less.
func (p *Page) SmallPNG(dpi int) ([]byte, error) { return encodePNG(reduce(p.Image(dpi))) }

func encodePNG(picture image.Image) ([]byte, error) {
	var out bytes.Buffer
	err := png.Encode(&out, picture)
	return out.Bytes(), err
}

// SVG encodes the page, with an invisible copy of its text that can be searched and read aloud.
func (p *Page) SVG() ([]byte, error) {
	canvas := vgsvg.New(vg.Length(p.Width), vg.Length(p.Height))
	p.play(canvas)
	drawing, err := written(canvas)
	if err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(drawing[:bytes.LastIndex(drawing, []byte("</svg>"))])
	out.WriteString(`<g fill-opacity="0" font-family="Liberation Sans, Arial, sans-serif" text-anchor="middle">` + "\n")
	for _, label := range p.Labels {
		centre, turn := label.Box.Centre(), ""
		if label.Style.Upwards {
			turn = " rotate(-90)"
		}
		fmt.Fprintf(out, `<text transform="translate(%.1f %.1f)%s" y="%.1f" font-size="%g">%s</text>`+"\n",
			centre[0], centre[1], turn, baseline*label.Style.Size, label.Style.Size, html.EscapeString(label.Text))
	}
	out.WriteString("</g>\n</svg>\n")
	return out.Bytes(), nil
}

// PDF encodes the page.
func (p *Page) PDF() ([]byte, error) {
	canvas := vgpdf.New(vg.Length(p.Width), vg.Length(p.Height))
	p.play(pdfCanvas{canvas})
	return written(canvas)
}

func written(canvas io.WriterTo) ([]byte, error) {
	var out bytes.Buffer
	_, err := canvas.WriteTo(&out)
	return out.Bytes(), err
}

// play sends each mark on its own: the rasteriser's cost is linear in paths, but quadratic in the
// edges that one path has on a row of pixels.
func (p *Page) play(canvas vg.Canvas) {
	canvas.Push()
	defer canvas.Pop()
	canvas.Translate(vg.Point{Y: vg.Length(p.Height)})
	canvas.SetColor(color.NRGBA{255, 255, 255, 255})
	canvas.Fill(vg.Rectangle{Min: vg.Point{Y: vg.Length(-p.Height)}, Max: vg.Point{X: vg.Length(p.Width)}}.Path())
	for _, m := range p.marks {
		if m.picture != nil {
			corner, opposite := flipped([2]float64{m.box.Left, m.box.Bottom}), flipped([2]float64{m.box.Right, m.box.Top})
			canvas.DrawImage(vg.Rectangle{Min: corner, Max: opposite}, m.picture)
		}
		if m.fill.A > 0 {
			canvas.SetColor(m.fill)
			canvas.Fill(m.path)
		}
		if m.pen.Width > 0 {
			var dashes []vg.Length
			if m.pen.Dashed {
				dashes = []vg.Length{3, 2.5}
			}
			canvas.SetColor(m.pen.Colour)
			canvas.SetLineWidth(vg.Length(m.pen.Width))
			canvas.SetLineDash(dashes, 0)
			canvas.Stroke(m.path)
		}
	}
}

// pdfCanvas corrects vgpdf, which darkens translucent colours and draws pictures upside down.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) SetColor(colour color.Color) {
	c.Canvas.SetColor(color.RGBA(color.NRGBAModel.Convert(colour).(color.NRGBA)))
}

func (c pdfCanvas) DrawImage(box vg.Rectangle, picture image.Image) {
	c.Push()
	defer c.Pop()
	c.SetColor(color.Black) // a picture takes on the last colour's opacity
	c.Translate(vg.Point{Y: box.Min.Y + box.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(box, picture)
}
