package raw

import (
	"iter"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/matrix"
)

func regionViews(city *datasets.City) []matrix.Dense {
	regions := len(city.Regions)
	ids := lists.Each(city.Regions, func(a *datasets.Area) string { return a.ID })
	locate := func(points []orb.Point, named []string) []int {
		homes := city.Locate(datasets.Region, points)
		for i, id := range named {
			if id != "" {
				homes[i] = rowOf(ids, id)
			}
		}
		return homes
	}
	pois := words.OfPOIs(city).Counts
	totals := [][]float64{pois.RowSums()}
	photoHomes := locate(photoPoints(city), lists.Each(city.Photos, func(p *datasets.Photo) string { return p.Region }))
	views := []matrix.Dense{countView(pois), meanView(photoVectors(city), photoHomes, regions)}
	for _, layer := range city.PointLayers {
		homes := locate(lists.Each(layer.Items, func(i *datasets.Item) orb.Point { return i.Point }), lists.Each(layer.Items, func(i *datasets.Item) string { return i.Region }))
		var counter words.Counter
		for i, item := range layer.Items {
			if homes[i] >= 0 && item.Word != "" {
				counter.Add(homes[i], "", item.Word, item.Count)
			}
		}
		bags := counter.Bags(regions, nil).Counts
		totals = append(totals, bags.RowSums())
		views = append(views, countView(bags), meanView(lists.Each(layer.Items, func(i *datasets.Item) []float32 { return i.Features }), homes, regions))
	}
	for _, layer := range append([]datasets.LinkLayer{{Links: city.Flows}}, city.LinkLayers...) {
		for links := range directions(layer, regions) {
			totals = append(totals, links.RowSums())
			views = append(views, reduce(linalg.UnitSparseRows(damped(links))))
		}
	}
	return append(views, totalsView(totals...))
}

// directions yields where each region's links go and, unless that is the same, where they come from.
// One is held at a time, because a country has ten million.
func directions(layer datasets.LinkLayer, regions int) iter.Seq[matrix.Sparse] {
	return func(yield func(matrix.Sparse) bool) {
		if out := outgoing(layer, regions); yield(out) && !layer.Reciprocal {
			yield(out.Transposed())
		}
	}
}

func outgoing(layer datasets.LinkLayer, regions int) matrix.Sparse {
	entries := make([]matrix.Entry, 0, layer.Len())
	for k, weight := range layer.Weight {
		if entries = append(entries, matrix.Entry{Row: layer.From[k], Col: layer.To[k], Value: weight}); layer.Reciprocal {
			entries = append(entries, matrix.Entry{Row: layer.To[k], Col: layer.From[k], Value: weight})
		}
	}
	return matrix.NewSparse(regions, regions, entries)
}

// A circle's POIs are those of the residences within its radius, each POI belonging to its nearest
// residence. That bounds the work however dense the city is.
const (
	circleKm         = 1
	circleResidences = 32
)

func circleViews(city *datasets.City) []matrix.Dense {
	ids, points := city.Centres(datasets.Circle)
	index := spatial.IndexPoints(points)
	nearest := func(point *orb.Point) int {
		if near := index.Nearest(*point, 1, nil)[0]; near.Km <= circleKm {
			return near.Index
		}
		return -1
	}
	photoHomes, own := lists.Each(photoPoints(city), nearest), make([]int, len(ids))
	for i, photo := range city.Photos {
		if photo.Residence != "" { // several residences may share one point
			photoHomes[i] = rowOf(ids, photo.Residence)
		}
	}
	var counter words.Counter
	for _, poi := range city.POIs {
		if home := nearest(&poi.Point); home >= 0 {
			for _, category := range poi.Categories {
				counter.Add(home, words.Category, category, 1)
			}
		}
	}
	var around []matrix.Entry
	for i, point := range points {
		own[i] = i
		for _, near := range index.Nearest(point, circleResidences, nil) {
			if near.Km <= circleKm {
				around = append(around, matrix.Entry{Row: int32(i), Col: int32(near.Index), Value: 1})
			}
		}
	}
	pois, circle := counter.Bags(len(ids), nil).Counts, matrix.NewSparse(len(ids), len(ids), around)
	return []matrix.Dense{
		countView(words.OfTexts(lists.Each(city.Residences, func(r *datasets.Residence) string { return r.Text }), 2).Counts),
		meanView(lists.Each(city.Residences, func(r *datasets.Residence) []float32 { return r.Features }), own, len(ids)),
		meanView(photoVectors(city), photoHomes, len(ids)),
		linalg.UnitRows(circle.Times(countView(pois))),
		circle.Shares().Times(totalsView(pois.RowSums())),
	}
}
