package plotting

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
)

var errNoCity = errors.New("there is no city: load one with datasets.Load, and check its error")

// units are the things that a map colours: areas, or residences over a backdrop of areas.
type units struct {
	level  datasets.Level
	areas  []datasets.Area // with no Shape for residences
	points []orb.Point     // only for residences
	under  []datasets.Area
}

func unitsAt(city *datasets.City, level datasets.Level) units {
	switch {
	case level == datasets.District:
		return units{level: level, areas: city.Districts}
	case level == datasets.Circle && len(city.Residences) > 0:
		u := units{level: level, under: backdropOf(city)}
		merged := len(u.under) > 0 && u.under[0].City != ""
		for _, residence := range city.Residences {
			area := datasets.Area{ID: residence.ID}
			if merged {
				area.City, _, _ = strings.Cut(residence.ID, "/")
			}
			u.areas, u.points = append(u.areas, area), append(u.points, residence.Point)
		}
		return u
	}
	return units{level: level, areas: city.Regions}
}

func backdropOf(city *datasets.City) []datasets.Area {
	if len(city.Regions) > 0 {
		return city.Regions
	}
	return city.Districts
}

// unitsNamed finds the level that most of the ids belong to, unless one is given, and each unit's
// position among the ids, or -1.
func (s *settings) unitsNamed(city *datasets.City, ids []string) (units, []int, error) {
	if len(ids) == 0 {
		return units{}, nil, errors.New("there are no rows to map")
	}
	position := positions(ids)
	for i, id := range ids {
		if position[id] != i {
			return units{}, nil, fmt.Errorf("id %q has two rows, so its colour is ambiguous", id)
		}
	}
	levels := []datasets.Level{datasets.Region, datasets.District, datasets.Circle}
	if s.level != "" {
		if !slices.Contains(levels, s.level) {
			return units{}, nil, fmt.Errorf("there is no level %q: use region, district or circle", s.level)
		}
		levels = []datasets.Level{s.level}
	}
	var best, rival units
	var bestRows []int
	most := 0
	for _, level := range levels {
		if level == datasets.Circle && s.level == "" && len(city.Residences) == 0 {
			continue
		}
		u := unitsAt(city, level)
		rows, found := rowsOf(u.ids(), position)
		if found > most {
			best, bestRows, most, rival = u, rows, found, units{}
		} else if found == most {
			rival = u
		}
	}
	switch {
	case most == 0:
		return units{}, nil, fmt.Errorf("none of the ids, such as %q, is in %s: check that both come from the same city and level", ids[0], city.Name)
	case rival.level != "":
		return units{}, nil, fmt.Errorf("the ids name both %ss and %ss: say which with plotting.At", best.level, rival.level)
	case !best.located():
		return units{}, nil, errNoGeometry(city)
	case most < len(ids):
		s.notes = append(s.notes, fmt.Sprintf("Left out: %s not in the city.", count(len(ids)-most, "id")))
	}
	return best, bestRows, best.checkPositions()
}

// checkPositions guards against a city that was edited in Go after it was checked.
func (u units) checkPositions() error {
	lost := func(p orb.Point) bool { return !finite(p[0] + p[1]) }
	if i := slices.IndexFunc(u.points, lost); i >= 0 {
		return fmt.Errorf("residence %q has a position that is NaN or infinite", u.areas[i].ID)
	}
	for _, area := range slices.Concat(u.areas, u.under) {
		for _, polygon := range area.Shape {
			if slices.ContainsFunc(polygon, func(ring orb.Ring) bool { return slices.ContainsFunc(ring, lost) }) {
				return fmt.Errorf("area %q has a vertex that is NaN or infinite", area.ID)
			}
		}
	}
	return nil
}

func errNoGeometry(city *datasets.City) error {
	return fmt.Errorf("%s has ids but no polygons, so it cannot be mapped", city.Name)
}

func (u units) located() bool {
	return len(u.points) > 0 || slices.ContainsFunc(u.areas, func(a datasets.Area) bool { return len(a.Shape) > 0 })
}

// ground leaves out a few residences that stray beyond all areas, since one wrong position would
// shrink the city to a speck.
func (u units) ground() ground {
	if u.points != nil && (units{areas: u.under}).located() {
		g := groundOver(u.under, nil)
		if strays := keep(u.points, func(p orb.Point) bool { return !g.bound.Contains(g.km(p)) }); len(strays) <= len(u.points)/50 {
			return g
		}
	}
	return u.wholeGround()
}

func (u units) wholeGround() ground { return groundOver(slices.Concat(u.areas, u.under), u.points) }

// centres leaves out rows that have no geometry.
func (u units) centres(rows []int) []orb.Point {
	if u.points != nil {
		return take(u.points, rows, orb.Point{})
	}
	located := keep(rows, func(row int) bool { return len(u.areas[row].Shape) > 0 })
	return lists.Map(located, func(row int) orb.Point { return u.areas[row].Shape.Bound().Center() })
}

// cities lists the cities that were merged, or holds one empty name.
func (u units) cities() []string {
	var names []string
	for _, area := range u.areas {
		if !slices.Contains(names, area.City) {
			names = append(names, area.City)
		}
	}
	return names
}

// within returns the part that lies in one of the merged cities, and the rows that it keeps.
func (u units) within(city string) (part units, rows []int) {
	for i, area := range u.areas {
		if area.City == city {
			rows = append(rows, i)
		}
	}
	part = units{level: u.level, areas: take(u.areas, rows, datasets.Area{})}
	if u.points != nil {
		part.points = take(u.points, rows, orb.Point{})
		part.under = slices.DeleteFunc(slices.Clone(u.under), func(a datasets.Area) bool { return a.City != city })
	}
	return part, rows
}

func (u units) ids() []string {
	return lists.Map(u.areas, func(a datasets.Area) string { return a.ID })
}
