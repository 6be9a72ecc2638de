package plotting

import (
	"fmt"
	"slices"

	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/paint"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/matrix"
)

// AmidPhotos draws a few regions' vectors among the vectors of their own photos, on the first two
// principal components of those drawn. Without ids, it takes the three regions with the most photos.
func AmidPhotos(space *m3g.ImageSpace, ids []string, options ...Option) (*Figure, error) {
	if space == nil || checkVectors(space.Regions) != nil || checkMatrix(space.Photos) != nil {
		return nil, errNoResult("photo vectors", "m3g.EmbedPhotos")
	}
	photosOf := map[string][]int{}
	for row, owner := range space.Owners {
		photosOf[owner] = append(photosOf[owner], row)
	}
	if len(ids) == 0 {
		ids = take(space.Regions.IDs, sample(space.Regions.Rows, space.Regions.Rows), "")
		slices.SortStableFunc(ids, func(a, b string) int { return len(photosOf[b]) - len(photosOf[a]) })
		ids = keep(ids[:min(3, len(ids))], func(id string) bool { return photosOf[id] != nil })
	}
	if len(ids) > len(classColours) {
		return nil, fmt.Errorf("%d regions are too many to tell apart: give up to %d", len(ids), len(classColours))
	}
	drawn := matrix.Dense{Cols: space.Photos.Cols}
	var owners, starts []int // of each row drawn, and of each region, whose own vector comes first
	for k, id := range ids {
		vector, err := space.Regions.Vector(id)
		if err != nil {
			return nil, err
		}
		if photosOf[id] == nil {
			return nil, fmt.Errorf("region %q has no photos", id)
		}
		drawn.Values = slices.Concat(drawn.Values, vector, space.Photos.Take(photosOf[id]).Values)
		starts, owners = append(starts, len(owners)), append(owners, slices.Repeat([]int{k}, 1+len(photosOf[id]))...)
	}
	drawn.Rows = len(owners)
	pc := components(linalg.UnitRows(drawn), 2)
	s := settings{title: "Regions amid their photos", xLabel: pc[0].label(1), yLabel: pc[1].label(2), notes: caveats(space.Regions.Provenance.Synthetic)}.with(options)
	s.notes = append(s.notes, "Ringed dots are regions, and small dots their photos. Vectors are scaled to length 1.")
	x, y := pc[0].scores, pc[1].scores
	c := chart{x: spanning(s.xLabel, false, x), y: spanning(s.yLabel, false, y), square: true}
	for k, id := range ids {
		c.legend.keys = append(c.legend.keys, key{id, classColour(k), dot})
	}
	c.marks = func(f frame) {
		for row, k := range owners {
			region := starts[k]
			f.Line(paint.Pen{Colour: translucent(classColour(k), 0.25), Width: 0.5}, f.at(x[region], y[region]), f.at(x[row], y[row]))
			f.Disc(classColour(k), noPen, f.at(x[row], y[row]), 2.2)
		}
		for k, region := range starts {
			f.Disc(classColour(k), inkPen, f.at(x[region], y[region]), 5)
		}
	}
	return s.figure(chartWidth, 240, c.draw)
}
