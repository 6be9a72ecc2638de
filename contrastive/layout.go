package contrastive

import (
	"errors"
	"math"
	"slices"

	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/matrix"
)

// layout is all that a draw reads, as one list of numbers that can be sent to a device. It holds,
// in order: each turn's first record and number of records; a record for each anchor; the offsets
// of the masses; and each anchor's slots and cuts.
//
// Slots are those of [Weighted]: keep, own column and other column. For negatives, lay the columns'
// masses end to end and cut out the excluded ones. One list says where each cut was made, after a
// first at 0, and a second has the mass removed up to each.
type layout struct {
	table     []int32
	turns     int
	offsetsAt int // 0 if negatives are uniform
	longest   int // the most cuts of any anchor
}

const turnSize, slotSize = 2, 3

// The fields of a record.
const (
	rowField = iota
	slotsField
	slotCountField
	cutsField
	cutCountField
	freeField
	recordSize
)

// masses says how likely each column is as a negative.
type masses struct {
	offsets     []int32 // where each column's mass begins, or nil for a mass of 1 each
	excludeSelf bool
}

func (m masses) offset(column int32) int32 {
	if m.offsets == nil {
		return column
	}
	return m.offsets[column]
}

type anchor struct {
	row               int32
	columns, excluded []int32
	weights           []float32
	free              int32 // the mass of its negatives
}

func (m masses) anchor(weights matrix.Sparse, row int32) anchor {
	a := anchor{row: row, free: m.offset(int32(weights.Cols))}
	a.columns, a.weights = weights.Row(int(row))
	if a.excluded = a.columns; m.excludeSelf {
		at, _ := slices.BinarySearch(a.columns, row)
		a.excluded = slices.Concat(a.columns[:at], []int32{row}, a.columns[at:])
	}
	for _, column := range a.excluded {
		a.free -= m.offset(column+1) - m.offset(column)
	}
	return a
}

func layOut(turns [][]anchor, m masses) (layout, error) {
	l, anchors := layout{turns: len(turns)}, slices.Concat(turns...)
	var head []int32
	at := turnSize * len(turns)
	for _, turn := range turns {
		head, at = append(head, int32(at), int32(len(turn))), at+recordSize*len(turn)
	}
	if m.offsets != nil {
		l.offsetsAt, at = at, at+len(m.offsets)
	}
	for _, a := range anchors {
		slots, cuts := len(a.columns), len(a.excluded)+1
		head = append(head, a.row, int32(at), int32(slots), int32(at+slotSize*slots), int32(cuts), a.free)
		l.longest, at = max(l.longest, cuts), at+slotSize*slots+2*cuts
	}
	if at > math.MaxInt32 {
		return l, errors.New("the sampler has over 400 million weights; keep only each row's strongest")
	}
	l.table = make([]int32, at)
	copy(l.table, append(head, m.offsets...))
	parallel.Chunks(len(anchors), 256, func(from, to int) {
		for k := from; k < to; k++ {
			anchors[k].fill(l.table[l.table[turnSize*len(turns)+recordSize*k+slotsField]:], m)
		}
	})
	return l, nil
}

// fill writes the anchor's slots and cuts.
func (a anchor) fill(table []int32, m masses) {
	for k, slot := range NewWeighted(a.weights).slots {
		copy(table[slotSize*k:], []int32{int32(slot.keep / 2), a.columns[k], a.columns[slot.other]})
	}
	cuts := table[slotSize*len(a.columns):]
	removed := cuts[len(a.excluded)+1:]
	for k, column := range a.excluded {
		cuts[k+1] = m.offset(column) - removed[k]
		removed[k+1] = m.offset(column+1) - cuts[k+1]
	}
}
