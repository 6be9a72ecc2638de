package plotting

import (
	"fmt"
	"image/color"
	"strings"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/paint"
)

// block is a box of a diagram, in a column and over a range of its three rows.
type block struct {
	column, first, last int
	colour              color.NRGBA
	name, detail        string
}

// diagram joins each block to those in the next column that share a row with it.
type diagram struct {
	title    string
	headings []string
	blocks   []block
	downward int // a column whose blocks run one after another, or 0
}

func m3gDiagram() diagram {
	return diagram{"M3G, as its paper trains it", []string{"Multigraph", "Context and negative", "Triplet loss", "Result"}, []block{
		{0, 0, 0, orange, "Photos", "a bag for each region"},
		{0, 1, 1, green, "POI words", "a bag for each region"},
		{0, 2, 2, blue, "Edges", "distance and mobility"},
		{1, 0, 0, orange, "Image encoder f", "a photo from the region, and one from elsewhere"},
		{1, 1, 1, green, "Word table g", "a word from the region, and one from elsewhere"},
		{1, 2, 2, blue, "Region table z", "a region drawn by weight, and one with no edge"},
		{2, 0, 0, orange, "Stage 1", "triplet(z, f(c), f(n))"},
		{2, 1, 1, green, "Stage 2", "triplet(z, g(c), g(n))"},
		{2, 2, 2, blue, "Stage 3", "triplet(z, z(c), z(n))"},
		{3, 2, 2, muted, "Vector z", "one for each region"},
	}, 2}
}

func cureGraphDiagram() diagram {
	return diagram{"CureGraph, as its paper trains it", []string{"Living circle", "Encoders, then fixed", "Graph", "SMGCN", "Result"}, []block{
		{0, 0, 0, blue, "Description t", "of the residence"},
		{0, 1, 1, orange, "Photos v", "taken at its centre"},
		{0, 2, 2, green, "POIs p", "within 1 km, with rated reviews"},
		{1, 0, 0, blue, "Text encoder", "InfoNCE against the circle's photos"},
		{1, 1, 1, orange, "Image encoder", "spatial triplets and InfoNCE"},
		{1, 2, 2, green, "Review encoder", "SupCon on ratings"},
		{2, 0, 2, pink, "Three nodes a circle", "joined to each other, and by modality to the top-K circles by S: alike in POIs, and near"},
		{3, 0, 2, pink, "Three GCNII layers", "each mixes neighbours with the first features; a circle's three nodes then form e*"},
		{4, 0, 2, muted, "Vector e", "an MLP of e*, trained so that dot products match S and the modalities agree"},
	}, 0}
}

// Architecture draws how "m3g" or "curegraph" turns a city's data into vectors.
func Architecture(method string, options ...Option) (*Figure, error) {
	build, known := map[string]func() diagram{"m3g": m3gDiagram, "curegraph": cureGraphDiagram}[strings.ToLower(method)]
	if !known {
		return nil, fmt.Errorf("there is no diagram of %q: choose m3g or curegraph", method)
	}
	d := build()
	return settings{title: d.title}.with(options).figure(124*float64(len(d.headings)), 196, d.draw)
}

func (d diagram) draw(page *paint.Page, box paint.Box) float64 {
	const across, down, top = 22, 16, 18
	width := (box.Width()+across)/float64(len(d.headings)) - across
	height := (box.Height()-top+down)/3 - down
	place := func(column, first, last int) paint.Box {
		left := box.Left + float64(column)*(width+across)
		return paint.Box{Left: left, Right: left + width, Top: box.Top + top + float64(first)*(height+down), Bottom: box.Top + top + float64(last)*(height+down) + height}
	}
	for column, heading := range d.headings {
		style := smallText.Centred()
		style.Colour = muted
		page.Text(style, orb.Point{place(column, 0, 0).Centre()[0], box.Top + 8}, style.Shorten(heading, width))
	}
	for _, b := range d.blocks {
		here := place(b.column, b.first, b.last)
		b.draw(page, here)
		for _, next := range d.blocks {
			if first, last := max(b.first, next.first), min(b.last, next.last); next.column == b.column+1 && first <= last {
				y := place(0, first, last).Centre()[1]
				page.Arrow(inkPen, orb.Point{here.Right + 2, y}, orb.Point{here.Right + across - 2, y})
			}
		}
		if b.column > 0 && b.column == d.downward && b.last < 2 {
			page.Arrow(inkPen, orb.Point{here.Centre()[0], here.Bottom + 2}, orb.Point{here.Centre()[0], here.Bottom + down - 2})
		}
	}
	return box.Bottom
}

func (b block) draw(page *paint.Page, box paint.Box) {
	page.Rect(mix(b.colour, white, 0.87), paint.Pen{Colour: b.colour, Width: 0.8}, box)
	nameStyle, detailStyle := labelText.Centred(), smallText.Centred()
	nameStyle.Bold = true
	name, detail := nameStyle.Wrap(b.name, box.Width()-8), detailStyle.Wrap(b.detail, box.Width()-8)
	x, y := box.Centre()[0], box.Centre()[1]-(float64(len(name))*nameStyle.Leading()+float64(len(detail))*detailStyle.Leading())/2
	page.Lines(detailStyle, orb.Point{x, page.Lines(nameStyle, orb.Point{x, y}, name) + 1}, detail)
}
