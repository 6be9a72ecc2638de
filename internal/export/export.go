// Package export writes a table of values per unit in the formats that other tools open. A file
// appears whole or not at all, and always with its provenance.
package export

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/paulmach/orb"
)

// Table is what is written: one row per id.
type Table struct {
	IDs     []string
	Columns []Column
	Shapes  []orb.Geometry // in WGS84; nil when there are none
	About   []byte         // the provenance, as a JSON object
}

// Column holds numbers, or with Classes set, indexes into them.
type Column struct {
	Name    string
	Value   func(row int) float64 // NaN where it is missing
	Single  bool                  // the values are float32
	Classes []string
}

// appendNumber appends the shortest text that reads back as the same value.
func (c Column) appendNumber(text []byte, v float64) []byte {
	bits, format := 64, byte('f')
	if c.Single {
		bits = 32
	}
	if size := math.Abs(v); size != 0 && size < 1e-4 || size >= 1e15 {
		format = 'e'
	}
	return strconv.AppendFloat(text, v, format, -1, bits)
}

// Format is a kind of file.
type Format struct {
	NeedsShapes bool
	TakesShapes bool

	write   func(Table, io.Writer) error
	sidecar bool // the format has no place for provenance
	idsFile bool // nor for ids
}

// FormatOf returns the format that a path's extension names.
func FormatOf(path string) (format Format, known bool) {
	switch Extension(path) {
	case ".csv":
		format = Format{write: Table.writeCSV, sidecar: true}
	case ".csv.gz":
		format = Format{write: Table.writeGzip, sidecar: true}
	case ".xlsx":
		format = Format{write: Table.writeWorkbook, sidecar: true}
	case ".npy":
		format = Format{write: Table.writeArray, sidecar: true, idsFile: true}
	case ".parquet":
		format = Format{write: Table.writeParquet, TakesShapes: true}
	case ".geoparquet":
		format = Format{write: Table.writeParquet, TakesShapes: true, NeedsShapes: true}
	case ".geojson":
		format = Format{write: Table.writeGeoJSON, TakesShapes: true, NeedsShapes: true}
	}
	return format, format.write != nil
}

// Extension returns a path's extension in lower case, such as ".npy" or ".csv.gz".
func Extension(path string) string {
	rest, gzipped := strings.CutSuffix(strings.ToLower(path), ".gz")
	if gzipped {
		return filepath.Ext(rest) + ".gz"
	}
	return filepath.Ext(rest)
}

// Write saves a table at path, with the side files that the format needs.
func (f Format) Write(path string, t Table) error {
	taken := map[string]bool{"id": true, "geometry": t.Shapes != nil, "": true}
	for _, column := range t.Columns {
		if taken[column.Name] {
			return fmt.Errorf("the column name %q is blank or already taken: rename it", column.Name)
		}
		taken[column.Name] = true
	}
	var files batch
	defer files.discard()
	files.add(path, func(w io.Writer) error { return f.write(t, w) })
	if f.idsFile {
		files.add(IDsPath(path), Table{IDs: t.IDs}.writeCSV)
	}
	if f.sidecar {
		files.addSidecar(path, t.About)
	}
	return files.commit()
}
