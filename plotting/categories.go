package plotting

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
)

const countedPOIsNote = "POIs include those known only as counts per region."

// tally counts POIs and their reviews by category.
type tally struct{ pois, reviews map[string]float64 }

func tallyOf(pois []datasets.POI, counts []datasets.Count) tally {
	t := tally{map[string]float64{}, map[string]float64{}}
	for _, poi := range pois {
		for _, category := range poi.Categories {
			t.pois[category]++
			t.reviews[category] += float64(len(poi.Reviews))
		}
	}
	for _, c := range counts {
		t.pois[c.Category] += c.Count
	}
	return t
}

func (t tally) commonest(n int) []string {
	names := slices.SortedFunc(maps.Keys(t.pois), func(a, b string) int { return cmp.Or(cmp.Compare(t.pois[b], t.pois[a]), cmp.Compare(a, b)) })
	return names[:min(n, len(names))]
}

// Categories draws the number of POIs, and of their reviews, in a city's 15 commonest categories,
// or in those named by [Only].
func Categories(city *datasets.City, options ...Option) (*Figure, error) {
	if city == nil {
		return nil, errNoCity
	}
	s := settings{title: city.Name + ": POIs by category", notes: caveats(city.Synthetic)}.with(options)
	t := tallyOf(city.POIs, city.POICounts)
	names, err := pick(t.commonest(len(t.pois)), func(name string) string { return name }, s.only, "POI category")
	if err != nil {
		return nil, err
	}
	if len(city.POIs) > 0 && len(city.POICounts) > 0 {
		s.notes = append(s.notes, countedPOIsNote)
	}
	if s.only == nil && len(names) > 15 {
		s.notes = append(s.notes, fmt.Sprintf("The 15 commonest of %s categories.", whole(len(names))))
		names = names[:15]
	}
	var figures []*Figure
	for k, counts := range []map[string]float64{t.pois, t.reviews} {
		values := lists.Map(names, func(name string) float64 { return counts[name] })
		if k > 0 && floats.Sum(values) == 0 {
			break
		}
		panel := settings{xLabel: []string{"POIs", "reviews"}[k], logX: s.logX}
		f, err := panel.bars(names, []Series{{Values: values}}, func(_, _ int) color.NRGBA { return classColour(k) })
		if err != nil {
			return nil, err
		}
		f.width = 280
		figures = append(figures, f)
	}
	return s.panels(figures)
}
