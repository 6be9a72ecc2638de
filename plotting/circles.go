package plotting

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/geo"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/paint"
)

// Circles maps the living circles around some residences, or around regions' centres in a city that
// has none, with the POIs inside them coloured by category. See [Radius].
func Circles(city *datasets.City, ids []string, options ...Option) (*Figure, error) {
	s := settings{title: "Living circles", level: datasets.Circle}.with(options)
	_, places, err := s.places(city, ids)
	if err != nil {
		return nil, err
	}
	return s.atlas(s.circles(city, places, commonCategories(places)))
}

// commonCategories picks the few that get a colour or a bar of their own.
func commonCategories(places []place) []string {
	all := tallyOf(nil, nil)
	for _, p := range places {
		for category, n := range tallyOf(p.pois, p.counts).pois {
			all.pois[category] += n
		}
	}
	return all.commonest(6)
}

func (s settings) circles(city *datasets.City, places []place, categories []string) atlas {
	a := atlas{ground: groundAround(centresOf(places), 1.3*s.radiusKm)}
	a.legend.keys = []key{{"centre", ink, dot}}
	for i, category := range categories {
		a.legend.keys = append(a.legend.keys, key{category, classColour(i), dot})
	}
	if len(city.POIs) > 0 {
		a.legend.keys = append(a.legend.keys, key{"other POIs", noValue, dot})
	}
	a.marks = func(m sheet) {
		m.backdrop(backdropOf(city))
		for _, p := range places {
			m.Shape(translucent(white, 0.75), noPen, m.rings(circleAround(p.centre, s.radiusKm))...)
		}
		radius := min(2.2, max(1, 0.03*s.radiusKm*m.pointsPerKm()))
		for _, poi := range city.POIs {
			m.dot(poi.Point, 0.7*radius, noValue, noPen)
		}
		for _, p := range places {
			for _, poi := range p.pois {
				m.dot(poi.Point, radius, categoryColour(poi, categories), noPen)
			}
		}
		for _, p := range places {
			m.Shape(paint.None, inkPen, m.rings(circleAround(p.centre, s.radiusKm))...)
			m.dot(p.centre, 3.2, ink, haloPen)
		}
		m.name(places)
	}
	return a
}

func categoryColour(poi datasets.POI, categories []string) color.NRGBA {
	if i := slices.IndexFunc(categories, func(c string) bool { return slices.Contains(poi.Categories, c) }); i >= 0 {
		return classColour(i)
	}
	return noValue
}

func circleAround(centre orb.Point, km float64) orb.MultiPolygon {
	ring := make(orb.Ring, 121)
	for i := range ring {
		ring[i] = geo.PointAtBearingAndDistance(centre, 3*float64(i), 1000*km)
	}
	return orb.MultiPolygon{{ring}}
}

// name labels each place on the first side of it that is free, and not at all if none is.
func (s sheet) name(places []place) {
	taken := lists.Map(places, func(p place) paint.Box { return paint.Around(s.at(p.centre), 8, 8) })
	for _, p := range places {
		text, at := smallText.Shorten(p.ID, s.box.Width()/2), s.at(p.centre)
		width := smallText.Width(text) + 4
		for _, shift := range []orb.Point{{0, -10}, {0, 10}, {width/2 + 5, 0}, {-width/2 - 5, 0}} {
			box := paint.Around(orb.Point{at[0] + shift[0], at[1] + shift[1]}, width, 10)
			inside := s.window().Contains(orb.Point{box.Left, box.Top}) && s.window().Contains(orb.Point{box.Right, box.Bottom})
			if inside && !slices.ContainsFunc(taken, box.Overlaps) {
				s.Rect(translucent(white, 0.85), noPen, box)
				s.Text(smallText.Centred(), box.Centre(), text)
				taken = append(taken, box)
				break
			}
		}
	}
}

// CircleData draws all that one living circle holds: its map, its POIs by category, its
// description and its photos.
func CircleData(city *datasets.City, id string, options ...Option) (*Figure, error) {
	s := settings{title: "The living circle of " + id, level: datasets.Circle}.with(options)
	_, places, err := s.places(city, []string{id})
	if err != nil {
		return nil, err
	}
	p, categories := places[0], commonCategories(places)
	row := []*Figure{{title: "Map", width: 220, height: 200, body: s.circles(city, places, categories).draw}}
	if t := tallyOf(p.pois, nil); len(categories) > 0 {
		names := t.commonest(10)
		bars, err := settings{title: count(len(p.pois), "POI") + " (p)", xLabel: "POIs"}.
			bars(names, []Series{{Values: lists.Map(names, func(name string) float64 { return t.pois[name] })}}, func(_, bar int) color.NRGBA {
				return categoryColour(datasets.POI{Categories: names[bar : bar+1]}, categories)
			})
		if err != nil {
			return nil, err
		}
		bars.width, bars.height = 260, 200
		row = append(row, bars)
	}
	top, err := settings{}.grid(2, row)
	if err != nil {
		return nil, err
	}
	rows := []*Figure{top}
	if p.text != "" {
		rows = append(rows, passage("Description (t)", p.text))
	}
	pictures, err := p.pictures()
	if err != nil {
		return nil, err
	}
	if len(pictures) > 0 {
		rows = append(rows, strip(fmt.Sprintf("%s (v)", count(len(p.photos), "photo")), pictures))
	}
	return s.grid(1, rows)
}

func passage(title, text string) *Figure {
	return &Figure{title: title, width: 220, height: 30, body: func(page *paint.Page, box paint.Box) float64 {
		return page.Lines(labelText, orb.Point{box.Left, box.Top}, labelText.Wrap(labelText.Shorten(text, 3*box.Width()), box.Width()))
	}}
}
