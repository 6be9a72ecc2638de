package m3g

import (
	"fmt"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/matrix"
)

func (g *Multigraph) addPointLayers(city *datasets.City) {
	homes := map[string]orb.Point{}
	for _, residence := range city.Residences {
		homes[residence.ID] = residence.Point
	}
	photos := slices.Clone(city.Photos)
	for i, photo := range photos {
		if photo.Residence != "" {
			photos[i].Point = homes[photo.Residence]
		}
	}
	isRaw := func(photo datasets.Photo) bool { return photo.Features == nil }
	if encoded := slices.DeleteFunc(slices.Clone(photos), isRaw); len(encoded) < len(photos) {
		// A user's features and our network's are not in one space, so each kind is a layer.
		g.addPhotos(city, Photos, slices.DeleteFunc(photos, func(photo datasets.Photo) bool { return !isRaw(photo) }))
		g.addPhotos(city, PhotoFeatures, encoded)
	} else {
		g.addPhotos(city, Photos, encoded)
	}
	if pois := words.OfPOIs(city); len(pois.Words) > 0 {
		g.Points = append(g.Points, PointLayer{Name: POIs, Bags: pois.Counts, Words: pois.Words})
	} else if len(city.POIs)+len(city.POICounts) > 0 {
		g.Notes = append(g.Notes, "the POIs were left out: no category or word occurs five times inside the regions")
	}
	for _, layer := range city.PointLayers {
		if len(layer.Items) > 0 && layer.Items[0].Features != nil {
			photos := make([]datasets.Photo, len(layer.Items))
			for i, item := range layer.Items {
				photos[i] = datasets.Photo{Point: item.Point, Region: item.Region, Features: item.Features}
			}
			g.addPhotos(city, layer.Name, photos)
		} else {
			g.addWords(city, layer)
		}
	}
}

// place returns the row of each of a layer's n items, or -1, and notes how many lie in no region.
func (g *Multigraph) place(city *datasets.City, layer string, n int, item func(i int) (region string, point orb.Point)) []int {
	rows := make([]int, n)
	var loose []int
	var points []orb.Point
	for i := range rows {
		region, point := item(i)
		if region == "" {
			loose, points = append(loose, i), append(points, point)
		}
		rows[i], _ = slices.BinarySearch(g.IDs, region)
	}
	outside := 0
	for k, row := range city.Locate(datasets.Region, points) {
		if rows[loose[k]] = row; row < 0 {
			outside++
		}
	}
	if outside > 0 {
		g.Notes = append(g.Notes, fmt.Sprintf("%d of the %d items in layer %s lie in no region and were left out", outside, n, layer))
	}
	return rows
}

func (g *Multigraph) addPhotos(city *datasets.City, name string, photos []datasets.Photo) {
	layer := PointLayer{Name: name}
	var entries []matrix.Entry
	for i, row := range g.place(city, name, len(photos), func(i int) (string, orb.Point) { return photos[i].Region, photos[i].Point }) {
		if row >= 0 {
			entries = append(entries, matrix.Entry{Row: int32(row), Col: int32(len(layer.Photos)), Value: 1})
			layer.Photos = append(layer.Photos, photos[i])
		}
	}
	if len(entries) > 0 {
		layer.Bags = matrix.NewSparse(len(g.IDs), len(entries), entries)
		g.Points = append(g.Points, layer)
	}
}

func (g *Multigraph) addWords(city *datasets.City, layer datasets.PointLayer) {
	var counter words.Counter
	items := layer.Items
	for i, row := range g.place(city, layer.Name, len(items), func(i int) (string, orb.Point) { return items[i].Region, items[i].Point }) {
		if row >= 0 {
			counter.Add(row, "", items[i].Word, items[i].Count)
		}
	}
	if bags := counter.Bags(len(g.IDs), nil); len(bags.Counts.Values) > 0 {
		g.Points = append(g.Points, PointLayer{Name: layer.Name, Bags: bags.Counts, Words: bags.Words})
	}
}
