package datasets

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/spatial"
)

// The names of the fixed layers, in reports and in city.yaml.
const (
	layerRegions       = "regions"
	layerDistricts     = "districts"
	layerResidences    = "residences"
	layerPOIs          = "pois"
	layerCounts        = "poi_counts"
	layerReviews       = "reviews"
	layerPhotos        = "photos"
	layerPhotoFeatures = "photo_features"
	layerFlows         = "flows"
	layerTargets       = "targets"
)

// Check reports on a city that was built or edited in Go, as Load does on files.
func (c *City) Check() (Report, error) {
	city, err := c.Tidy()
	if err != nil {
		return Report{}, err
	}
	return city.survey(), nil
}

// surveyor counts what each layer of a tidy city puts in each area.
type surveyor struct {
	Report
	finder
	regions *idSet
}

func (c *City) survey() Report { return c.surveyWith(newFinder(c.Regions)) }

const overlapNote = "areas overlap, such as "

// resurvey renews the report of a city that was cut. Its notes stay, but for the one that a survey makes.
func (c *City) resurvey() {
	notes := slices.DeleteFunc(slices.Clone(c.Report.Notes), func(note string) bool { return strings.Contains(note, overlapNote) })
	c.Report = c.survey()
	c.Report.Notes = append(notes, c.Report.Notes...)
}

// surveyWith takes the finder of the regions, which reading has made already.
func (c *City) surveyWith(onMap finder) Report {
	areas := c.Regions
	if len(areas) == 0 {
		areas, onMap = c.Districts, newFinder(c.Districts)
	}
	s := surveyor{Report{City: c.Name, Synthetic: c.Synthetic}, onMap, newIDSet("region", c.ids(Region))}
	s.Coverage.IDs = lists.Each(areas, areaID)
	s.whole(layerRegions, len(c.Regions))
	s.whole(layerDistricts, len(c.Districts))
	var islands []int
	var overlaps [][2]int
	parallel.Do(func() { s.layers(c) }, func() { islands, overlaps = s.locator.Isolated(), s.overlaps(areas) })
	if len(areas) > 1 && len(islands) > 0 {
		s.Islands = lists.Take(s.Coverage.IDs, islands)
	}
	if len(overlaps) > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf(overlapNote+"%s and %s: a point in several counts for the lowest id",
			areas[overlaps[0][0]].ID, areas[overlaps[0][1]].ID))
	}
	return s.Report
}

func (s *surveyor) layers(c *City) {
	s.pointLayers(c)
	s.links(layerFlows, c.Flows)
	for _, layer := range c.LinkLayers {
		s.links(layer.Name, layer.Links)
	}
	s.findEmpty()
	if len(c.Regions) > 0 {
		s.placed(layerTargets, len(c.Targets.IDs), func(i int) (orb.Point, string, float64) { return orb.Point{}, c.Targets.IDs[i], c.Targets.filled(i) })
	} else {
		s.whole(layerTargets, len(c.Targets.IDs))
	}
}

func (s *surveyor) pointLayers(c *City) {
	s.placed(layerResidences, len(c.Residences), func(i int) (orb.Point, string, float64) { return c.Residences[i].Point, "", 1 })
	s.placed(layerPOIs, len(c.POIs), func(i int) (orb.Point, string, float64) { return c.POIs[i].Point, c.POIs[i].Region, 1 })
	s.placed(layerCounts, len(c.POICounts), func(i int) (orb.Point, string, float64) {
		return orb.Point{}, c.POICounts[i].Region, c.POICounts[i].Count
	})
	var reviewed []*POI
	for i := range c.POIs {
		for range c.POIs[i].Reviews {
			reviewed = append(reviewed, &c.POIs[i])
		}
	}
	s.placed(layerReviews, len(reviewed), func(i int) (orb.Point, string, float64) { return reviewed[i].Point, reviewed[i].Region, 1 })
	homes := newIDSet("residence", c.ids(Circle))
	s.placed(layerPhotos, len(c.Photos), func(i int) (orb.Point, string, float64) {
		if home := c.Photos[i].Residence; home != "" {
			return c.Residences[homes.row(home)].Point, c.Photos[i].Region, 1
		}
		return c.Photos[i].Point, c.Photos[i].Region, 1
	})
	for _, layer := range c.PointLayers {
		s.placed(layer.Name, len(layer.Items), func(i int) (orb.Point, string, float64) { return layer.Items[i].Point, layer.Items[i].Region, 1 })
	}
}

func (s *surveyor) whole(name string, rows int) {
	if rows > 0 {
		s.Layers = append(s.Layers, LayerReport{Name: name, Read: rows, Joined: rows})
	}
}

// placed surveys n records, each of which is placed by a region's id or else by a point.
func (s *surveyor) placed(name string, n int, record func(i int) (at orb.Point, region string, amount float64)) {
	if n == 0 {
		return
	}
	rows, weights := make([]int32, n), make([]float64, n)
	parallel.Chunks(n, 4096, func(from, to int) {
		for i := from; i < to; i++ {
			at, region, amount := record(i)
			if weights[i] = amount; region != "" {
				rows[i] = s.regions.row(region)
			} else {
				rows[i] = int32(s.row(at))
			}
		}
	})
	layer, amounts := LayerReport{Name: name, Read: n}, make([]float64, len(s.Coverage.IDs))
	for i, row := range rows {
		if row >= 0 {
			amounts[row] += weights[i]
		} else if len(amounts) > 0 {
			layer.Outside++
		}
	}
	layer.Joined = n - layer.Outside
	s.Layers = append(s.Layers, layer)
	s.Coverage.Columns = append(s.Coverage.Columns, Column{Name: name, Values: amounts})
}

func (s *surveyor) links(name string, links Links) {
	if links.Len() == 0 {
		return
	}
	amounts := make([]float64, len(links.IDs))
	for k, weight := range links.Weight {
		amounts[links.From[k]] += float64(weight)
		if links.To[k] != links.From[k] {
			amounts[links.To[k]] += float64(weight)
		}
	}
	s.whole(name, links.Len())
	s.Coverage.Columns = append(s.Coverage.Columns, Column{Name: name, Values: amounts})
}

func (s *surveyor) findEmpty() {
	for row, id := range s.Coverage.IDs {
		if !slices.ContainsFunc(s.Coverage.Columns, func(c Column) bool { return c.Values[row] > 0 }) {
			s.Empty = append(s.Empty, id)
		}
	}
}

// overlaps returns pairs of rows: an area that covers its own centre, and another that does too.
func (f finder) overlaps(areas []Area) (pairs [][2]int) {
	if !hasShapes(areas) {
		return nil
	}
	for rank, row := range f.order {
		centre := spatial.Centroid(areas[row].Shape)
		if other := f.locator.LocateExcept(centre, rank); other >= 0 && spatial.NewLocator([]orb.MultiPolygon{areas[row].Shape}).Locate(centre) == 0 {
			pairs = append(pairs, [2]int{row, f.order[other]})
		}
	}
	return pairs
}
