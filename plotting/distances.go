package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/paint"
	"github.com/cityvec/cityvec/internal/spatial"
)

const sampledPairs = 2500

// Distances draws the distance between two regions' vectors against the trips between them, both
// ways summed, and against the kilometres between them, for a random sample of pairs. A panel is
// left out when the city has no weighted flows or no geometry.
func Distances(city *datasets.City, vectors *embedding.Embedding, options ...Option) (*Figure, error) {
	if city == nil {
		return nil, errNoCity
	}
	if err := checkVectors(vectors); err != nil {
		return nil, err
	}
	city, err := city.Tidy()
	if err != nil {
		return nil, err
	}
	ids, centres := city.Centres(datasets.Region)
	rows, found := rowsOf(ids, positions(vectors.IDs))
	if found < 2 {
		return nil, fmt.Errorf("the vectors' ids, such as %q, are not regions of %s: pool them to regions first", vectors.IDs[0], city.Name)
	}
	s := settings{title: fmt.Sprintf("%s: distances between %s vectors", city.Name, methodName(vectors)), notes: caveats(city.Synthetic)}.with(options)
	var figures []*Figure
	for _, against := range []struct {
		settings
		pairs []pair
	}{
		{settings{xLabel: "trips between the regions, both ways", logX: true}, linkedPairs(city.Flows, rows)},
		{settings{xLabel: "kilometres between the regions"}, randomPairs(city.Regions, centres, rows)},
	} {
		if len(against.pairs) > 0 {
			f, err := against.distances(against.pairs, vectors)
			if err != nil {
				return nil, err
			}
			figures = append(figures, f)
		}
	}
	if figures == nil {
		return nil, errors.New("the city has neither weighted flows nor geometry to compare distances with")
	}
	return s.panels(figures)
}

// pair is two rows of an embedding, and what is known of their regions.
type pair struct {
	a, b  int
	value float64
}

// linkedPairs samples flows, and adds the way back to each.
func linkedPairs(flows datasets.Links, rows []int) []pair {
	if flows.Len() == 0 || slices.Min(flows.Weight) == slices.Max(flows.Weight) {
		return nil
	}
	trips, rng := map[[2]int32]float64{}, seeded()
	ends := func(k int) [2]int32 {
		return [2]int32{min(flows.From[k], flows.To[k]), max(flows.From[k], flows.To[k])}
	}
	for try := 0; try < 4*sampledPairs && len(trips) < sampledPairs; try++ {
		if e := ends(rng.IntN(flows.Len())); e[0] != e[1] && rows[e[0]] >= 0 && rows[e[1]] >= 0 {
			trips[e] = 0
		}
	}
	var order [][2]int32
	for k, weight := range flows.Weight {
		if known, sampled := trips[ends(k)]; sampled {
			if known == 0 {
				order = append(order, ends(k))
			}
			trips[ends(k)] += float64(weight)
		}
	}
	return lists.Map(order, func(e [2]int32) pair { return pair{rows[e[0]], rows[e[1]], trips[e]} })
}

func randomPairs(regions []datasets.Area, centres []orb.Point, rows []int) []pair {
	var pairs []pair
	rng, seen := seeded(), map[[2]int]bool{}
	for try := 0; centres != nil && try < 200*sampledPairs && len(pairs) < sampledPairs; try++ {
		i, j := rng.IntN(len(rows)), rng.IntN(len(rows))
		if i < j && rows[i] >= 0 && rows[j] >= 0 && regions[i].City == regions[j].City && !seen[[2]int{i, j}] {
			seen[[2]int{i, j}] = true
			pairs = append(pairs, pair{rows[i], rows[j], spatial.Km(centres[i], centres[j])})
		}
	}
	return pairs
}

func (s settings) distances(pairs []pair, vectors *embedding.Embedding) (*Figure, error) {
	slices.SortStableFunc(pairs, func(p, q pair) int { return cmp.Compare(p.value, q.value) })
	x := lists.Map(pairs, func(p pair) float64 { return p.value })
	y := lists.Map(pairs, func(p pair) float64 { return math.Sqrt(linalg.SquaredDistance(vectors.Row(p.a), vectors.Row(p.b))) })
	s.yLabel = "distance between vectors"
	c, err := s.scatter(x, y)
	if err != nil {
		return nil, err
	}
	kind := "random pair"
	if s.logX {
		kind = "random linked pair"
	}
	c.legend.keys = []key{{count(len(pairs), kind), blue, dot}, {"running median", vermilion, stroke}}
	return s.figure(270, 200, c.over(func(f frame) { f.medians(x, y) }).draw)
}

// medians joins the medians of runs of ascending x that span a twelfth of the axis and hold enough points.
func (f frame) medians(x, y []float64) {
	var line []orb.Point
	start := 0
	for i := range x {
		if last := i == len(x)-1; i-start >= 9 && (last || f.x.share(x[i+1])-f.x.share(x[start]) > 1.0/12 && x[i+1] > x[i]) {
			line = append(line, f.at(quantile(x[start:i+1], 0.5), quantile(sorted(y[start:i+1]), 0.5)))
			start = i + 1
		}
	}
	f.Line(paint.Pen{Colour: vermilion, Width: 1.6}, line...)
}
