package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

var errStrayQuote = errors.New(`a quotation mark is out of place: put the whole value in quotes, and write each " inside it twice`)

// records cuts delimited text into rows. Lines with no quotation mark, which in a large file are
// nearly all, are cut here with a fifth of the work. The rest go to encoding/csv, which shares the
// buffer and never reads past its record.
type records struct {
	text   *bufio.Reader
	quoted *csv.Reader
	plain  string // whole lines, already taken from text
	cells  []string

	plainLines, quotedLines int // how many each way has passed
}

func newRecords(text *bufio.Reader, separator rune) *records {
	return &records{text: text, quoted: newCSV(text, separator)}
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma, rows.FieldsPerRecord, rows.ReuseRecord = separator, -1, true
	rows.TrimLeadingSpace = separator != '\t' // a tab is space too, so empty fields would vanish
	return rows
}

func (r *records) next() (row, error) {
	if r.plain == "" && !r.takePlain() {
		return r.nextQuoted()
	}
	end := strings.IndexByte(r.plain, '\n')
	line, cells, separator := r.plain[:end], r.cells[:0], byte(r.quoted.Comma)
	for at := strings.IndexByte(line, separator); at >= 0; at = strings.IndexByte(line, separator) {
		cells, line = append(cells, line[:at]), line[at+1:]
	}
	r.plain, r.cells, r.plainLines = r.plain[end+1:], append(cells, line), r.plainLines+1
	return row{r.cells, r.plainLines + r.quotedLines}, nil
}

// takePlain takes the buffered lines up to the first that has a quotation mark.
func (r *records) takePlain() bool {
	ahead, _ := r.text.Peek(r.text.Buffered()) // neither call can fail within the buffer
	ahead, _, _ = bytes.Cut(ahead, []byte(`"`))
	r.plain = string(ahead[:bytes.LastIndexByte(ahead, '\n')+1])
	_, _ = r.text.Discard(len(r.plain))
	return r.plain != ""
}

func (r *records) nextQuoted() (row, error) {
	cells, err := r.quoted.Read()
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		return row{}, lineError{r.plainLines + syntax.StartLine, errStrayQuote}
	} else if err != nil {
		return row{}, err
	}
	first, _ := r.quoted.FieldPos(0)
	last, _ := r.quoted.FieldPos(len(cells) - 1)
	r.quotedLines = last + strings.Count(cells[len(cells)-1], "\n")
	return row{cells, r.plainLines + first}, nil
}
