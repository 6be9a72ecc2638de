package datasets

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
)

// Tiles returns the squares, of that many metres a side, that overlap the boundary. Their ids
// give row and column from the south-west, as in t03_12.
func Tiles(boundary []Area, metres float64) ([]Area, error) {
	return grid(boundary, spatial.Squares(metres/1000), "t")
}

// Hexagons is Tiles for hexagons whose centres are that many metres apart.
func Hexagons(boundary []Area, metres float64) ([]Area, error) {
	return grid(boundary, spatial.Hexagons(metres/1000), "h")
}

func grid(boundary []Area, lattice spatial.Lattice, letter string) ([]Area, error) {
	var whole orb.MultiPolygon
	for _, area := range boundary {
		whole = append(whole, area.Shape...)
	}
	if len(whole) == 0 {
		return nil, errors.New("the boundary has no shapes to cover")
	}
	if err := checkShape(whole); err != nil {
		return nil, fmt.Errorf("the boundary: %w", err)
	}
	cells, err := lattice.Cover(whole)
	digits := 0
	for _, cell := range cells {
		digits = max(digits, len(strconv.Itoa(max(cell.Row, cell.Col))))
	}
	return lists.Each(cells, func(cell *spatial.Cell) Area {
		return Area{ID: fmt.Sprintf("%s%0*d_%0*d", letter, digits, cell.Row, digits, cell.Col), Shape: orb.MultiPolygon{{cell.Outline}}}
	}), err
}

// WithRegions returns the city on other regions, such as Tiles or some of its own. Points follow.
// What is known only by region id (counts, links, targets) stays for the regions that remain, and
// the Report counts the rest as dropped. It keeps its notes, such as the credits for sources.
func (c *City) WithRegions(regions []Area) (*City, error) {
	city, err := c.Tidy()
	if err != nil {
		return nil, err
	}
	m := move{remaining: newIDSet("region", lists.Each(regions, areaID)), dropped: map[string]int{}}
	city.Regions = regions
	city.POIs = keep(m, layerPOIs, city.POIs, func(poi POI) string { return poi.Region })
	city.POICounts = keep(m, layerCounts, city.POICounts, func(n Count) string { return n.Region })
	city.Photos = keep(m, layerPhotos, city.Photos, func(p Photo) string { return p.Region })
	city.Flows = m.links(layerFlows, city.Flows)
	for i, layer := range city.PointLayers {
		city.PointLayers[i].Items = keep(m, layer.Name, layer.Items, func(item Item) string { return item.Region })
	}
	for i, layer := range city.LinkLayers {
		city.LinkLayers[i].Links = m.links(layer.Name, layer.Links)
	}
	city.Targets = m.labels(city.Targets)
	if city, err = city.Tidy(); err != nil {
		return nil, err
	}
	city.resurvey()
	m.account(&city.Report)
	return city, nil
}

// move counts, by layer, the records whose region does not remain.
type move struct {
	remaining *idSet
	dropped   map[string]int
}

func keep[T any](m move, layer string, records []T, region func(T) string) []T {
	kept := slices.DeleteFunc(slices.Clone(records), func(record T) bool { return region(record) != "" && m.remaining.row(region(record)) < 0 })
	m.dropped[layer] = len(records) - len(kept)
	return kept
}

func (m move) links(layer string, links Links) Links {
	kept, rows := Links{IDs: m.remaining.ids}, lists.Map(links.IDs, m.remaining.row)
	for k, weight := range links.Weight {
		if from, to := rows[links.From[k]], rows[links.To[k]]; from >= 0 && to >= 0 {
			kept.add(from, to, float64(weight))
		}
	}
	m.dropped[layer] = links.Len() - kept.Len()
	return kept
}

func (m move) labels(t Table) Table {
	rows := keep(m, layerTargets, orderOf(t.IDs), func(row int) string { return t.IDs[row] })
	if len(rows) == 0 {
		return Table{}
	}
	return Table{lists.Take(t.IDs, rows), appendWith(nil, t.Columns, func(c *Column) { c.Values = lists.Take(c.Values, rows) })}
}

func (m move) account(report *Report) {
	for _, name := range slices.Sorted(maps.Keys(m.dropped)) {
		if rows := m.dropped[name]; rows > 0 {
			i := slices.IndexFunc(report.Layers, func(l LayerReport) bool { return l.Name == name })
			if i < 0 {
				i, report.Layers = len(report.Layers), append(report.Layers, LayerReport{Name: name})
			}
			report.Layers[i].Read += rows
			report.Layers[i].Dropped = []Drop{{Reason: "its region is not among the new ones", Rows: rows}}
		}
	}
}
