package datasets

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/table"
)

// areas reads regions or districts, in order of id. If they are the boundary of a grid, it returns
// the grid and their ids.
func (s *sheet) areas() (areas []Area, boundary []string) {
	if !s.open([]role{roleID}, byShape) {
		return nil, nil
	}
	id, name, city := s.areaIDColumn(), s.column(roleName), -1
	if _, isDeclared := s.Columns[roleCity.name]; isDeclared {
		city = s.column(roleCity)
	}
	var shapes placer
	if s.rows.HasShapes() || s.has(byShape...) || s.gridded() {
		shapes = s.shapePlacer()
	} else {
		s.note("it has no shapes, so there will be no distances or maps")
	}
	for seen := map[string]int{}; s.next(); {
		area := Area{Name: s.rows.Text(name), City: s.rows.Text(city)}
		if s.gridded() {
			area.ID = s.id(id)
		} else {
			area.ID = s.newID(id, seen)
		}
		if shapes.sheet != nil {
			if area.Shape = shapes.outline(); area.Shape == nil {
				continue
			}
		}
		areas = table.Append(s.rows, areas, area)
	}
	slices.SortFunc(areas, func(a, b Area) int { return strings.Compare(a.ID, b.ID) })
	if !s.gridded() || s.fault() != nil {
		return areas, nil
	}
	if id >= 0 {
		boundary = lists.Each(areas, areaID)
	}
	return s.cover(areas), boundary
}

// areaIDColumn lets names serve as ids where there are no others. A boundary needs neither.
func (s *sheet) areaIDColumn() int {
	_, isDeclared := s.Columns[roleID.name]
	switch {
	case s.gridded() && !isDeclared && len(roleID.among(s.rows.Columns, nil)) != 1:
		return -1
	case !isDeclared && !s.has(roleID) && s.has(roleName):
		s.note("it has no id column, so names serve as ids")
		return s.column(roleName)
	}
	return s.need(roleID)
}

func (s *sheet) cover(boundary []Area) (cells []Area) {
	var err error
	if s.Tiles != 0 {
		cells, err = Tiles(boundary, s.Tiles)
	} else {
		cells, err = Hexagons(boundary, s.Hexagons)
	}
	if err != nil {
		s.refuse("%w", err)
	}
	s.note("it is the boundary of %d cells, each %v m across", len(cells), s.Tiles+s.Hexagons)
	return cells
}

// outline returns the current row's polygons. Without any, it drops the row or fails.
func (p placer) outline() orb.MultiPolygon {
	geometry := p.shape()
	shape := polygonsOf(geometry)
	switch {
	case geometry == nil:
		p.unplaced(p.DropUnplaced)
	case len(shape) == 0:
		p.rows.Fail(p.wkt, fmt.Errorf("its geometry is a %s, but an area needs polygons", geometry.GeoJSONType()))
	case checkShape(shape) != nil:
		p.rows.Fail(p.wkt, checkShape(shape))
	case !slices.ContainsFunc(shape, func(part orb.Polygon) bool { return part[0].Orientation() != 0 }):
		p.rows.Fail(p.wkt, errors.New("its polygon has no area: repair or remove it"))
	default:
		return shape
	}
	return nil
}

// polygonsOf ignores the stray lines and points that clipping leaves in a collection.
func polygonsOf(geometry orb.Geometry) (shape orb.MultiPolygon) {
	switch g := geometry.(type) {
	case orb.Polygon:
		return orb.MultiPolygon{g}
	case orb.MultiPolygon:
		return g
	case orb.Collection:
		for _, member := range g {
			shape = append(shape, polygonsOf(member)...)
		}
	}
	return shape
}
