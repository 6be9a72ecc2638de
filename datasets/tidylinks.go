package datasets

import (
	"fmt"
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/parallel"
)

// tidy recodes the links as rows of the regions, sorts them and sums repeats. A reciprocal link
// starts at the lower row. The slices that l held are left as they were.
func (l *Links) tidy(regions *idSet, reciprocal bool) error {
	if len(l.From) != l.Len() || len(l.To) != l.Len() {
		return fmt.Errorf("From, To and Weight have %d, %d and %d entries", len(l.From), len(l.To), l.Len()) //nolint:staticcheck // they are field names
	}
	if slices.Equal(l.IDs, regions.ids) && l.inOrder(reciprocal) {
		return nil
	}
	rows := lists.Map(l.IDs, regions.row)
	if err := l.check(rows, regions); err != nil {
		return err
	}
	ends := func(k int) (from, to int32) {
		if from, to = rows[l.From[k]], rows[l.To[k]]; reciprocal && to < from {
			return to, from
		}
		return from, to
	}
	// A counting sort by origin. Within an origin, destination and weight sort as one integer.
	start := make([]int, len(regions.ids)+1)
	for k := range l.Weight {
		from, _ := ends(k)
		start[from+1]++
	}
	for row := range regions.ids {
		start[row+1] += start[row]
	}
	packed, next := make([]uint64, l.Len()), slices.Clone(start)
	for k, weight := range l.Weight {
		from, to := ends(k)
		packed[next[from]] = uint64(to)<<32 | uint64(math.Float32bits(weight))
		next[from]++
	}
	parallel.For(len(regions.ids), func(row int) { slices.Sort(packed[start[row]:start[row+1]]) })
	*l = unpack(regions.ids, start, packed)
	return l.check(nil, regions) // a sum may have overflowed
}

func unpack(ids []string, start []int, packed []uint64) Links {
	n := len(packed)
	l := Links{ids, make([]int32, 0, n), make([]int32, 0, n), make([]float32, 0, n)}
	for from := range ids {
		for row := packed[start[from]:start[from+1]]; len(row) > 0; {
			to, sum := row[0]>>32, 0.0
			for ; len(row) > 0 && row[0]>>32 == to; row = row[1:] {
				sum += float64(math.Float32frombits(uint32(row[0])))
			}
			if sum > 0 {
				l.add(int32(from), int32(to), sum)
			}
		}
	}
	return l
}

func (l *Links) inOrder(reciprocal bool) bool {
	n, last := uint32(len(l.IDs)), int64(-1)
	for k, weight := range l.Weight {
		from, to := l.From[k], l.To[k]
		pair := int64(from)<<32 | int64(to)
		if uint32(from) >= n || uint32(to) >= n || pair <= last || reciprocal && to < from || !(weight > 0 && weight <= math.MaxFloat32) {
			return false
		}
		last = pair
	}
	return true
}

// check finds the first bad record. Unless it is nil, rows holds the region row of each id.
func (l *Links) check(rows []int32, regions *idSet) error {
	for k, weight := range l.Weight {
		for _, end := range [2]int32{l.From[k], l.To[k]} {
			if end < 0 || int(end) >= len(l.IDs) {
				return fmt.Errorf("record %d points at entry %d of %d IDs", k, end, len(l.IDs))
			}
			if rows != nil && rows[end] < 0 {
				return regions.check(l.IDs[end])
			}
		}
		if err := checkAmount("weight", float64(weight)); err != nil {
			return fmt.Errorf("from %q to %q: %w", l.IDs[l.From[k]], l.IDs[l.To[k]], err)
		}
	}
	return nil
}
