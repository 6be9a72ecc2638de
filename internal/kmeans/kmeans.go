// Package kmeans clusters the rows of a matrix by Lloyd's algorithm from greedy k-means++ starts.
// Its draws and its stopping rule are scikit-learn's, so the same seed finds the same clusters.
package kmeans

import (
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/stats"
)

const (
	maxRounds = 300
	tolerance = 1e-4 // of the columns' mean variance

	// Restarts compete on at most this many rows; only the winner goes on to see the rest.
	sampleRows = 10_000
)

// Clusters is a clustering. A label is unused when there are fewer distinct rows than clusters.
type Clusters struct {
	Labels  []int
	Inertia float64 // the sum of squared distances to the centres

	centres [][]float64
}

// Fit returns the best of several runs. k is at most the number of rows.
func Fit(ctx context.Context, x *mat.Dense, k, restarts int, seed uint64) (Clusters, error) {
	all := centred(x)
	limit := max(sampleRows, k)
	sample := points{stats.Spread(all.rows, limit), stats.Spread(all.norms, limit)}
	random, runs := stats.NewRandom(seed), make([]Clusters, restarts)
	for i := range runs {
		runs[i].centres = sample.start(ctx, k, random)
	}
	parallel.For(restarts, func(i int) { runs[i] = sample.lloyd(ctx, runs[i].centres) })
	best := runs[0]
	for _, run := range runs {
		if run.Inertia < best.Inertia*(1-1e-12) { // the same partition under other labels is no better
			best = run
		}
	}
	if len(sample.rows) < len(all.rows) {
		best = all.lloyd(ctx, best.centres)
	}
	return best, ctx.Err()
}

// Elbow returns the k, counted from 1, whose inertia lies farthest below the chord joining the ends.
func Elbow(inertia []float64) int {
	last := len(inertia) - 1
	best, deepest := 0, 0.0
	for i := 1; i < last; i++ {
		if depth := inertia[0] + (inertia[last]-inertia[0])*float64(i)/float64(last) - inertia[i]; depth > deepest {
			best, deepest = i, depth
		}
	}
	return best + 1
}

// points holds centred rows with their squared lengths, so that a distance costs one dot product.
type points struct {
	rows  [][]float64
	norms []float64
}

func centred(x *mat.Dense) points {
	n, width := x.Dims()
	mean := make([]float64, width)
	for i := range n {
		floats.AddScaled(mean, 1/float64(n), x.RawRowView(i))
	}
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = floats.SubTo(make([]float64, width), x.RawRowView(i), mean)
	}
	return measured(rows)
}

func measured(rows [][]float64) points {
	norms := make([]float64, len(rows))
	for i, row := range rows {
		norms[i] = floats.Dot(row, row)
	}
	return points{rows, norms}
}

func (p points) distance(i int, q points, j int) float64 {
	return max(0, p.norms[i]+q.norms[j]-2*floats.Dot(p.rows[i], q.rows[j]))
}

// start draws a few candidates for each centre, in proportion to their squared distance from the
// centres so far, and keeps the one that lowers the inertia most.
func (p points) start(ctx context.Context, k int, random stats.Random) [][]float64 {
	n := len(p.rows)
	with := func(candidate int, nearest []float64) []float64 {
		nearer := make([]float64, n)
		for i := range nearer {
			nearer[i] = min(nearest[i], p.distance(i, p, candidate))
		}
		return nearer
	}
	first := int(random.Uniform() * float64(n))
	chosen, nearest := []int{first}, with(first, slices.Repeat([]float64{math.Inf(1)}, n))
	for len(chosen) < k && ctx.Err() == nil {
		running, before := floats.CumSum(make([]float64, n), nearest), nearest
		best, lowest := 0, math.Inf(1)
		for range 2 + int(math.Log(float64(k))) {
			candidate := min(n-1, sort.SearchFloat64s(running, random.Uniform()*running[n-1]))
			if nearer := with(candidate, before); floats.Sum(nearer) < lowest {
				best, lowest, nearest = candidate, floats.Sum(nearer), nearer
			}
		}
		chosen = append(chosen, best)
	}
	return lists.Take(p.rows, chosen)
}

func (p points) lloyd(ctx context.Context, centres [][]float64) Clusters {
	settled := tolerance * floats.Sum(p.norms) / float64(len(p.rows)*len(p.rows[0]))
	clusters := p.assign(centres)
	for round, shift := 0, math.Inf(1); round < maxRounds && shift > settled && ctx.Err() == nil; round++ {
		moved := p.means(clusters)
		shift = 0
		for c := range moved {
			shift += math.Pow(floats.Distance(moved[c], clusters.centres[c], 2), 2)
		}
		clusters = p.assign(moved)
	}
	return clusters
}

func (p points) assign(centres [][]float64) Clusters {
	targets, labels, nearest := measured(centres), make([]int, len(p.rows)), make([]float64, len(p.rows))
	parallel.Chunks(len(p.rows), sampleRows, func(from, to int) {
		for i := from; i < to; i++ {
			nearest[i] = math.Inf(1)
			for c := range centres {
				if d := p.distance(i, targets, c); d < nearest[i] {
					labels[i], nearest[i] = c, d
				}
			}
		}
	})
	return Clusters{labels, floats.Sum(nearest), centres}
}

// means returns the centre of each cluster. An empty one stays where it was.
func (p points) means(clusters Clusters) [][]float64 {
	means, sizes := slices.Clone(clusters.centres), make([]float64, len(clusters.centres))
	for i, c := range clusters.Labels {
		if sizes[c]++; sizes[c] == 1 {
			means[c] = make([]float64, len(p.rows[i]))
		}
		floats.Add(means[c], p.rows[i])
	}
	for c, size := range sizes {
		if size > 0 {
			floats.Scale(1/size, means[c])
		}
	}
	return means
}
