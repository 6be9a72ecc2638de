package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
)

const circleKm = 1

// Radius sets the radius of living circles, in metres. The default is 1,000.
func Radius(metres float64) Option { return func(s *settings) { s.radiusKm = metres / 1000 } }

// place is one region, district or living circle, with what lies in it.
type place struct {
	datasets.Area
	centre orb.Point
	text   string
	pois   []datasets.POI
	counts []datasets.Count
	photos []datasets.Photo
}

// places looks ids up at one level, and gathers their POIs and photos.
func (s *settings) places(city *datasets.City, ids []string) (units, []place, error) {
	s.radiusKm = cmp.Or(s.radiusKm, circleKm)
	switch {
	case city == nil:
		return units{}, nil, errNoCity
	case len(ids) == 0 || len(ids) > mostPanels:
		return units{}, nil, fmt.Errorf("give from 1 to %d ids, not %d", mostPanels, len(ids))
	case !(s.radiusKm > 0 && s.radiusKm <= 100):
		return units{}, nil, errors.New("a circle's radius must be above 0 and at most 100,000 metres")
	}
	s.notes = append(s.notes, caveats(city.Synthetic)...)
	u, _, err := s.unitsNamed(city, distinct(ids))
	if err != nil {
		return units{}, nil, err
	}
	rows, _ := rowsOf(ids, positions(u.ids()))
	if i := slices.Index(rows, -1); i >= 0 {
		return units{}, nil, fmt.Errorf("%s has no %s %q", city.Name, u.level, ids[i])
	}
	return u, lists.Map(rows, func(row int) place {
		p := place{Area: u.areas[row]}
		if u.points != nil {
			p.centre, p.text = u.points[row], city.Residences[row].Text
		} else {
			p.centre = spatial.Centroid(p.Shape)
		}
		p.gather(city, u.level, s.radiusKm)
		return p
	}), nil
}

func (p *place) gather(city *datasets.City, level datasets.Level, radiusKm float64) {
	centre, alone := spatial.ToXYZ(p.centre), spatial.NewLocator([]orb.MultiPolygon{p.Shape})
	holds := func(point orb.Point) bool {
		if level == datasets.Circle {
			return centre.Km(spatial.ToXYZ(point)) <= radiusKm
		}
		return alone.Locate(point) == 0
	}
	p.pois = keep(city.POIs, func(poi datasets.POI) bool { return holds(poi.Point) })
	if level == datasets.Region {
		p.counts = keep(city.POICounts, func(c datasets.Count) bool { return c.Region == p.ID })
	}
	homes := positions(lists.Map(city.Residences, func(r datasets.Residence) string { return r.ID }))
	p.photos = keep(city.Photos, func(photo datasets.Photo) bool {
		home, atHome := homes[photo.Residence]
		switch {
		case atHome && level == datasets.Circle:
			return photo.Residence == p.ID
		case atHome:
			return holds(city.Residences[home].Point)
		case photo.Region != "":
			return level == datasets.Region && photo.Region == p.ID
		}
		return holds(photo.Point)
	})
}

func (p place) label() string {
	if p.Name == "" || p.Name == p.ID {
		return p.ID
	}
	return p.ID + " " + p.Name
}

func centresOf(places []place) []orb.Point {
	return lists.Map(places, func(p place) orb.Point { return p.centre })
}
