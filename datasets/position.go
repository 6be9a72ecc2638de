package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"github.com/paulmach/orb/project"

	"github.com/cityvec/cityvec/internal/crs"
	"github.com/cityvec/cityvec/internal/geofile"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/table"
)

// The sets of roles by which a table can place its rows.
var (
	byLonLat = []role{roleLon, roleLat}
	byShape  = []role{roleShape}
)

// placer reads positions: from a pair of columns, a column of WKT, or the file's own shapes.
type placer struct {
	*sheet
	lon, lat, wkt int
	toWGS84       crs.Transform
}

func (s *sheet) hasPositions() bool {
	return s.rows.HasShapes() || s.has(byLonLat...) || s.has(byShape...)
}

// placer takes the columns of position, which it needs.
func (s *sheet) placer() placer {
	_, isDeclared := s.Columns[roleLon.name]
	if !isDeclared && (s.rows.HasShapes() || s.has(byShape...) && !s.has(byLonLat...)) {
		if s.has(byLonLat...) { // copies of the position, which must not pass for labels or features
			s.taken = slices.Concat(s.taken, roleLon.among(s.rows.Columns, nil), roleLat.among(s.rows.Columns, nil))
		}
		return s.shapePlacer()
	}
	if s.has(byShape...) {
		s.column(roleShape)
	}
	return s.pairPlacer(roleLon, roleLat)
}

func (s *sheet) shapePlacer() placer {
	if s.rows.HasShapes() {
		return placer{sheet: s, lon: -1, lat: -1, wkt: -1}
	}
	return placer{s, -1, -1, s.need(roleShape), s.transform()}
}

func (s *sheet) pairPlacer(lon, lat role) placer {
	return placer{s, s.need(lon), s.need(lat), -1, s.transform()}
}

func (s *sheet) transform() crs.Transform {
	transform, err := crs.Parse(s.CRS)
	if err != nil {
		s.refuse("%w", err)
	}
	return transform
}

// shape returns the current row's geometry, or nil if it has none.
func (p placer) shape() orb.Geometry {
	if p.wkt < 0 {
		return p.rows.Shape()
	}
	text := p.rows.Text(p.wkt)
	if text == "" {
		return nil
	}
	shape, err := geofile.ParseShape(text)
	if err != nil || shape == nil {
		p.rows.Fail(p.wkt, err)
		return nil
	}
	return project.Geometry(shape, func(at orb.Point) orb.Point { return p.convert(at, p.wkt) })
}

func (p placer) convert(raw orb.Point, column int) orb.Point {
	at := p.toWGS84(raw)
	if err := checkPoint(at); err != nil && at != raw {
		p.rows.Fail(column, fmt.Errorf("(%v, %v) does not fit the coordinate system %s: declare the right one", raw[0], raw[1], p.CRS))
	} else {
		p.rows.Fail(column, err)
	}
	return at
}

// peek returns the current row's position, if it has one. A polygon or line stands at its centre.
func (p placer) peek() (at orb.Point, placed bool) {
	if p.lon < 0 {
		shape := p.shape()
		if at, placed = shape.(orb.Point); !placed && shape != nil {
			at, _ = planar.CentroidArea(shape)
		}
		return at, shape != nil
	}
	at = orb.Point{p.rows.Number(p.lon), p.rows.Number(p.lat)}
	if math.IsNaN(at[0] + at[1]) {
		return orb.Point{}, false
	}
	if math.Abs(at[0]) > 180 {
		return p.convert(at, p.lon), true
	}
	return p.convert(at, p.lat), true
}

// point is peek for a row that needs a position. Without one, it drops the row or fails.
func (p placer) point() (at orb.Point, placed bool) {
	if at, placed = p.peek(); placed {
		p.spot(at)
	} else {
		p.unplaced(p.DropUnplaced)
	}
	return at, placed
}

func (p placer) unplaced(mayDrop bool) {
	column := max(p.lon, p.wkt)
	if !math.IsNaN(p.rows.Number(p.lon)) {
		column = p.lat
	}
	if mayDrop {
		p.drop("it has no position")
	} else {
		p.rows.Fail(column, errors.New("the position is missing or its geometry is null: fill it in, or drop such rows with drop_unplaced: true"))
	}
}

// spots holds the positions that a source gave, to check at the end that they lie in the city.
type spots struct {
	points []orb.Point
	blame  func(cause error) error // names the first of them
}

func (p placer) spot(at orb.Point) {
	spots := &p.ledger.spots
	if spots.points = table.Append(p.rows, spots.points, at); spots.blame == nil {
		first := p.rows.Fault(max(p.lon, p.wkt), errors.New(""))
		spots.blame = func(cause error) error { return fmt.Errorf("%s%w", first.Error(), cause) }
	}
}

// checkPlaces refuses a layer that lies outside the city, and says so if swapping would mend it.
func (r *reading) checkPlaces(ledgers []*ledger) error {
	if c := &r.city; hasShapes(c.Regions) && hasShapes(c.Districts) {
		if _, centres := c.Centres(Region); !slices.ContainsFunc(centres, newFinder(c.Districts).covers) {
			return fmt.Errorf("%s: the layer joins to nothing, since no region lies in a district: check that it is for this city, that longitude comes first, and its crs", within(r.root, r.files.Districts.File))
		}
	}
	inside := r.city.extent(r.regionsOnMap)
	for _, l := range ledgers {
		if len(l.spots.points) == 0 {
			continue
		}
		if inside == nil {
			return l.spots.blame(errNoShapes)
		}
		if err := checkInside(l.spots.points, inside); err != nil {
			return l.spots.blame(err)
		}
	}
	return nil
}

// extent returns a test of whether a point is in the city, or nil if the city has no place.
func (c *City) extent(regions func() finder) func(orb.Point) bool {
	switch {
	case hasShapes(c.Regions):
		return regions().covers
	case hasShapes(c.Districts):
		return newFinder(c.Districts).covers
	case len(c.Residences) > 0:
		const margin = 0.1 // degrees, which is beyond any living circle
		return orb.MultiPoint(lists.Each(c.Residences, func(r *Residence) orb.Point { return r.Point })).Bound().Pad(margin).Contains
	}
	return nil
}

func checkInside(points []orb.Point, inside func(orb.Point) bool) error {
	asGiven, swapped := 0, 0
	for i, at := range points {
		if inside(at) {
			asGiven++
		} else if inside(orb.Point{at[1], at[0]}) {
			swapped++
		}
		if left := len(points) - i - 1; asGiven > swapped+left || asGiven > 100+10*swapped {
			return nil
		}
	}
	switch {
	case swapped > asGiven:
		return fmt.Errorf("longitude and latitude look swapped, here or in the areas: %d of %d rows lie in the city as given and %d once swapped; rename the columns, or declare them, as in columns: {lon: NAME, lat: NAME}",
			asGiven, len(points), swapped)
	case asGiven == 0:
		return fmt.Errorf("the layer joins to nothing: none of its %d rows lies in the city, and the first is at (%.5f, %.5f); check that it is for this city, and declare its crs", len(points), points[0][0], points[0][1])
	}
	return nil
}
