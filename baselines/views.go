package baselines

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/matrix"
)

const viewNeighbours = 20

// The views of flows, which come first and share a loss.
const outgoing, incoming = "outgoing flows", "incoming flows"

// view is one of MVGJR's ways of seeing which units are alike.
type view struct {
	name       string
	neighbours [][]int

	// pairs returns what the loss asks of each pair of some units: their similarity or, for the outgoing
	// view, their share of the flows among them. The incoming view has none.
	pairs func(units []int) matrix.Dense
}

func (r *run) views(ctx context.Context, g *m3g.Multigraph) (views []view, err error) {
	similar := func(rows matrix.Sparse) [][]int {
		return mostSimilar(ctx, rows, lists.Indices(rows.Rows), viewNeighbours)
	}
	if flows, found := flowLayer(g); found {
		views = []view{{outgoing, similar(flows.Weights), flowShares(flows.Weights)}, {incoming, similar(flows.Weights.Transposed()), nil}}
	} else if g.Centres != nil {
		views = []view{proximity(g.Centres)}
		r.book.Note(ctx, "no flows link the %ss, so one view of proximity replaces both views of flows", r.level)
	} else {
		r.book.Note(ctx, "%s has neither flows nor shapes, so both views of flows are dropped", r.city.Name)
	}
	layers := wordLayers(g)
	for _, layer := range layers {
		counts := categories(layer)
		profiles := words.TFIDF(counts, words.IDF(counts))
		views = append(views, view{"words of " + layer.Name, similar(profiles), cosines(profiles)})
	}
	if _, found := pointLayer(g, m3g.POIs); !found {
		r.book.Note(ctx, "the %ss hold no POI words, so that view is dropped", r.level)
	}
	if !slices.ContainsFunc(layers, func(l m3g.PointLayer) bool { return l.Name != m3g.POIs }) {
		r.book.Note(ctx, "the %ss hold no check-ins or other layer of words, so that view is dropped", r.level)
	}
	if len(views) == 0 {
		return nil, fmt.Errorf("%s has no flows, shapes or POI words to make a view of", r.city.Name)
	}
	return views, ctx.Err()
}

// among returns the given rows of m with their zeros written out. Place maps each column to one of cols, or to -1.
func among(m matrix.Sparse, rows []int, place []int, cols int) matrix.Dense {
	block := matrix.NewDense(len(rows), cols)
	for k, row := range rows {
		columns, values := m.Row(row)
		for at, column := range columns {
			if place[column] >= 0 {
				block.Row(k)[place[column]] = values[at]
			}
		}
	}
	return block
}

func flowShares(flows matrix.Sparse) func(units []int) matrix.Dense {
	return func(units []int) matrix.Dense {
		place := slices.Repeat([]int{-1}, flows.Cols)
		for k, unit := range units {
			place[unit] = k
		}
		shares := among(flows, units, place, len(units))
		if sum := total(shares.Values); sum > 0 {
			linalg.Scale(shares.Values, 1/sum)
		}
		return shares
	}
}

// cosines takes rows of unit length.
func cosines(profiles matrix.Sparse) func(units []int) matrix.Dense {
	return func(units []int) matrix.Dense {
		place, used := slices.Repeat([]int{-1}, profiles.Cols), 0
		for _, unit := range units {
			columns, _ := profiles.Row(unit)
			for _, column := range columns {
				if place[column] < 0 {
					place[column], used = used, used+1
				}
			}
		}
		rows := among(profiles, units, place, max(1, used))
		return linalg.Product(linalg.ABt, rows, rows)
	}
}

// proximity is 1/ln(km+1), with CureGraph's floor of 50 m, over its value for the closest pair.
func proximity(centres []orb.Point) view {
	index, neighbours, xyz := spatial.IndexPoints(centres), make([][]int, len(centres)), make([]spatial.XYZ, len(centres))
	nearest := make([]float64, len(centres))
	parallel.For(len(centres), func(i int) {
		found := index.Nearest(centres[i], viewNeighbours, func(j int) bool { return j != i })
		for _, n := range found {
			neighbours[i] = append(neighbours[i], n.Index)
		}
		xyz[i], nearest[i] = spatial.ToXYZ(centres[i]), found[0].Km
	})
	least := max(0.05, slices.Min(nearest))
	scale := math.Log1p(least)
	return view{"proximity", neighbours, func(units []int) matrix.Dense {
		pairs := matrix.NewDense(len(units), len(units))
		for a, i := range units {
			for b, j := range units[:a+1] {
				closeness := float32(scale / math.Log1p(max(least, xyz[i].Km(xyz[j]))))
				pairs.Row(a)[b], pairs.Row(b)[a] = closeness, closeness
			}
		}
		return pairs
	}}
}
