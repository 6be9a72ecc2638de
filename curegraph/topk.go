package curegraph

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/matrix"
)

const (
	leastKm = 0.05 // keeps Eq. 14 and 16 finite for circles with one centre

	// maxCandidates ends the search for a top-K that only far circles could still enter, so that
	// time stays linear. A street with fewer circles is always searched exactly.
	maxCandidates = 4096
)

type link struct {
	To    int
	Km, S float64
}

// closeness is the factor 1/ln(D+1) of Eq. 14 and 16.
func closeness(km float64) float64 { return 1 / math.Log1p(max(km, leastKm)) }

// Neighbour is a member of a circle's top-K.
type Neighbour struct {
	ID string
	Km float64
	S  float64 // spatial autocorrelation (Eq. 14): the cosine of their POI categories over ln(Km+1)
}

// TopK returns the circles with which one has the largest S, best first. Ties go to the nearer.
func (c *Circles) TopK(id string) ([]Neighbour, error) {
	i, err := c.row(id)
	if err != nil {
		return nil, err
	}
	top := make([]Neighbour, len(c.top[i]))
	for k, l := range c.top[i] {
		top[k] = Neighbour{c.IDs[l.To], l.Km, l.S}
	}
	return top, nil
}

func (c *Circles) findTop(ctx context.Context, k int) [][]link {
	top := make([][]link, len(c.IDs))
	for _, street := range c.streets {
		if k := min(k, len(street)-1); k > 0 {
			index := spatial.IndexPoints(lists.Take(c.Centres, street))
			eachRow(ctx, len(street), func(at int) { top[street[at]] = c.search(street, index, at, k) })
		}
	}
	return top
}

// search widens a ring around street[at] until nothing beyond it could enter the top-K. A cosine is
// at most 1, so S is at most the closeness.
func (c *Circles) search(street []int, index *spatial.Points, at, k int) []link {
	i := street[at]
	profile := make([]float32, c.profiles.Cols)
	addSparseRow(profile, 1, c.profiles, i)
	var best []link
	nearest := index.Nearest(c.Centres[i], k+1, nil)
	for searched, reach := -1.0, max(leastKm, 1.001*nearest[k].Km); ; searched, reach = reach, 1.5*reach {
		found := index.Within(c.Centres[i], reach)
		for _, other := range found {
			if other.Index == at || other.Km < 0.999*searched {
				continue
			}
			j := street[other.Index]
			l := link{j, other.Km, c.cosine(profile, j) * closeness(other.Km)}
			if rank, listed := slices.BinarySearchFunc(best, l, compareLinks); !listed && rank < k {
				best = slices.Insert(best, rank, l)[:min(k, len(best)+1)]
			}
		}
		if best[k-1].S >= closeness(reach) || len(found) >= min(len(street), maxCandidates) || isZero(profile) {
			return best
		}
	}
}

func compareLinks(a, b link) int {
	return cmp.Or(cmp.Compare(b.S, a.S), cmp.Compare(a.Km, b.Km), a.To-b.To)
}

func (c *Circles) cosine(profile []float32, other int) (sum float64) {
	columns, values := c.profiles.Row(other)
	for k, column := range columns {
		sum += float64(profile[column]) * float64(values[k])
	}
	return sum
}

// links returns the closeness of each pair of circles of which either has the other in its top-K.
func (c *Circles) links() matrix.Sparse {
	var entries []matrix.Entry
	for i, top := range c.top {
		for _, l := range top {
			entries = append(entries, matrix.Entry{Row: int32(i), Col: int32(l.To), Value: 1}, matrix.Entry{Row: int32(l.To), Col: int32(i), Value: 1})
		}
	}
	return matrix.NewSparse(len(c.IDs), len(c.IDs), entries).Map(func(i, j int, _ float32) float32 {
		return float32(closeness(spatial.Km(c.Centres[i], c.Centres[j])))
	})
}

// walk returns the odds of a step from each circle to itself or to a linked one, in proportion to closeness.
func (c *Circles) walk() matrix.Sparse {
	entries := c.links().Entries()
	for i := range c.IDs {
		entries = append(entries, matrix.Entry{Row: int32(i), Col: int32(i), Value: 1})
	}
	return matrix.NewSparse(len(c.IDs), len(c.IDs), entries).Shares()
}

// Graph returns one modality's edges between circles (Eq. 16) as a symmetric matrix: the angular
// similarity of two linked circles' features over ln(km+1). Features has a row per circle, such
// as a block of [Encode]'s result. A row of zeros is a missing node, and gets no edges.
func (c *Circles) Graph(features matrix.Dense) (matrix.Sparse, error) {
	if features.Rows != len(c.IDs) || len(features.Values) != features.Rows*features.Cols || !features.Finite() {
		return matrix.Sparse{}, fmt.Errorf("the graph needs a row of finite features for each of %d circles, and got %d rows", len(c.IDs), features.Rows)
	}
	units := linalg.UnitRows(features.Clone())
	return c.links().Map(func(i, j int, closeness float32) float32 {
		a, b, cosine := units.Row(i), units.Row(j), 0.0
		if isZero(a) || isZero(b) {
			return 0
		}
		for k := range a {
			cosine += float64(a[k]) * float64(b[k])
		}
		return closeness * float32(1-math.Acos(max(-maxCosine, min(maxCosine, cosine)))/math.Pi)
	}), nil
}
