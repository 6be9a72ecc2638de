package export

import (
	"cmp"
	"compress/gzip"
	"io"
	"math"
	"strings"

	"github.com/cityvec/cityvec/internal/parallel"
)

func (t Table) writeCSV(w io.Writer) error {
	header := []byte("id")
	for _, column := range t.Columns {
		header = appendCell(append(header, ','), column.Name)
	}
	if _, err := w.Write(append(header, '\n')); err != nil {
		return err
	}
	return t.writeRows(w, func(line []byte, row int) []byte {
		line = appendCell(line, t.IDs[row])
		for _, column := range t.Columns {
			line = append(line, ',')
			switch v := column.Value(row); {
			case math.IsNaN(v):
			case len(column.Classes) > 0:
				line = appendCell(line, column.Classes[int(v)])
			default:
				line = column.appendNumber(line, v)
			}
		}
		return append(line, '\n')
	})
}

func (t Table) writeGzip(w io.Writer) error {
	packed := gzip.NewWriter(w)
	return cmp.Or(t.writeCSV(packed), packed.Close())
}

// writeRows formats a few thousand rows at a time on all cores, and writes them in order.
func (t Table) writeRows(w io.Writer, format func(line []byte, row int) []byte) error {
	lines := make([][]byte, 2048)
	for first := 0; first < len(t.IDs); first += len(lines) {
		lines = lines[:min(len(lines), len(t.IDs)-first)]
		parallel.For(len(lines), func(i int) { lines[i] = format(lines[i][:0], first+i) })
		for _, line := range lines {
			if _, err := w.Write(line); err != nil {
				return err
			}
		}
	}
	return nil
}

func appendCell(line []byte, text string) []byte {
	if text = Guard(text); !strings.ContainsAny(text, "\",;|\t\r\n") && text == strings.TrimSpace(text) {
		return append(line, text...)
	}
	return append(line, `"`+strings.ReplaceAll(text, `"`, `""`)+`"`...)
}

// Guard puts an apostrophe before text that a spreadsheet would run as a formula.
func Guard(text string) string {
	if runsAsFormula(text) {
		return "'" + text
	}
	return text
}

// Unguard undoes Guard.
func Unguard(text string) string {
	if runsAsFormula(text) {
		return strings.TrimPrefix(text, "'")
	}
	return text
}

// runsAsFormula looks past apostrophes, so that text which had one before Guard gets it back.
func runsAsFormula(text string) bool {
	text = strings.TrimLeft(text, "' ")
	isNegativeNumber := len(text) > 1 && text[0] == '-' && strings.Trim(text[1:], "0123456789.") == ""
	return text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) && !isNegativeNumber
}
