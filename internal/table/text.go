package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/cityvec/cityvec/internal/charset"
)

// delimited is a source of CSV or TSV rows.
type delimited struct {
	io.Closer
	*records
	input *guarded
	raw   *io.LimitedReader // counts down from size
	size  int64
}

func (r *Reader) openText(options Options, size int64) error {
	file, err := os.Open(r.path)
	if err != nil {
		return err
	}
	raw := &io.LimitedReader{R: bufio.NewReaderSize(file, 1<<16), N: size}
	d := &delimited{Closer: file, input: &guarded{text: raw, left: expansionLimit(size)}, raw: raw, size: size}
	r.source, r.unit = d, "line"
	if strings.HasSuffix(strings.ToLower(r.path), ".gz") {
		if d.input.text, err = gzip.NewReader(d.input.text); err != nil {
			return fmt.Errorf("it is not a gzip file (%w): remove .gz from its name if it is unpacked", err)
		}
	}
	if d.input.text, err = charset.NewReader(d.input.text, options.Encoding); err != nil {
		return err
	}
	text := bufio.NewReaderSize(d.input, 1<<18)
	sample, err := text.Peek(text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !bytes.Contains(sample, []byte("\n")) && bytes.Contains(sample[:max(0, len(sample)-1)], []byte("\r")) {
		d.input.bareReturns = true
		returnsToNewlines(sample)
	}
	d.records = newRecords(text, separatorOf(sample))
	if err := r.findHeader(options.IsHeader); err != nil {
		return err
	}
	r.mark = r.decimalMark(options.Decimal, d.quoted.Comma)
	return nil
}

func expansionLimit(size int64) int64 { return min(maxBytes, max(minExpanded, maxExpansion*size)) }

// separatorOf picks the separator that cuts the most rows into the same number of fields.
func separatorOf(sample []byte) rune {
	best, bestRows := ',', 0
	for _, separator := range "\t;,|" {
		rows, byWidth := newCSV(bytes.NewReader(sample), separator), map[int]int{}
		rows.LazyQuotes = true
		for range 2 * maxTitles {
			cells, err := rows.Read()
			if err != nil {
				break
			}
			if byWidth[len(cells)]++; len(cells) > 1 && byWidth[len(cells)] > bestRows {
				best, bestRows = separator, byWidth[len(cells)]
			}
		}
	}
	return best
}

func (d *delimited) next() (row, error) {
	d.input.inRow = 0
	return d.records.next()
}

func (d *delimited) share() float64 { return 1 - float64(d.raw.N)/float64(d.size) }

// guarded enforces the limits on text.
type guarded struct {
	text        io.Reader
	left        int64
	inRow       int
	bareReturns bool // lines end as on an old Mac
}

func (g *guarded) Read(p []byte) (int, error) {
	n, err := g.text.Read(p)
	if g.bareReturns {
		returnsToNewlines(p[:n])
	}
	g.left, g.inRow = g.left-int64(n), g.inRow+n
	switch {
	case g.left < 0:
		return 0, fmt.Errorf("it unpacks past the limit of %d times its size or %d GiB: unpack it yourself, or keep only the study area", maxExpansion, maxBytes>>30)
	case g.inRow > maxRowBytes:
		return 0, fmt.Errorf("a row is longer than the limit of %d MiB: look for a quotation mark that is never closed", maxRowBytes>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return 0, errors.New("the file ends too early: copy or export it again")
	}
	return n, err
}

func returnsToNewlines(text []byte) {
	for i, b := range text {
		if b == '\r' {
			text[i] = '\n'
		}
	}
}
