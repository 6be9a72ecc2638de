package datasets

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/table"
)

// sheet reads one source. It keeps its first error, after which next returns false.
type sheet struct {
	*reading
	slot
	ctx    context.Context
	ledger *ledger
	rows   *table.Reader
	err    error

	asked      []string // the roles that were looked for
	taken      []int    // the columns that have one
	tookValues bool
	arrayIDs   []string // of the rows of an array
}

// ledger is the account of one source, with what it read if that has no place in the city yet.
type ledger struct {
	LayerReport
	notes []string
	spots spots

	targets Table
	points  *PointLayer
	pairs   *LinkLayer
}

// byID is the index of the column that an array's separate ids stand in for.
const byID = -2

// open finds the header: the first row that has all the roles of one of the forms.
func (s *sheet) open(forms ...[]role) bool {
	s.rows, s.err = table.Open(s.ctx, s.path(), table.Options{
		Layer: s.Layer, Encoding: s.Encoding, CRS: s.CRS, Decimal: s.Decimal, Names: s.Names,
		IsHeader: func(cells []string) bool {
			return slices.ContainsFunc(forms, func(form []role) bool { return hasRoles(cells, s.Columns, form) })
		},
	})
	if s.err != nil {
		return false
	}
	if s.rows.Titles > 0 {
		s.note("rows above the header were skipped: %d", s.rows.Titles)
	}
	if s.IDs != "" || len(s.Names) > 0 {
		s.openArray()
	}
	return s.err == nil
}

func (s *sheet) openArray() {
	if !s.rows.IsArray() {
		s.refuse("ids and names are for .npy files")
	} else if s.IDs != "" {
		list := sheet{reading: s.reading, ctx: s.ctx, ledger: &ledger{}, slot: slot{s.layer, &Source{File: s.IDs, Columns: s.Columns, Encoding: s.Encoding}}}
		defer list.close()
		if list.open([]role{roleID}) {
			for id := list.need(roleID); list.next(); {
				s.arrayIDs = append(s.arrayIDs, list.id(id))
			}
		}
		if s.err, s.asked = list.fault(), list.asked; len(s.arrayIDs) != s.rows.ArrayRows() {
			s.refuse("it has %d rows, but %s lists %d ids", s.rows.ArrayRows(), s.IDs, len(s.arrayIDs))
		}
	}
}

func (s *sheet) path() string { return within(s.root, s.File) }

func (s *sheet) close() {
	if s.rows != nil {
		s.rows.Close()
	}
}

func (s *sheet) next() bool {
	if s.err != nil || !s.rows.Next() {
		return false
	}
	s.ledger.Read++
	return true
}

func (s *sheet) fault() error {
	if s.rows == nil {
		return s.err
	}
	return cmp.Or(s.rows.Err(), s.err)
}

// refuse ends the reading with an error about the whole file.
func (s *sheet) refuse(format string, args ...any) {
	if s.fault() == nil {
		s.err = fmt.Errorf("%s: %w", s.path(), fmt.Errorf(format, args...))
	}
}

func (s *sheet) note(format string, args ...any) {
	s.ledger.notes = append(s.ledger.notes, fmt.Sprintf(format, args...))
}

// drop counts the current row as left out.
func (s *sheet) drop(reason string) { s.dropAt(reason, s.rows.At()) }

func (s *sheet) dropAt(reason string, at int) {
	s.ledger.drop(reason, func() string { return strings.TrimPrefix(s.rows.WhereIs(at), s.path()+", ") })
}

func (l *ledger) drop(reason string, where func() string) {
	for i := range l.Dropped {
		if l.Dropped[i].Reason == reason {
			l.Dropped[i].Rows++
			return
		}
	}
	l.Dropped = append(l.Dropped, Drop{reason, 1, where()})
}

// finish returns the first error, or else one for a setting without effect or a layer without rows.
func (s *sheet) finish() error {
	for _, name := range slices.Sorted(maps.Keys(s.Columns)) {
		if !slices.Contains(s.asked, name) && s.Columns[name] != "none" {
			s.refuse("columns declares %q, but the roles here are: %s", name, strings.Join(slices.Compact(slices.Sorted(slices.Values(s.asked))), ", "))
		}
	}
	if len(s.Values) > 0 && !s.tookValues {
		s.refuse("values is declared, but this layer takes no labels, features or counts by column")
	}
	if isArea := s.layer == layerRegions || s.layer == layerDistricts; s.rows != nil && !isArea && !s.tookValues && len(s.untaken()) > 0 {
		s.note("columns that are not used: %s", some(lists.Take(s.rows.Columns, s.untaken())))
	}
	if l := s.ledger; l.Read == 0 {
		s.refuse("it has no rows of data: export it again, or leave it out with skip: true")
	} else if l.DroppedRows() == l.Read && !slices.ContainsFunc(l.Dropped, func(d Drop) bool { return d.Reason == offGrid }) {
		s.refuse("it joins to nothing: all %d rows were dropped, starting at %s, because %s", l.Read, l.Dropped[0].First, l.Dropped[0].Reason)
	}
	return s.fault()
}

// amount reads a count or a weight, which is 1 without a column. It drops a row that has none.
func (s *sheet) amount(column int, what string) (amount float64, kept bool) {
	if column < 0 {
		return 1, true
	}
	switch amount = s.rows.Number(column); {
	case amount > 0 && amount <= math.MaxFloat32:
		return amount, true
	case amount == 0: // nothing is lost
	case math.IsNaN(amount):
		s.drop("its " + what + " is missing")
	default:
		s.rows.Fail(column, checkAmount(what, amount))
	}
	return 0, false
}

// amountColumn is column for a count or a weight. Without one each row counts once, which must not
// happen merely because the column has an unusual name.
func (s *sheet) amountColumn(r role) int {
	column := s.column(r)
	if _, isDeclared := s.Columns[r.name]; column >= 0 || isDeclared {
		return column
	}
	if others := s.untaken(); len(others) == 1 {
		name := s.rows.Columns[others[0]]
		s.refuse("is the column %q its %s? Declare columns: {%s: %s}, or {%s: none} to count each row once", name, r.name, r.name, name, r.name)
	}
	s.note("it has no %s column, so each row counts once", r.name)
	return -1
}
