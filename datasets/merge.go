package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/paulmach/orb"
)

// Merge joins cities into one, so that they are embedded in one space. Each id becomes name/id,
// and each area records its city. Layers and labels of one name are joined.
//
// Cities on the same ground, such as two years of one place, give an Overlaid city for methods on
// regions: each point is tied to a region of its own city, and districts and residences are left out.
func Merge(cities ...*City) (*City, error) {
	if len(cities) == 0 {
		return nil, errors.New("there are no cities to merge")
	}
	var tidy []*City
	var names []string
	var regions []Area
	for _, given := range cities {
		city, err := given.Tidy()
		if err != nil {
			return nil, fmt.Errorf("city %d of the merge: %w", len(names)+1, err)
		}
		if city.Name == "" || slices.Contains(names, city.Name) {
			return nil, fmt.Errorf("city %d of the merge is named %q: give each a Name of its own", len(names)+1, city.Name)
		}
		tidy, names = append(tidy, city), append(names, city.Name)
		regions = append(regions, lists.Each(city.Regions, prefix(city.Name).area)...)
	}
	var whole City
	whole.Overlaid = slices.ContainsFunc(tidy, func(city *City) bool { return city.Overlaid }) || overlapAcrossCities(regions)
	for _, city := range tidy {
		if whole.Overlaid {
			city = city.pinned()
		}
		if err := whole.absorb(city); err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	whole.Name = strings.Join(names, "+")
	whole.Report.City, whole.Report.Synthetic = whole.Name, whole.Synthetic
	return whole.Tidy()
}

func overlapAcrossCities(regions []Area) bool {
	return slices.ContainsFunc(newFinder(regions).overlaps(regions), func(pair [2]int) bool { return regions[pair[0]].City != regions[pair[1]].City })
}

// pinned returns a copy whose points all name their region, and that has nothing placed by position alone.
func (c *City) pinned() *City {
	p, outside := *c, 0
	p.Districts, p.Residences, p.ResidenceValues = nil, nil, Table{}
	homes := newIDSet("residence", lists.Each(c.Residences, residenceID))
	p.Photos = appendWith(nil, c.Photos, func(photo *Photo) {
		if photo.Residence != "" {
			photo.Point, photo.Residence = c.Residences[homes.row(photo.Residence)].Point, ""
		}
	})
	p.Photos = pin(c, p.Photos, &outside, func(photo *Photo) (orb.Point, *string) { return photo.Point, &photo.Region })
	p.POIs = pin(c, c.POIs, &outside, func(poi *POI) (orb.Point, *string) { return poi.Point, &poi.Region })
	p.PointLayers = appendWith(nil, c.PointLayers, func(layer *PointLayer) {
		layer.Items = pin(c, layer.Items, &outside, func(item *Item) (orb.Point, *string) { return item.Point, &item.Region })
	})
	p.Report.Notes = append(slices.Clone(c.Report.Notes), fmt.Sprintf(
		"it overlaps another city of the merge, which leaves out its %d districts, %d residences and %d points in no region", len(c.Districts), len(c.Residences), outside))
	return &p
}

// pin returns the items that lie in a region, with that region filled in, and counts the others.
func pin[T any](c *City, items []T, outside *int, place func(*T) (orb.Point, *string)) (kept []T) {
	points := lists.Each(items, func(item *T) orb.Point { point, _ := place(item); return point })
	for i, row := range c.Locate(Region, points) {
		item := items[i]
		if _, region := place(&item); *region == "" && row < 0 {
			*outside++
			continue
		} else if *region == "" {
			*region = c.Regions[row].ID
		}
		kept = append(kept, item)
	}
	return kept
}

// prefix turns a city's ids into those of a merged city.
type prefix string

func (p prefix) id(id *string) string {
	if *id != "" {
		return string(p) + "/" + *id
	}
	return ""
}

func (p prefix) area(a *Area) Area { return Area{p.id(&a.ID), a.Name, a.Shape, string(p)} }

func (p prefix) table(t Table) Table { return Table{lists.Each(t.IDs, p.id), t.Columns} }

// appendWith appends copies of items, each changed by edit.
func appendWith[T any](list, items []T, edit func(*T)) []T {
	list = append(list, items...)
	for i := len(list) - len(items); i < len(list); i++ {
		edit(&list[i])
	}
	return list
}

func (c *City) absorb(other *City) error {
	p := prefix(other.Name)
	c.Synthetic = c.Synthetic || other.Synthetic
	c.Regions = append(c.Regions, lists.Each(other.Regions, p.area)...)
	c.Districts = append(c.Districts, lists.Each(other.Districts, p.area)...)
	c.Residences = appendWith(c.Residences, other.Residences, func(r *Residence) { r.ID = p.id(&r.ID) })
	c.POIs = appendWith(c.POIs, other.POIs, func(poi *POI) { poi.ID, poi.Region = p.id(&poi.ID), p.id(&poi.Region) })
	c.POICounts = appendWith(c.POICounts, other.POICounts, func(n *Count) { n.Region = p.id(&n.Region) })
	c.Photos = appendWith(c.Photos, other.Photos, func(photo *Photo) {
		photo.Region, photo.Residence = p.id(&photo.Region), p.id(&photo.Residence)
	})
	c.Flows.absorb(other.Flows, p)
	for _, layer := range other.PointLayers {
		i := slices.IndexFunc(c.PointLayers, func(l PointLayer) bool { return l.Name == layer.Name })
		if i < 0 {
			i, c.PointLayers = len(c.PointLayers), append(c.PointLayers, PointLayer{Name: layer.Name})
		}
		c.PointLayers[i].Items = appendWith(c.PointLayers[i].Items, layer.Items, func(item *Item) { item.Region = p.id(&item.Region) })
	}
	for _, layer := range other.LinkLayers {
		i := slices.IndexFunc(c.LinkLayers, func(l LinkLayer) bool { return l.Name == layer.Name })
		if i < 0 {
			i, c.LinkLayers = len(c.LinkLayers), append(c.LinkLayers, LinkLayer{Name: layer.Name, Reciprocal: layer.Reciprocal})
		}
		if c.LinkLayers[i].Reciprocal != layer.Reciprocal {
			return fmt.Errorf("the layer %q is reciprocal in one city and directed in another: rename one", layer.Name)
		}
		c.LinkLayers[i].absorb(layer.Links, p)
	}
	return cmp.Or(c.Targets.stack(p.table(other.Targets)), c.ResidenceValues.stack(p.table(other.ResidenceValues)), c.Report.absorb(other.Report, p))
}

func (l *Links) absorb(other Links, p prefix) {
	shift := func(end *int32) { *end += int32(len(l.IDs)) }
	l.From, l.To = appendWith(l.From, other.From, shift), appendWith(l.To, other.To, shift)
	l.Weight = append(l.Weight, other.Weight...)
	l.IDs = append(l.IDs, lists.Each(other.IDs, p.id)...)
}

func (r *Report) absorb(other Report, p prefix) error {
	r.Layers = appendWith(r.Layers, other.Layers, func(layer *LayerReport) { layer.Name = p.id(&layer.Name) })
	r.Empty = append(r.Empty, lists.Each(other.Empty, p.id)...)
	r.Islands = append(r.Islands, lists.Each(other.Islands, p.id)...)
	r.Notes = append(r.Notes, lists.Each(other.Notes, func(note *string) string { return string(p) + ": " + *note })...)
	return r.Coverage.stack(p.table(other.Coverage))
}
