package curegraph

import (
	"context"
	"math"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/matrix"
)

// A ring of distance d weighs things by exp(−km/d) out to ringReach × d. Things are first gathered
// into cells of side cellSide × d, so a circle meets a few hundred cells however dense the city is.
const ringReach, cellSide = 4, 0.5

// ring sums things around each circle, with weights that fade with distance.
type ring struct {
	near  matrix.Sparse // circles × cells
	cells matrix.Sparse // cells × things
}

// eachRing calls view for each of the recipe's rings over things at the given points. It builds
// one at a time, because a large city's rings take much memory.
func (r *run) eachRing(ctx context.Context, points []orb.Point, view func(name string, around ring)) {
	for k, radii := range r.Rings {
		if ctx.Err() == nil {
			view(" in ring "+string(rune('1'+k)), newRing(ctx, r.circles.Centres, points, radii*r.radiusKm()))
		}
	}
}

func newRing(ctx context.Context, centres, points []orb.Point, km float64) ring {
	numbers := map[[3]int32]int32{}
	entries := make([]matrix.Entry, len(points))
	var middles []orb.Point
	var counts []float64
	for k, point := range points {
		var key [3]int32
		for axis, at := range spatial.ToXYZ(point) {
			key[axis] = int32(math.Floor(at / (cellSide * km)))
		}
		cell, known := numbers[key]
		if !known {
			cell, middles, counts = int32(len(middles)), append(middles, point), append(counts, 0)
			numbers[key] = cell
		}
		counts[cell]++
		middles[cell][0] += math.Remainder(point[0]-middles[cell][0], 360) / counts[cell]
		middles[cell][1] += (point[1] - middles[cell][1]) / counts[cell]
		entries[k] = matrix.Entry{Row: cell, Col: int32(k), Value: 1}
	}
	index := spatial.IndexPoints(middles)
	near := sparseRows(ctx, len(centres), len(middles), func(i int, add func(int, float32)) {
		for _, cell := range index.Within(centres[i], ringReach*km) {
			add(cell.Index, float32(math.Exp(-cell.Km/km)))
		}
	})
	return ring{near, matrix.NewSparse(len(middles), len(points), entries)}
}

// sums returns each circle's weighted sum of x, which has a row per thing.
func (g ring) sums(x matrix.Dense) matrix.Dense { return g.near.Times(g.cells.Times(x)) }

// totals returns each circle's weighted number of things, as a column.
func (g ring) totals() matrix.Dense {
	ones := matrix.NewDense(g.cells.Cols, 1)
	for k := range ones.Values {
		ones.Values[k] = 1
	}
	return g.sums(ones)
}

// means is sums over totals. Half a thing of zeros is added, so that one far thing counts for little.
func (g ring) means(x matrix.Dense) matrix.Dense {
	means := g.sums(x)
	for i, total := range g.totals().Values {
		for j := range means.Row(i) {
			means.Row(i)[j] /= total + 0.5
		}
	}
	return means
}
