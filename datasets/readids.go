package datasets

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cityvec/cityvec/internal/table"
)

// idColumn is need for the ids of rows, which an array has in a file of their own.
func (s *sheet) idColumn(r role) int {
	if !s.rows.IsArray() || s.has(r) {
		return s.need(r)
	}
	if s.IDs == "" {
		s.refuse("an array does not say whose its rows are: name a table that lists their ids in order, as in ids: order.csv")
	}
	return byID
}

// id returns an id without what a spreadsheet or a float column has put around it.
func (s *sheet) id(column int) string {
	if column == byID {
		return s.arrayIDs[s.rows.At()-1]
	}
	id := table.CleanID(s.rows.Name(column))
	s.rows.Fail(column, checkNotRounded(id))
	return id
}

// newID is id for the column that defines them. It records in seen where each first appears.
func (s *sheet) newID(column int, seen map[string]int) string {
	id := s.id(column)
	if id == "" {
		s.rows.Fail(column, errors.New("the id is blank: fill it in, or remove the row"))
	}
	s.once(column, id, seen)
	return id
}

func (s *sheet) once(column int, id string, seen map[string]int) {
	if first, repeated := seen[id]; repeated {
		s.rows.Fail(column, fmt.Errorf("the id is a duplicate of that at %s: keep one row for each id, or choose another column, as in columns: {id: NAME}", s.rows.WhereIs(first)))
	}
	seen[id] = s.rows.At()
}

const offGrid = "it names an area of the boundary, and cannot be shared among the cells of a grid"

// join returns the row of the id that a column names. If there is none it returns -1, having
// dropped the current row or failed.
func (s *sheet) join(column int, known *idSet) int32 {
	cell := s.rows.Cell(column)
	if row := known.row(cell); row >= 0 && cell != "" {
		return row
	}
	id := s.id(column)
	if row := known.row(id); row >= 0 && id != "" {
		return row
	}
	if row := known.row(censusCode(id)); row >= 0 && id != "" {
		return row
	}
	s.unknown(column, id, known, s.DropUnknown)
	return -1
}

func (s *sheet) unknown(column int, id string, known *idSet, mayDrop bool) {
	if known.kind == "region" && s.files.Regions.gridded() {
		if _, found := slices.BinarySearch(s.boundary, id); found || len(s.boundary) == 0 {
			s.drop(offGrid)
			return
		}
	}
	switch err := known.misspelt(id); {
	case err != nil:
		s.rows.Fail(column, err)
	case mayDrop:
		s.drop("no " + known.kind + " has its id")
	default:
		s.rows.Fail(column, fmt.Errorf("%w: correct it, or drop such rows with drop_unknown: true", known.errUnknown(id)))
	}
}
