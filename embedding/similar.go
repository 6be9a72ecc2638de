package embedding

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Match is a unit and the cosine between its vector and another's.
type Match struct {
	ID     string
	Cosine float64
}

// Similar returns the k units most like the given one, most similar first. The unit itself is left
// out, ties go to the lower id, and a vector of zeros has a cosine of 0 with any other.
func (e *Embedding) Similar(id string, k int) ([]Match, error) { return e.rank(id, k, -1) }

// Dissimilar returns the k units least like the given one, least similar first.
func (e *Embedding) Dissimilar(id string, k int) ([]Match, error) { return e.rank(id, k, 1) }

func (e *Embedding) rank(id string, k, direction int) ([]Match, error) {
	query, err := e.Vector(id)
	if err != nil {
		return nil, err
	}
	if k < 1 {
		return nil, fmt.Errorf("the number of matches must be at least 1, not %d", k)
	}
	matches, length := make([]Match, 0, e.Rows), math.Sqrt(dot(query, query))
	for i, other := range e.IDs {
		if row := e.Row(i); other != id {
			cosine := dot(query, row) / cmp.Or(length*math.Sqrt(dot(row, row)), 1)
			matches = append(matches, Match{other, min(max(cosine, -1), 1)})
		}
	}
	slices.SortFunc(matches, func(a, b Match) int {
		return cmp.Or(direction*cmp.Compare(a.Cosine, b.Cosine), strings.Compare(a.ID, b.ID))
	})
	return matches[:min(k, len(matches))], nil
}

func dot(a, b []float32) (sum float64) {
	for i, v := range a {
		sum += float64(v) * float64(b[i])
	}
	return sum
}
