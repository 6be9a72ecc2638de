// Package table streams the rows of CSV, TSV, gzipped, xlsx, Parquet and npy files, and of files
// of shapes, as people really save them. It finds the header below a title, skips empty rows, and
// reads numbers in their usual spellings.
//
// A Reader keeps its first error and stops there, as bufio.Scanner does, so a loop over rows
// checks Err once.
package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/geofile"
	"github.com/cityvec/cityvec/internal/npy"
)

// Limits, far above real use: a country's 10 million flows take 300 MB.
const (
	maxColumns   = 20_000
	maxRows      = 200_000_000
	maxRowBytes  = 32 << 20
	maxBytes     = 32 << 30
	maxExpansion = 200 // of a compressed file, once past minExpanded bytes
	minExpanded  = 256 << 20
)

// Options says what a file does not say itself.
type Options struct {
	Layer    string   // the sheet of a workbook, or the layer of a GeoPackage or zip
	Encoding string   // of the text, such as "gbk"; a byte order mark overrules it
	CRS      string   // of a file of shapes
	Decimal  string   // "." or ","; needed only where a number such as 1,200 could be read both ways
	Names    []string // of the columns of an array, in place of f0, f1, ...

	// IsHeader recognises the header among the first rows of a text file or sheet. If it is nil
	// or accepts none, the header is the first row that is about as full as any.
	IsHeader func(cells []string) bool
}

// Reader is an open table.
type Reader struct {
	Columns []string
	Titles  int // the rows above the header, which were skipped

	ctx    context.Context
	path   string
	source source
	ahead  []row // read while looking for the header
	row    row
	count  int
	mark   mark
	ragged bool   // rows may end early, as those of a sheet do
	unit   string // what rows are called in messages
	shapes *geofile.Layer
	array  *npy.Array
	err    error
}

type row struct {
	cells []string
	at    int // its line or row, from 1
}

// source yields rows, and then io.EOF. It may reuse a row's slice, but not its strings.
type source interface {
	next() (row, error)
	share() float64 // about how much of it has been read, or 0 if that is not known
	io.Closer
}

// Extensions lists the endings of the files that Open knows.
func Extensions() []string {
	return []string{".csv", ".tsv", ".csv.gz", ".tsv.gz", ".xlsx", ".parquet", ".geoparquet", ".npy", ".geojson", ".json", ".shp", ".zip", ".gpkg"}
}

// Open opens a file in the format that its extension names, and as delimited text otherwise.
func Open(ctx context.Context, path string, options Options) (*Reader, error) {
	r := &Reader{ctx: ctx, path: path, unit: "row", mark: point}
	if options.Decimal != "" && options.Decimal != "." && options.Decimal != "," {
		return nil, fmt.Errorf(`%s: decimal is %q, but must be "." or ","`, path, options.Decimal)
	}
	info, err := os.Stat(path)
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a file")
	case info.Size() == 0:
		err = errEmpty
	case extension == ".xls" || extension == ".ods" || extension == ".numbers":
		err = errors.New("this kind of workbook cannot be read: save it as .xlsx or .csv")
	case extension == ".xlsx" || extension == ".xlsm":
		err = r.openWorkbook(options, info.Size())
	case extension == ".npy":
		err = r.openArray(options)
	case extension == ".parquet" || extension == ".geoparquet":
		if err = r.openParquet(info.Size()); err == nil && r.source.(*columnar).geo != "" {
			return r.openGeoParquet(options)
		}
	case geofile.Supported(path):
		return r.openShapes(options)
	default:
		err = r.openText(options, info.Size())
	}
	if err == nil && len(r.Columns) > maxColumns {
		err = errTooWide
	}
	if err != nil {
		r.Close()
		return nil, r.locate(err)
	}
	return r, nil
}

var (
	errEmpty   = errors.New("the file is empty: export it again")
	errTooWide = fmt.Errorf("it has more than the limit of %d columns: keep those that are needed, or list a matrix as pairs", maxColumns)
)

// lineError is a fault that a source met at a line.
type lineError struct {
	line int
	error
}

func (r *Reader) locate(err error) error {
	if at, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s: %w", r.WhereIs(at.line), at.error)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", r.path, fs.ErrNotExist)
	}
	return fmt.Errorf("%s: %w", r.path, err)
}

