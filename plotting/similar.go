package plotting

import (
	"fmt"
	"image/color"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
)

// Similar maps a unit with its closest and its farthest match, and compares their POIs.
// [PhotoStrip] shows their photos.
func Similar(city *datasets.City, matches *eval.Matches, options ...Option) (*Figure, error) {
	if matches == nil || len(matches.Most) == 0 || len(matches.Least) == 0 {
		return nil, errNoResult("matches", "eval.Similar")
	}
	s := from(matches.Origin).headed("Most and least like %s", matches.ID).with(options)
	s.assume(matches.Level, true)
	most, least := matches.Most[0], matches.Least[0]
	u, places, err := s.places(city, []string{matches.ID, most.ID, least.ID})
	if err != nil {
		return nil, err
	}
	keys := []key{
		{places[0].label(), ink, dot},
		{fmt.Sprintf("closest, cosine %s: %s", Number(most.Cosine, 2), places[1].label()), blue, dot},
		{fmt.Sprintf("farthest, cosine %s: %s", Number(least.Cosine, 2), places[2].label()), orange, dot},
	}
	a := atlas{u.ground().including(centresOf(places)), legend{keys: keys}, func(m sheet) {
		m.backdrop(slices.Concat(u.under, u.areas))
		for i, p := range slices.Backward(places) {
			shape := p.Shape
			if u.level == datasets.Circle {
				shape = circleAround(p.centre, s.radiusKm)
			}
			m.Shape(translucent(keys[i].colour, 0.3), noPen, m.rings(shape)...)
			m.dot(p.centre, 3.5, keys[i].colour, haloPen)
		}
	}}
	figures := []*Figure{{title: "Where they are", width: 260, height: 210, body: a.draw}}
	if categories := commonCategories(places); len(categories) > 0 {
		bars, err := settings{title: "Their POIs", xLabel: "percent of the " + string(u.level) + "'s POIs"}.
			bars(categories, lists.Map(places, func(p place) Series { return p.mix(categories) }), func(series, _ int) color.NRGBA { return keys[series].colour })
		if err != nil {
			return nil, err
		}
		bars.width = 270
		figures = append(figures, bars)
	}
	return s.grid(2, figures)
}

// mix returns the percentage of a place's POIs in each category.
func (p place) mix(categories []string) Series {
	t := tallyOf(p.pois, p.counts)
	total := float64(len(p.pois)) + floats.Sum(slices.Collect(maps.Values(tallyOf(nil, p.counts).pois)))
	return Series{Name: count(int(total), "POI"), Values: lists.Map(categories, func(c string) float64 { return 100 * t.pois[c] / max(total, 1) })}
}

func matchTable(matches *eval.Matches) (*Table, error) {
	if matches == nil {
		return nil, errNoResult("matches", "eval.Similar")
	}
	rows := func(group string, list []eval.Match) []Row {
		return lists.Map(list, func(m eval.Match) Row { return Row{group, m.ID, []Cell{Number(m.Cosine, 3)}} })
	}
	return from(matches.Origin).headed("Most and least like %s", matches.ID).table(Table{
		Corner: string(matches.Level), Columns: []string{"cosine"}, Provenance: provenanceOf(matches.Origin),
		Rows: slices.Concat(rows("most similar", matches.Most), rows("least similar", matches.Least)),
	}), nil
}
