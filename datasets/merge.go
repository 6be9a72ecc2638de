package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Merge joins cities into one, so that they are embedded in one space. Each id becomes name/id,
// and each area records its city. Layers and labels of one name are joined. Cities must not overlap.
func Merge(cities ...*City) (*City, error) {
	if len(cities) == 0 {
		return nil, errors.New("there are no cities to merge")
	}
	var whole City
	var names []string
	for _, given := range cities {
		city, err := given.Tidy()
		if err != nil {
			return nil, fmt.Errorf("city %d of the merge: %w", len(names)+1, err)
		}
		if city.Name == "" || slices.Contains(names, city.Name) {
			return nil, fmt.Errorf("city %d of the merge is named %q: give each a Name of its own", len(names)+1, city.Name)
		}
		names = append(names, city.Name)
		if err := whole.absorb(city); err != nil {
			return nil, err
		}
	}
	for _, pair := range newFinder(whole.Regions).overlaps(whole.Regions) {
		if a, b := whole.Regions[pair[0]], whole.Regions[pair[1]]; a.City != b.City {
			return nil, fmt.Errorf("%s and %s overlap, so their points would be mixed up: merge cities that lie apart", a.ID, b.ID)
		}
	}
	slices.Sort(names)
	whole.Name = strings.Join(names, "+")
	whole.Report.City, whole.Report.Synthetic = whole.Name, whole.Synthetic
	return whole.Tidy()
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

func (p prefix) table(t Table) Table { return Table{each(t.IDs, p.id), t.Columns} }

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
	c.Regions = append(c.Regions, each(other.Regions, p.area)...)
	c.Districts = append(c.Districts, each(other.Districts, p.area)...)
	c.Residences = appendWith(c.Residences, other.Residences, func(r *Residence) { r.ID = p.id(&r.ID) })
	c.POIs = appendWith(c.POIs, other.POIs, func(poi *POI) { poi.ID = p.id(&poi.ID) })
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
	l.IDs = append(l.IDs, each(other.IDs, p.id)...)
}

func (r *Report) absorb(other Report, p prefix) error {
	r.Layers = appendWith(r.Layers, other.Layers, func(layer *LayerReport) { layer.Name = p.id(&layer.Name) })
	r.Empty = append(r.Empty, each(other.Empty, p.id)...)
	r.Islands = append(r.Islands, each(other.Islands, p.id)...)
	r.Notes = append(r.Notes, each(other.Notes, func(note *string) string { return string(p) + ": " + *note })...)
	return r.Coverage.stack(p.table(other.Coverage))
}
