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
