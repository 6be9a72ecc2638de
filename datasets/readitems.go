package datasets

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/table"
)

// anchor places a photo or an item: by a residence, by a region, or else by a position.
type anchor struct {
	*sheet
	residence, region int
	place             placer // unset if the file has no positions
}

func (s *sheet) anchor(residence int) anchor {
	a := anchor{sheet: s, residence: residence, region: -1}
	_, isDeclared := s.Columns[roleRegion.name]
	switch {
	case !s.hasPositions() && residence < 0:
		if !s.has(roleRegion) && !s.rows.IsArray() {
			s.refuse("it has no columns for a position or a region among %s: rename them, or declare them, as in columns: {lon: NAME, lat: NAME}", s.header())
		}
		a.region = s.idColumn(roleRegion)
	// Beside a position, a column such as id is the row's own, and on a grid it is no cell's.
	case isDeclared || s.has(role{name: roleRegion.name}) && !s.files.Regions.gridded():
		a.region = s.column(roleRegion)
	}
	if s.hasPositions() {
		a.place = s.placer()
		s.taken = append(s.taken, roleOwnID.among(s.rows.Columns, nil)...) // so that it is no feature
	}
	return a
}

// read returns where the current row is, unless it dropped it.
func (a anchor) read() (at orb.Point, residence, region string, kept bool) {
	kept = true
	link := func(column int, known func() *idSet) string {
		if kept && a.optionalID(column) != "" {
			if row := a.join(column, known()); row >= 0 {
				return known().ids[row]
			}
			kept = false
		}
		return ""
	}
	switch residence, region = link(a.residence, a.homes), link(a.region, a.regions); {
	case !kept:
	case residence == "" && region == "" && a.place.sheet == nil:
		placer{a.sheet, -1, -1, max(a.residence, a.region), nil}.unplaced(a.DropUnplaced)
		kept = false
	case residence == "" && region == "":
		at, kept = a.place.point()
	case a.place.sheet != nil:
		at, _ = a.place.peek()
	}
	return at, residence, region, kept
}

// featureColumns reads a vector from several columns, or from one that holds a list.
type featureColumns struct {
	*sheet
	columns []int
	list    int
}

// numberedFeatures takes the columns f0, f1, ... in the order of their numbers.
func (s *sheet) numberedFeatures() featureColumns {
	number := func(column int) int {
		digits, isFeature := strings.CutPrefix(strings.ToLower(s.rows.Columns[column]), "f")
		if n, err := strconv.Atoi(digits); isFeature && err == nil {
			return n
		}
		return -1
	}
	columns := slices.DeleteFunc(s.untaken(), func(column int) bool { return number(column) < 0 })
	slices.SortFunc(columns, func(a, b int) int { return cmp.Compare(number(a), number(b)) })
	if len(columns) == 0 || number(columns[0]) != 0 { // a lone F2020 is something else
		return featureColumns{s, nil, s.column(roleFeatures)}
	}
	s.taken = append(s.taken, columns...)
	return featureColumns{s, columns, -1}
}

// features takes the columns listed in Values, or else numbered ones, or else, if they are needed,
// all that are left.
func (s *sheet) features(needed bool) featureColumns {
	if len(s.Values) > 0 {
		return featureColumns{s, s.rest(), -1}
	}
	f := s.numberedFeatures()
	if f.empty() && needed {
		f.columns = s.rest()
		slices.SortFunc(f.columns, func(a, b int) int { // by name, so that the order of columns does not matter
			x, y := squeeze(s.rows.Columns[a]), squeeze(s.rows.Columns[b])
			return cmp.Or(len(x)-len(y), strings.Compare(x, y))
		})
		s.note("its %d features are the columns %s", len(f.columns), some(lists.Take(s.rows.Columns, f.columns)))
	}
	return f
}

func (f featureColumns) empty() bool { return len(f.columns) == 0 && f.list < 0 }

// read returns the current row's vector, or nil if all of it is missing.
func (f featureColumns) read() []float32 {
	if f.empty() {
		return nil
	}
	numbers := lists.Map(f.columns, f.rows.Number)
	if f.list >= 0 {
		numbers = f.rows.Numbers(f.list)
	}
	if !slices.ContainsFunc(numbers, func(v float64) bool { return !math.IsNaN(v) }) {
		return nil
	}
	if bad := slices.IndexFunc(numbers, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat32) }); bad >= 0 {
		column := f.list
		if column < 0 {
			column = f.columns[bad]
		}
		f.rows.Fail(column, errors.New("a feature is missing or too large: correct it, or remove the row"))
	}
	return lists.Each(numbers, func(v *float64) float32 { return float32(*v) })
}

// readItems reads a further point layer: words with counts, or else features.
func (s *sheet) readItems() (items []Item) {
	if !s.open(byLonLat, byShape, []role{roleRegion}) {
		return nil
	}
	anchor, word, count := s.anchor(-1), -1, -1
	features := s.features(!s.has(roleWord))
	if features.empty() {
		word, count = s.need(roleWord), s.column(roleCount)
	}
	for s.next() {
		at, _, region, kept := anchor.read()
		item := Item{Point: at, Region: region, Word: s.rows.Text(word), Features: features.read()}
		if kept && item.Word == "" && item.Features == nil {
			s.drop("it has no word or features")
			continue
		}
		if kept && word >= 0 {
			item.Count, kept = s.amount(count, "count")
		}
		if kept {
			items = table.Append(s.rows, items, item)
		}
	}
	return items
}
