package m3g

import (
	"cmp"
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/matrix"
)

const (
	nearbyRegions                        = 32
	closeReach, wideReach, districtReach = 0.35, 0.7, 3 // in hops
	maxModes                             = 128
)

// nearby lists the regions around each region, itself included, with their distances in hops.
// One hop is the way to the fifth nearest region, so it suits a dense centre and a suburb alike.
type nearby struct {
	around   [][]hop
	logTrust []float64 // of each region's weight in any average; nil if they are all alike
}

type hop struct {
	region int
	hops   float64
}

// nearby measures by geometry where it can. Otherwise, regions are close if they trade more than
// their sizes predict.
func (g *Multigraph) nearby(excess matrix.Sparse) nearby {
	near := make([][]hop, len(g.IDs))
	for i := range near {
		near[i] = []hop{{i, 0}}
	}
	if g.hasDistances() {
		found := g.neighbours(nearbyRegions, 0)
		spacing := func(around []spatial.Neighbour) float64 { return around[min(len(around), paperNearest)-1].Km + 1e-3 }
		for i, around := range found {
			for _, n := range around {
				near[i] = append(near[i], hop{n.Index, n.Km / math.Sqrt(spacing(around)*spacing(found[n.Index]))})
			}
		}
		return nearby{around: near}
	}
	mutual := sum(excess, excess.Transposed())
	for i := range near {
		partners, weights := mutual.Row(i)
		order := lists.Indices(len(partners))
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
		for rank, k := range order[:min(len(order), nearbyRegions)] {
			near[i] = append(near[i], hop{int(partners[k]), math.Sqrt(float64(rank+1) / paperNearest)}) // as on a plane
		}
	}
	return nearby{around: near}
}

// excess weights each edge by how far it exceeds what the totals of its two ends predict, and
// gives every flow layer an equal say in each row.
func (g *Multigraph) excess() matrix.Sparse {
	var layers []matrix.Sparse
	for _, layer := range g.flowLayers() {
		out, in := layer.Weights.RowSums(), make([]float64, len(g.IDs))
		for k, to := range layer.Weights.Columns {
			in[to] += float64(layer.Weights.Values[k])
		}
		unit, totals := typical(layer.Weights.Values), map[string]float64{}
		for i, sum := range out {
			totals[g.Cities[i]] += sum
		}
		for i := range out {
			out[i] /= totals[g.Cities[i]]
		}
		layers = append(layers, layer.Weights.Map(func(from, to int, weight float32) float32 {
			ratio := float64(weight) / (out[from]*in[to] + unit)
			return float32(ratio * ratio)
		}).Shares())
	}
	if len(layers) == 0 {
		return matrix.NewSparse(len(g.IDs), len(g.IDs), nil)
	}
	return sum(layers...)
}

// sum adds one or more matrices of the same shape.
func sum(terms ...matrix.Sparse) matrix.Sparse {
	if len(terms) == 1 {
		return terms[0]
	}
	var entries []matrix.Entry
	for _, term := range terms {
		entries = append(entries, term.Entries()...)
	}
	return matrix.NewSparse(terms[0].Rows, terms[0].Cols, entries)
}

// logTrust says how far each region's data can be relied on, from its edges beside those of the
// median region. A park with three commuters should say little about itself or its neighbours.
func (g *Multigraph) logTrust() []float64 {
	logs, layers := make([]float64, len(g.IDs)), g.flowLayers()
	for _, layer := range layers {
		sums, unit := layer.Weights.RowSums(), typical(layer.Weights.Values)
		median := slices.Sorted(slices.Values(sums))[len(sums)/2]
		for i, sum := range sums {
			logs[i] += 2 * math.Log((sum+unit)/(sum+unit+median)) / float64(len(layers))
		}
	}
	return logs
}

// mean returns the matrix that averages over nearby regions, with the logarithm of each weight given by logit.
func (near nearby) mean(logit func(from int, to hop) float64) matrix.Sparse {
	n := len(near.around)
	starts := make([]int, n+1)
	for i, around := range near.around {
		starts[i+1] = starts[i] + len(around)
	}
	entries := make([]matrix.Entry, starts[n])
	parallel.Chunks(n, 128, func(from, to int) {
		for i := from; i < to; i++ {
			for k, h := range near.around[i] {
				weight := logit(i, h)
				if near.logTrust != nil {
					weight += near.logTrust[h.region]
				}
				entries[starts[i]+k] = matrix.Entry{Row: int32(i), Col: int32(h.region), Value: float32(math.Exp(max(-60, weight)))}
			}
		}
	})
	return matrix.NewSparse(n, n, entries).Shares()
}

// within averages with weights that fall by a factor of e every so many hops.
func (near nearby) within(reach float64) matrix.Sparse {
	return near.mean(func(_ int, to hop) float64 { return -to.hops / reach })
}

// evenly weighs regions by distance alone, however little data they have.
func (near nearby) evenly() nearby { return nearby{around: near.around} }

// attention averages over the nearby regions that resemble each region in a learned space, so
// that noise cancels without blurring the borders between unlike neighbourhoods. A region is
// always most like itself, so its own weight is cut.
func (near nearby) attention(space matrix.Dense) matrix.Sparse {
	const reach, sharpness = 0.6, 2.4
	self := math.Log(0.2)
	return near.mean(func(from int, to hop) float64 {
		if to.region == from {
			return self
		}
		return -to.hops/reach - sharpness*linalg.SquaredDistance(space.Row(from), space.Row(to.region))
	})
}

// position returns smooth functions of location: the leading modes of diffusion among nearby
// regions, one for every ten regions.
func position(spread matrix.Sparse) matrix.Dense {
	return spread.Times(components(spread, max(2, min(maxModes, spread.Rows/10))))
}
