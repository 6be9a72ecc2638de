package m3g

import (
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/matrix"
)

const paperNearest = 5

// Contexts returns what the paper recipe samples from an edge layer: p(w) of Eq. 3, from anchor to
// context. Nearest, Radius, Weighting, Strongest and Along change it.
func (g *Multigraph) Contexts(layer string, opts ...Option) (matrix.Sparse, error) {
	s, err := settle(append([]Option{Paper(), Edges(layer)}, opts...))
	if err == nil {
		g, err = g.selected(s)
	}
	if err != nil {
		return matrix.Sparse{}, err
	}
	return g.contexts(g.Edges[0], s.Sampling), nil
}

func (g *Multigraph) contexts(layer EdgeLayer, s sampling) matrix.Sparse {
	if layer.Name == Dist && g.Centres != nil {
		return g.distanceEdges(s.Nearest, s.RadiusKm).Map(func(int, int, float32) float32 { return 1 })
	}
	weights := layer.Weights
	switch s.Direction {
	case Incoming:
		weights = weights.Transposed()
	case BothWays:
		weights = sum(weights, weights.Transposed())
	}
	weakest := make([]float32, weights.Rows)
	if s.Rule == LogWeight {
		sizes := map[string]float64{}
		for _, city := range g.Cities {
			sizes[city]++
		}
		for i := range weakest {
			_, row := weights.Row(i)
			if kept := int(math.Ceil(s.Strongest*sizes[g.Cities[i]] - 1e-9)); kept < len(row) {
				weakest[i] = slices.Sorted(slices.Values(row))[len(row)-max(kept, 1)]
			}
		}
	}
	return weights.Map(func(from, _ int, w float32) float32 {
		switch {
		case s.Rule == RawWeight:
			return w
		case s.Rule == LogWeight && w >= weakest[from]:
			return float32(math.Log1p(float64(w)))
		case s.Rule == AuthorsWeight && w >= 100:
			return float32(math.Floor(math.Log(float64(w))))
		}
		return 0
	})
}

// neighbours returns each region's k nearest in its own city, nearest first, or else all within radiusKm.
func (g *Multigraph) neighbours(k int, radiusKm float64) [][]spatial.Neighbour {
	index, found := spatial.IndexPoints(g.Centres), make([][]spatial.Neighbour, len(g.IDs))
	parallel.Chunks(len(found), 64, func(from, to int) {
		for i := from; i < to; i++ {
			linkable := func(j int) bool { return j != i && g.Cities[j] == g.Cities[i] }
			if radiusKm > 0 {
				found[i] = slices.DeleteFunc(index.Within(g.Centres[i], radiusKm), func(n spatial.Neighbour) bool { return !linkable(n.Index) })
			} else {
				found[i] = index.Nearest(g.Centres[i], k, linkable)
			}
		}
	})
	return found
}

func (g *Multigraph) distanceEdges(k int, radiusKm float64) matrix.Sparse {
	var entries []matrix.Entry
	for i, neighbours := range g.neighbours(k, radiusKm) {
		for _, n := range neighbours {
			entries = append(entries, matrix.Entry{Row: int32(i), Col: int32(n.Index), Value: float32(1 / max(1000*n.Km, 1))})
		}
	}
	return matrix.NewSparse(len(g.IDs), len(g.IDs), entries)
}
