package table

import (
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/cityvec/cityvec/internal/charset"
	"github.com/cityvec/cityvec/internal/export"
)

// Cell returns a value of the current row without the space around it or a guard against
// formulas. Like the other getters, it takes column -1 as a column that the file lacks.
func (r *Reader) Cell(column int) string {
	if column < 0 || column >= len(r.row.cells) {
		return ""
	}
	cell := r.row.cells[column]
	if cell == "" || isPlain(cell[0]) && isPlain(cell[len(cell)-1]) {
		return cell
	}
	return r.unguard(strings.TrimSpace(cell))
}

// isPlain holds for bytes that are neither space nor an apostrophe, nor part of a longer character.
func isPlain(b byte) bool { return '\'' < b && b < utf8.RuneSelf }

// Name returns a value as text, with accents and spaces in one spelling.
func (r *Reader) Name(column int) string {
	cell := r.Cell(column)
	for i := range len(cell) {
		if cell[i] >= utf8.RuneSelf || cell[i] == 0 || cell[i] == '\r' {
			if !utf8.ValidString(cell) {
				r.Fail(column, charset.ErrNotUTF8)
			}
			return clean(cell)
		}
	}
	return cell
}

// unguard removes the apostrophe that keeps a CSV file's text from running as a formula.
func (r *Reader) unguard(cell string) string {
	if _, isText := r.source.(*delimited); isText && strings.HasPrefix(cell, "'") {
		return export.Unguard(cell)
	}
	return cell
}

func clean(text string) string {
	for _, swap := range [...][2]string{{"\u00a0", " "}, {"\r\n", "\n"}, {"\x00", ""}, {"\ufeff", ""}} {
		text = strings.ReplaceAll(text, swap[0], swap[1])
	}
	return norm.NFC.String(strings.TrimSpace(text))
}

// Text is Name, but blank for a marker such as NA.
func (r *Reader) Text(column int) string {
	if text := r.Name(column); !isBlank(text) {
		return text
	}
	return ""
}

func isBlank(text string) bool {
	switch text {
	case "", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", `\N`, "#N/A":
		return true
	}
	return false
}

// Number returns a value as a finite number, or NaN if it is missing. Anything else fails.
func (r *Reader) Number(column int) float64 {
	number, err := r.TryNumber(column)
	r.Fail(column, err)
	return number
}

// TryNumber is Number for a column that may hold text, for which it returns ErrNotNumber.
func (r *Reader) TryNumber(column int) (float64, error) {
	if column < 0 {
		return math.NaN(), nil
	}
	return parseNumber(r.Cell(column), r.mark)
}

// Numbers returns the numbers of a value that is a list, joined by | as Parquet lists are.
func (r *Reader) Numbers(column int) (numbers []float64) {
	for item := range strings.SplitSeq(r.Cell(column), "|") {
		number, err := parseNumber(item, r.mark)
		r.Fail(column, err)
		numbers = append(numbers, number)
	}
	return numbers
}

// CleanID undoes what spreadsheets do to an id: ="007" becomes 007, and 7.0 becomes 7.
func CleanID(id string) string {
	if inner, isFormula := strings.CutPrefix(id, `="`); isFormula {
		return strings.TrimSuffix(inner, `"`)
	}
	if whole, isFloat := strings.CutSuffix(id, ".0"); isFloat && whole != "" && strings.Trim(whole, "0123456789") == "" {
		return whole
	}
	return id
}
