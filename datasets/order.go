package datasets

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/paulmach/orb"
)

// sorted returns items themselves if they are in order, and else a sorted copy.
func sorted[T any](items []T, compare func(a, b *T) int) []T {
	for i := 1; i < len(items); i++ {
		if compare(&items[i-1], &items[i]) > 0 {
			pointers := lists.Each(items, func(item *T) *T { return item })
			slices.SortFunc(pointers, compare)
			return lists.Map(pointers, func(item *T) T { return *item })
		}
	}
	return items
}

// sortedByPlace is sorted for an order that begins with longitude. It sorts keys that fit the
// processor's cache, and looks at the items only to break ties.
func sortedByPlace[T any](items []T, lon func(*T) float64, compare func(a, b *T) int) []T {
	type key struct {
		lon  float64
		item *T
	}
	for i := 1; i < len(items); i++ {
		if compare(&items[i-1], &items[i]) > 0 {
			keys := lists.Each(items, func(item *T) key { return key{lon(item), item} })
			slices.SortFunc(keys, func(a, b key) int {
				if a.lon != b.lon {
					return cmp.Compare(a.lon, b.lon)
				}
				return compare(a.item, b.item)
			})
			return lists.Each(keys, func(k *key) T { return *k.item })
		}
	}
	return items
}

func sortedPOIs(pois []POI) []POI {
	for i := range pois {
		if len(pois[i].Reviews) > 1 { // only then is it worth copying each POI to revise it
			pois = revised(pois, sortReviews)
			break
		}
	}
	return sortedByPlace(pois, func(poi *POI) float64 { return poi.Point[0] }, comparePOIs)
}

func sortReviews(poi *POI) (changed bool) {
	was := poi.Reviews
	poi.Reviews = sorted(was, compareReviews)
	return !same(was, poi.Reviews)
}

// revised returns items with revise applied, which reports whether it changed its argument.
// They are copied only if one changes.
func revised[T any](items []T, revise func(item *T) bool) []T {
	copied := false
	var item T
	for i := range items {
		if item = items[i]; revise(&item) {
			if !copied {
				items, copied = slices.Clone(items), true
			}
			items[i] = item
		}
	}
	return items
}

// same reports whether two slices are the same memory.
func same[T any](a, b []T) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

func comparePoints(a, b orb.Point) int {
	if a[0] != b[0] {
		return cmp.Compare(a[0], b[0])
	}
	return cmp.Compare(a[1], b[1])
}

func comparePOIs(a, b *POI) int {
	if order := comparePoints(a.Point, b.Point); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Name, b.Name), slices.Compare(a.Categories, b.Categories),
		cmp.Compare(a.Rating, b.Rating), strings.Compare(a.Price, b.Price),
		slices.CompareFunc(a.Reviews, b.Reviews, func(a, b Review) int { return compareReviews(&a, &b) }),
		strings.Compare(a.ID, b.ID), strings.Compare(a.Region, b.Region))
}

func compareReviews(a, b *Review) int {
	return cmp.Or(cmp.Compare(a.Rating, b.Rating), strings.Compare(a.Text, b.Text), slices.Compare(a.Features, b.Features))
}

func comparePhotos(a, b *Photo) int {
	return cmp.Or(comparePoints(a.Point, b.Point), strings.Compare(a.Residence, b.Residence), strings.Compare(a.Region, b.Region),
		slices.Compare(a.Features, b.Features), bytes.Compare(a.Image, b.Image), strings.Compare(a.Path, b.Path))
}

func compareItems(a, b *Item) int {
	if order := comparePoints(a.Point, b.Point); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Region, b.Region), strings.Compare(a.Word, b.Word),
		cmp.Compare(a.Count, b.Count), slices.Compare(a.Features, b.Features))
}

func compareCounts(a, b *Count) int {
	return cmp.Or(strings.Compare(a.Region, b.Region), strings.Compare(a.Category, b.Category), cmp.Compare(a.Count, b.Count))
}

// tidyShape writes a shape in the one way that all formats then share: rings closed and starting
// at their westernmost vertex, outlines anticlockwise, holes clockwise, holes and parts in order.
func tidyShape(shape orb.MultiPolygon) orb.MultiPolygon {
	compareRings := func(a, b *orb.Ring) int { return slices.CompareFunc(*a, *b, comparePoints) }
	shape = revised(shape, func(polygon *orb.Polygon) bool {
		was := *polygon
		outline := tidyRing(was[0], orb.CCW)
		holes := sorted(revised(was[1:], func(hole *orb.Ring) bool {
			before := *hole
			*hole = tidyRing(before, orb.CW)
			return !same(before, *hole)
		}), compareRings)
		if same(outline, was[0]) && same(holes, was[1:]) {
			return false
		}
		*polygon = append(orb.Polygon{outline}, holes...)
		return true
	})
	return sorted(shape, func(a, b *orb.Polygon) int { return compareRings(&(*a)[0], &(*b)[0]) })
}

func tidyRing(ring orb.Ring, turn orb.Orientation) orb.Ring {
	west := slices.MinFunc(ring, comparePoints)
	if ring[0] == west && ring[len(ring)-1] == west && ring.Orientation() != -turn {
		return ring
	}
	if ring[0] == ring[len(ring)-1] {
		ring = ring[:len(ring)-1]
	}
	start := slices.Index(ring, west)
	tidy := slices.Concat(ring[start:], ring[:start], orb.Ring{west})
	if tidy.Orientation() == -turn {
		tidy.Reverse()
	}
	return tidy
}