// Close releases the file.
func (r *Reader) Close() {
	if r.source != nil {
		_ = r.source.Close() // nothing was written
	}
}

// Next moves to the next row that is not empty. It returns false at the end and after an error.
func (r *Reader) Next() bool {
	for r.err == nil {
		if r.count++; r.count%4096 == 1 && r.ctx.Err() != nil {
			r.err = r.ctx.Err()
			break
		}
		if r.count > maxRows {
			r.err = r.locate(fmt.Errorf("it has more than the limit of %d rows: keep only the study area", maxRows))
			break
		}
		var err error
		if len(r.ahead) > 0 {
			r.row, r.ahead = r.ahead[0], r.ahead[1:]
		} else if r.row, err = r.source.next(); err != nil {
			if !errors.Is(err, io.EOF) {
				r.err = r.locate(err)
			}
			break
		}
		if used := width(r.row.cells); used > 0 || r.positional() {
			r.checkWidth(used)
			return r.err == nil
		}
	}
	return false
}

func (r *Reader) checkWidth(used int) {
	if used > len(r.Columns) {
		r.Fail(-1, fmt.Errorf("it has %d values, but the header names %d columns: name every column, and put quotes around values that hold the separator", used, len(r.Columns)))
	} else if len(r.row.cells) < len(r.Columns) && !r.ragged {
		r.Fail(-1, fmt.Errorf("it starts with %.40q and ends after %d of the %d columns: complete the row, or remove it if it is a note", r.Cell(0), len(r.row.cells), len(r.Columns)))
	}
}

// positional reports whether every row counts, even one with no values, as in an array or a file
// of shapes.
func (r *Reader) positional() bool { return r.shapes != nil || r.IsArray() }

// width returns the number of cells up to the last that is not blank.
func width(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}

// Err returns the error that ended the rows, if one did.
func (r *Reader) Err() error { return r.err }

// Fail ends the reading with an error about a column of the current row, or about the whole row
// if column is -1. It does nothing if err is nil or an earlier error stands.
func (r *Reader) Fail(column int, err error) {
	if err != nil && r.err == nil {
		r.err = r.Fault(column, err)
	}
}

// Fault returns err after the file, line, column and value that it is about.
func (r *Reader) Fault(column int, err error) error {
	if column < 0 {
		return fmt.Errorf("%s: %w", r.Where(), err)
	}
	return fmt.Errorf("%s, column %q, value %.60q: %w", r.Where(), r.Columns[column], r.Cell(column), err)
}

// At returns the number of the current row, for WhereIs.
func (r *Reader) At() int { return r.row.at }

// Where names the current row for a message, such as "pois.csv, line 12".
func (r *Reader) Where() string { return r.WhereIs(r.row.at) }

// WhereIs names an earlier row.
func (r *Reader) WhereIs(at int) string {
	if r.shapes != nil {
		return r.shapes.Where(at - 1)
	}
	return fmt.Sprintf("%s, %s %d", r.path, r.unit, at)
}

// HasShapes reports whether rows come with a Shape.
func (r *Reader) HasShapes() bool { return r.shapes != nil }

// Shape returns the current row's geometry in WGS84, or nil if that is null.
func (r *Reader) Shape() orb.Geometry { return r.shapes.Geometries[r.row.at-1] }

func (r *Reader) openShapes(options Options) (*Reader, error) {
	layer, err := geofile.Read(r.path, geofile.Options{Layer: options.Layer, Encoding: options.Encoding, CRS: options.CRS})
	if err != nil {
		return nil, err
	}
	return r.over(layer), nil
}

func (r *Reader) over(layer *geofile.Layer) *Reader {
	r.shapes, r.Columns = layer, layer.Columns
	r.source = &inMemory{rows: len(layer.Geometries), cells: func(i int) []string { return layer.Rows[i] }}
	return r
}

type inMemory struct {
	rows, done int
	cells      func(row int) []string
}

func (m *inMemory) next() (row, error) {
	if m.done == m.rows {
		return row{}, io.EOF
	}
	m.done++
	return row{m.cells(m.done - 1), m.done}, nil
}

func (m *inMemory) share() float64 { return float64(m.done) / float64(m.rows) }

func (*inMemory) Close() error { return nil }
