package datasets

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/cityvec/cityvec/internal/table"
)

// maxClasses is the most that a text column may have to count as a class label unasked.
const maxClasses = 50

// labelReader gathers columns before it is known whether they hold numbers, classes or free text.
type labelReader struct {
	*sheet
	drafts     []draft
	findsClass bool
}

type draft struct {
	column   int
	isClass  bool
	values   []float64
	texts    map[int]string // by row, of the values that are not numbers
	numbers  int
	firstBad error
}

func (s *sheet) labels(findsClass bool) *labelReader {
	l, classes := &labelReader{sheet: s, findsClass: findsClass}, s.named(s.Classes)
	columns := s.rest()
	for _, column := range append(columns, classes...) {
		if !slices.ContainsFunc(l.drafts, func(d draft) bool { return d.column == column }) {
			l.drafts = append(l.drafts, draft{column: column, isClass: slices.Contains(classes, column), texts: map[int]string{}})
		}
	}
	return l
}

func (l *labelReader) read() {
	for i := range l.drafts {
		d := &l.drafts[i]
		value, err := l.rows.TryNumber(d.column)
		switch {
		case d.isClass && (err != nil || !math.IsNaN(value)):
			d.texts[len(d.values)], value = table.CleanID(l.rows.Name(d.column)), math.NaN()
		case err != nil:
			if d.texts[len(d.values)] = l.rows.Name(d.column); d.firstBad == nil {
				d.firstBad = l.rows.Fault(d.column, err)
			}
			if !errors.Is(err, table.ErrNotNumber) {
				d.numbers++
			}
		case !math.IsNaN(value):
			d.numbers++
		}
		d.values = append(d.values, value)
	}
}

func (l *labelReader) columns() (columns []Column) {
	var ignored []string
	for _, d := range l.drafts {
		column := Column{Name: l.rows.Columns[d.column], Values: d.values, Simulated: l.Simulated || l.files.Synthetic}
		if d.firstBad != nil && d.numbers >= len(d.texts) && l.fault() == nil {
			l.err = fmt.Errorf("%w (most of the column is numbers; if it is no label, list those that are in values)", d.firstBad)
		}
		var respelt []string
		if len(d.texts) > 0 {
			column.Classes = d.classes()
			respelt = unify(func(visit func(*string)) {
				for _, v := range d.values {
					if !math.IsNaN(v) {
						visit(&column.Classes[int(v)])
					}
				}
			})
			column.sortClasses()
		}
		few := len(column.Classes) >= 2 && len(column.Classes) <= min(maxClasses, len(d.values)/2)
		switch isAsked := d.isClass || len(l.Values) > 0; {
		case len(d.texts) == 0 && d.numbers > 0:
		case len(d.texts) > 0 && (isAsked || few && l.findsClass):
			l.note("%q is a label with %d classes", column.Name, len(column.Classes))
			l.ledger.notes = append(l.ledger.notes, respelt...)
		default:
			ignored = append(ignored, fmt.Sprintf("%q", column.Name))
			continue
		}
		if slices.ContainsFunc(columns, func(c Column) bool { return c.Name == column.Name }) {
			l.refuse("two columns are named %q: rename one", column.Name)
		}
		columns = append(columns, column)
	}
	if len(ignored) > 0 && l.ledger.Read > l.ledger.DroppedRows() {
		l.note("columns of text or without values are not labels, unless listed in classes: %s", some(ignored))
	}
	return columns
}

// classes turns the draft's values into indices of the names that it returns.
func (d draft) classes() (names []string) {
	codes := map[string]float64{}
	for row, value := range d.values {
		name, isText := d.texts[row]
		if !isText && math.IsNaN(value) {
			continue
		} else if !isText {
			name = strconv.FormatFloat(value, 'f', -1, 64)
		}
		if _, known := codes[name]; !known {
			codes[name], names = float64(len(names)), append(names, name)
		}
		d.values[row] = codes[name]
	}
	return names
}
