package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cityvec/cityvec/internal/charset"
	"github.com/cityvec/cityvec/internal/lists"
)

const (
	maxTitles   = 30      // rows above the header
	sampleCells = 100_000 // read ahead, to find the header and the decimal mark
)

// findHeader reads ahead, and leaves the rows below the header for Next.
func (r *Reader) findHeader(isHeader func([]string) bool) error {
	for cells := 0; cells < sampleCells; {
		next, err := r.source.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if width(next.cells) > maxColumns {
			return errTooWide
		}
		if cells += max(1, len(next.cells)); width(next.cells) > 0 {
			r.ahead = append(r.ahead, row{lists.Map(next.cells, strings.TrimSpace), next.at})
		}
	}
	if len(r.ahead) == 0 {
		return errEmpty
	}
	r.Titles = headerAmong(r.ahead[:min(len(r.ahead), maxTitles+1)], isHeader)
	header := r.ahead[r.Titles]
	r.ahead = r.ahead[r.Titles+1:]
	for i, name := range header.cells[:width(header.cells)] {
		if !utf8.ValidString(name) || strings.Contains(name, "\x00") {
			return lineError{header.at, charset.ErrNotUTF8}
		}
		if name = clean(r.unguard(name)); name == "" {
			name = fmt.Sprintf("%s %d", unnamed, i)
		}
		r.Columns = append(r.Columns, name)
	}
	return nil
}

// unnamed begins the name of a column with a blank header, as it does in pandas.
const unnamed = "Unnamed:"

// IsNamed reports whether a column had a name of its own. One that had none is usually an index.
func (r *Reader) IsNamed(column int) bool { return !strings.HasPrefix(r.Columns[column], unnamed) }

func headerAmong(rows []row, isHeader func([]string) bool) int {
	if isHeader != nil {
		if found := slices.IndexFunc(rows, func(r row) bool { return isHeader(r.cells) }); found >= 0 {
			return found
		}
	}
	fullest := 0
	for _, r := range rows {
		fullest = max(fullest, filled(r.cells))
	}
	// A header may lack one name, above an index.
	return slices.IndexFunc(rows, func(r row) bool {
		return filled(r.cells) == fullest || filled(r.cells) == fullest-1 && (fullest > 2 || strings.TrimSpace(r.cells[0]) == "")
	})
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}
