package eval

import (
	"cmp"
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/folds"
	"github.com/cityvec/cityvec/internal/kriging"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/stats"
)

// Held-out errors are sorted into at most mostBands bands of remoteness, each large enough
// that about beyond of its errors exceed its margin.
const (
	mostBands = 6
	beyond    = 12
)

// miss is the size of one held-out error, and how far its unit was from the labels that were known.
type miss struct {
	unit             int
	remoteness, size float64
}

// remoteness returns the measure for a fold's test units. Without geometry all are alike.
func (st *study) remoteness() func(folds.Fold) []float64 {
	if st.points == nil {
		return func(fold folds.Fold) []float64 { return make([]float64, len(fold.Test)) }
	}
	return kriging.NewSites(st.points).Remoteness
}

// misses lists a target's held-out errors, from near to remote.
func (t target) misses(parts []heldOut, remoteness func(folds.Fold) []float64) (misses []miss) {
	for _, part := range parts {
		for k, far := range remoteness(part.Fold) {
			misses = append(misses, miss{part.Test[k], far, math.Abs(t.values[part.Test[k]] - part.predicted[k])})
		}
	}
	slices.SortStableFunc(misses, func(a, b miss) int { return cmp.Compare(a.remoteness, b.remoteness) })
	return misses
}

// bound sets the intervals and their coverage. A fold's intervals use no error of its own units.
// Where no label is negative, no interval reaches below 0 unless its prediction does.
func (p *Prediction) bound(parts []heldOut, misses []miss, remoteness func(folds.Fold) []float64, confidence float64, positive bool) {
	p.Low, p.High = make([]float64, len(p.Predicted)), make([]float64, len(p.Predicted))
	covered := 0
	for _, part := range parts {
		bands := newBands(slices.DeleteFunc(slices.Clone(misses), func(m miss) bool {
			_, own := slices.BinarySearch(part.Test, m.unit)
			return own
		}), confidence)
		for k, far := range remoteness(part.Fold) {
			unit, margin := part.Test[k], bands.margin(far)
			if p.Low[unit], p.High[unit] = part.predicted[k]-margin, part.predicted[k]+margin; positive {
				p.Low[unit] = max(p.Low[unit], min(0, part.predicted[k]))
			}
			if p.covers(unit) {
				covered++
			}
		}
	}
	p.Covered = float64(covered) / float64(p.Scored)
}

func (p *Prediction) covers(unit int) bool {
	return p.Low[unit] <= p.Observed[unit] && p.Observed[unit] <= p.High[unit]
}

// bands holds a conformal margin for each range of remoteness.
type bands struct{ reaches, margins []float64 }

func newBands(misses []miss, confidence float64) (b bands) {
	count := max(1, min(mostBands, len(misses)/int(math.Round(beyond/(1-confidence)))))
	if misses[0].remoteness == misses[len(misses)-1].remoteness {
		count = 1
	}
	for i := range count {
		band := misses[i*len(misses)/count : (i+1)*len(misses)/count]
		b.reaches = append(b.reaches, band[len(band)-1].remoteness)
		b.margins = append(b.margins, stats.Conformal(lists.Map(band, func(m miss) float64 { return m.size }), confidence))
	}
	return b
}

func (b bands) margin(remoteness float64) float64 {
	band, _ := slices.BinarySearch(b.reaches, remoteness)
	return b.margins[min(band, len(b.margins)-1)]
}
