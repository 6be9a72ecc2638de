package datasets

import (
	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/spatial"
)

// Centres returns the ids of a level's units and their centres, in the city's order. Circles are
// the residences, or the regions in a city that has none. Without geometry, points is nil.
func (c *City) Centres(level Level) (ids []string, points []orb.Point) {
	if level == Circle && len(c.Residences) > 0 {
		return c.ids(level), lists.Each(c.Residences, func(r *Residence) orb.Point { return r.Point })
	}
	if areas := c.areas(level); hasShapes(areas) {
		points = lists.Each(areas, func(a *Area) orb.Point { return spatial.Centroid(a.Shape) })
	}
	return c.ids(level), points
}

// Locate returns, for each point, its row in Districts if level is District and else in Regions,
// or -1 if it lies in none. Outlines and the edges of holes count as inside. A point on a shared
// border goes to the area with the lowest id, so it counts once, whatever the order of rows.
func (c *City) Locate(level Level, points []orb.Point) []int {
	return newFinder(c.areas(level)).rows(points)
}

func (c *City) areas(level Level) []Area {
	if level == District {
		return c.Districts
	}
	return c.Regions
}

func (c *City) ids(level Level) []string {
	if level == Circle && len(c.Residences) > 0 {
		return lists.Each(c.Residences, residenceID)
	}
	return lists.Each(c.areas(level), areaID)
}

func areaID(a *Area) string           { return a.ID }
func residenceID(r *Residence) string { return r.ID }
func hasShapes(areas []Area) bool     { return len(areas) > 0 && len(areas[0].Shape) > 0 }

// finder locates points in areas, with ties going to the lowest id.
type finder struct {
	locator *spatial.Locator
	order   []int
}

func newFinder(areas []Area) finder {
	order := orderOf(lists.Each(areas, areaID))
	return finder{spatial.NewLocator(lists.Each(order, func(row *int) orb.MultiPolygon { return areas[*row].Shape })), order}
}

// row returns the area that gets a point, or -1.
func (f finder) row(at orb.Point) int {
	if rank := f.locator.Locate(at); rank >= 0 {
		return f.order[rank]
	}
	return -1
}

func (f finder) covers(at orb.Point) bool { return f.row(at) >= 0 }

func (f finder) rows(points []orb.Point) []int {
	rows := make([]int, len(points))
	parallel.Chunks(len(points), 4096, func(from, to int) {
		for i := from; i < to; i++ {
			rows[i] = f.row(points[i])
		}
	})
	return rows
}
