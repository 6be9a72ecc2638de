package m3g

import (
	"fmt"
	"strings"
)

// LayerSummary gives the size of one layer.
type LayerSummary struct {
	Name    string
	Class   string // point, reciprocal or directed
	Records int    // items in bags, or edges
	Regions int    // regions with an item, or with an outgoing edge
}

// Summary lists the layers with their sizes.
func (g *Multigraph) Summary() (layers []LayerSummary) {
	add := func(name, class string, records int, totals []float64) {
		layer := LayerSummary{Name: name, Class: class, Records: records}
		for _, total := range totals {
			if total > 0 {
				layer.Regions++
			}
		}
		layers = append(layers, layer)
	}
	for _, layer := range g.Points {
		add(layer.Name, "point", layer.items(), layer.Bags.RowSums())
	}
	for _, layer := range g.Edges {
		class := "directed"
		if layer.Reciprocal {
			class = "reciprocal"
		}
		add(layer.Name, class, len(layer.Weights.Values), layer.Weights.RowSums())
	}
	return layers
}

func (l PointLayer) items() int {
	total := 0.0
	for _, count := range l.Bags.Values {
		total += float64(count)
	}
	return int(min(total+0.5, 1e15))
}

// String describes the multigraph, a layer to a line.
func (g *Multigraph) String() string {
	var text strings.Builder
	text.WriteString("multigraph of " + g.City)
	if g.Synthetic {
		text.WriteString(" (synthetic)")
	}
	fmt.Fprintf(&text, ": %d regions", len(g.IDs))
	for _, layer := range g.Summary() {
		fmt.Fprintf(&text, "\n  %s (%s): %d records in %d regions", layer.Name, layer.Class, layer.Records, layer.Regions)
	}
	return text.String()
}
