package table

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// sheet is a source of a workbook's rows.
type sheet struct {
	book *excelize.File
	rows *excelize.Rows
	at   int
}

func (r *Reader) openWorkbook(options Options, size int64) (err error) {
	defer damaged(&err)
	// Raw values, because a cell's format rounds its number.
	book, err := excelize.OpenFile(r.path, excelize.Options{RawCellValue: true, UnzipSizeLimit: expansionLimit(size)})
	if err != nil {
		return fmt.Errorf("it cannot be read as an xlsx workbook: %w", err)
	}
	s := &sheet{book: book}
	r.source, r.ragged = s, true
	name, err := chooseSheet(book, options)
	if err != nil {
		return err
	}
	if s.rows, err = book.Rows(name); err != nil {
		return err
	}
	return r.findHeader(options.IsHeader)
}

// chooseSheet returns the sheet that was asked for, or else the only one that holds the table.
func chooseSheet(book *excelize.File, options Options) (string, error) {
	all := book.GetSheetList()
	var used, fitting []string
	for _, name := range all {
		if strings.EqualFold(name, options.Layer) {
			return name, nil
		}
		rows, err := book.Rows(name)
		if err != nil {
			continue // a chart
		}
		trial := Reader{source: &sheet{rows: rows}}
		if trial.findHeader(options.IsHeader) == nil {
			if used = append(used, name); options.IsHeader != nil && options.IsHeader(trial.Columns) {
				fitting = append(fitting, name)
			}
		}
		_ = rows.Close() // nothing was written
	}
	switch {
	case options.Layer != "":
		return "", fmt.Errorf("it has no sheet %q, only %q", options.Layer, all)
	case len(fitting) == 1:
		return fitting[0], nil
	case len(used) > 1:
		return "", fmt.Errorf("it has the sheets %q: choose one in city.yaml, as in layer: %s", used, used[0])
	case len(all) == 0:
		return "", errEmpty
	}
	return slices.Concat(used, all)[0], nil
}

func (s *sheet) next() (_ row, err error) {
	defer damaged(&err)
	if !s.rows.Next() {
		if err := s.rows.Error(); err != nil {
			return row{}, err
		}
		return row{}, io.EOF
	}
	s.at++
	cells, err := s.rows.Columns(excelize.Options{RawCellValue: true})
	return row{cells, s.at}, err
}

func (*sheet) share() float64 { return 0 }

func (s *sheet) Close() error {
	if s.rows != nil {
		_ = s.rows.Close() // nothing was written
	}
	return s.book.Close()
}

// damaged turns a library's panic on a corrupt file into an error.
func damaged(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the file is damaged (%v): copy or export it again", cause)
	}
}
