package datasets

import (
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/table"
)

// The sets of roles by which a table can give the two ends of a link.
var (
	byPair = []role{roleFrom, roleTo}
	byTrip = []role{roleFromLon, roleFromLat, roleToLon, roleToLat}
)

// links reads pairs of ids, raw trips, a LODES file or a matrix, as the header shows.
func (s *sheet) links() Links {
	if !s.open(byPair, byTrip) {
		return Links{}
	}
	links := Links{IDs: s.regions().ids}
	_, pairDeclared := s.Columns[roleFrom.name]
	_, tripDeclared := s.Columns[roleFromLon.name]
	switch {
	case s.has(byTrip...) && !pairDeclared && hasShapes(s.city.Regions), tripDeclared:
		s.trips(&links)
	case s.has(roleFrom) || s.has(roleTo) || pairDeclared:
		s.pairs(&links)
	case s.has(roleFromLon) || s.has(roleToLon):
		s.trips(&links)
	default:
		s.matrix(&links)
	}
	return links
}

func (s *sheet) link(l *Links, from, to int32, weight float64) {
	l.From, l.To, l.Weight = table.Append(s.rows, l.From, from), table.Append(s.rows, l.To, to), table.Append(s.rows, l.Weight, float32(weight))
}

func (s *sheet) pairs(links *Links) {
	from, to, weight, regions := s.need(roleFrom), s.need(roleTo), s.amountColumn(roleWeight), s.regions()
	join := func(column int) int32 { return s.join(column, regions) }
	if from >= 0 && squeeze(s.rows.Columns[from]) == "hgeocode" {
		join = s.blockJoiner(regions)
	}
	for origin, a := "", int32(-1); s.next(); {
		if cell := s.rows.Cell(from); a < 0 || cell != origin { // files usually list an origin's flows together
			origin, a = cell, join(from)
		}
		if a < 0 {
			continue
		}
		if b := join(to); b >= 0 {
			if w, kept := s.amount(weight, "weight"); kept {
				s.link(links, a, b, w)
			}
		}
	}
}

// blockJoiner joins the 15-digit blocks of a LODES file to the block groups, tracts or counties
// whose ids they begin with. The file covers a whole state, so other blocks are dropped.
func (s *sheet) blockJoiner(regions *idSet) func(column int) int32 {
	const blockDigits, tractDigits = 15, 11
	s.note("it is a LODES file: blocks are rolled up to the regions, from home to work")
	return func(column int) int32 {
		block := s.id(column)
		if len(block) == blockDigits-1 || len(block) == tractDigits-1 {
			s.rows.Fail(column, fmt.Errorf("a block has %d digits, so this id lost a leading zero: use the file as downloaded, or save ids as text", blockDigits))
		}
		for _, digits := range [...]int{tractDigits, 12, blockDigits, 5} {
			if row := regions.row(block[:min(digits, len(block))]); row >= 0 {
				return row
			}
		}
		s.unknown(column, block[:min(tractDigits, len(block))], regions, true)
		return -1
	}
}

// trips reads links between positions, which by nature reach beyond the city.
func (s *sheet) trips(links *Links) {
	from, to, weight := s.pairPlacer(roleFromLon, roleFromLat), s.pairPlacer(roleToLon, roleToLat), s.amountColumn(roleWeight)
	if !hasShapes(s.city.Regions) {
		s.refuse("%w", errNoShapes)
	}
	const batch = 1 << 15
	var ends []orb.Point
	var weights []float64
	var lines []int
	flush := func() {
		rows := s.regionsOnMap().rows(ends)
		for i, w := range weights {
			if a, b := rows[2*i], rows[2*i+1]; a >= 0 && b >= 0 {
				s.link(links, int32(a), int32(b), w)
			} else {
				s.dropAt("it starts or ends outside all regions", lines[i])
			}
		}
		ends, weights, lines = ends[:0], weights[:0], lines[:0]
	}
	for s.next() {
		a, starts := from.peek()
		b, stops := to.peek()
		if !starts || !stops {
			from.unplaced(true)
		} else if w, kept := s.amount(weight, "weight"); kept {
			if links.Len() == 0 && len(s.ledger.spots.points) < batch {
				from.spot(a)
			}
			if ends, weights, lines = append(ends, a, b), append(weights, w), append(lines, s.rows.At()); len(weights) == batch {
				flush()
			}
		}
	}
	flush()
	s.checkSpots(links.Len() == 0)
}

// checkSpots explains why a layer that drops rows outside the regions has dropped them all.
func (s *sheet) checkSpots(joinedNothing bool) {
	if spots := s.ledger.spots; joinedNothing && s.fault() == nil && len(spots.points) > 0 {
		if err := checkInside(spots.points, s.regionsOnMap().covers); err != nil {
			s.err = spots.blame(err)
		}
	}
	s.ledger.spots = spots{}
}

// matrix reads a row for each origin and a column for each destination. Its ledger counts the
// cells that are not zero.
func (s *sheet) matrix(links *Links) {
	regions, id, first, names := s.regions(), 0, 1, s.rows.Columns
	if s.rows.IsArray() {
		if id, first, names = s.idColumn(roleID), 0, s.arrayIDs; len(names) != len(s.rows.Columns) {
			s.refuse("a matrix must be square, but it has %d rows and %d columns", s.rows.ArrayRows(), len(s.rows.Columns))
			return
		}
	}
	names = lists.Map(names[first:], table.CleanID)
	goals := s.destinations(names, regions)
	s.taken = s.untaken()
	for seen := map[string]int{}; s.err == nil && s.rows.Next(); {
		origin := s.newID(id, seen)
		from := regions.row(origin)
		for i, to := range goals {
			weight := s.rows.Number(first + i)
			if weight == 0 || math.IsNaN(weight) {
				continue
			}
			s.rows.Fail(first+i, checkAmount("weight", weight))
			switch s.ledger.Read++; {
			case from < 0:
				s.unknown(id, origin, regions, s.DropUnknown)
			case to < 0:
				s.unknown(first+i, names[i], regions, s.DropUnknown)
			default:
				s.link(links, from, to, weight)
			}
		}
	}
}

// destinations returns the region of each column of a matrix, or -1.
func (s *sheet) destinations(names []string, regions *idSet) []int32 {
	isID := func(name string) bool {
		return regions.row(name) >= 0 || regions.misspelt(name) != nil || slices.Contains(s.boundary, name)
	}
	if !s.rows.IsArray() && !slices.ContainsFunc(names, isID) {
		s.refuse("its header (%s) has neither from and to, nor the coordinates of trips, nor region ids as a matrix has: rename the columns, or declare them, as in columns: {from: NAME, to: NAME}", s.header())
	}
	if err := checkSortedIDs(slices.Sorted(slices.Values(names))); err != nil {
		s.refuse("among its destinations, %w", err)
	}
	return lists.Map(names, regions.row)
}
