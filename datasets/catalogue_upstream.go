package datasets

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"slices"

	"github.com/cityvec/cityvec/internal/download"
	"github.com/cityvec/cityvec/internal/npy"
	"github.com/cityvec/cityvec/internal/sources"
	"github.com/cityvec/cityvec/internal/table"
)

// recipe makes a catalogue city in two steps. It first names its files, and the function that it
// returns reads them, once they have all been fetched.
type recipe func(*upstream) func(*City)

// upstream gathers a recipe's files and reads them. It keeps its first error, after which reads
// return nothing.
type upstream struct {
	ctx     context.Context
	files   []download.File
	notes   []string
	drops   map[string][]Drop // by layer
	lacking bool              // an optional file is missing
	err     error
}

// need adds files of a source, and credits it.
func (u *upstream) need(source sources.Source, files ...download.File) {
	if u.files = append(u.files, files...); !slices.Contains(u.notes, source.Credit()) {
		u.notes = append(u.notes, source.Credit())
	}
}

// file adds one file, and returns where it will be.
func (u *upstream) file(source sources.Source, name string) string {
	u.need(source, source.File(name))
	return source.File(name).Path()
}

// shapefile adds the parts of a shapefile, and returns where its .shp will be.
func (u *upstream) shapefile(source sources.Source, stem string) string {
	for _, extension := range []string{".shx", ".dbf", ".prj"} {
		u.file(source, stem+extension)
	}
	return u.file(source, stem+".shp")
}

func (u *upstream) fail(err error) { u.err = cmp.Or(u.err, err) }

func (u *upstream) drop(layer, reason string, row record) {
	if u.drops == nil {
		u.drops = map[string][]Drop{}
	}
	i := slices.IndexFunc(u.drops[layer], func(d Drop) bool { return d.Reason == reason })
	if i < 0 {
		i, u.drops[layer] = len(u.drops[layer]), append(u.drops[layer], Drop{Reason: reason, First: path.Base(row.Where())})
	}
	u.drops[layer][i].Rows++
}

func (u *upstream) account(report *Report) {
	for i := range report.Layers {
		layer := &report.Layers[i]
		layer.File, layer.Dropped = layer.Name, u.drops[layer.Name]
		layer.Read += layer.DroppedRows()
	}
	report.Notes = append(report.Notes, u.notes...)
}

// record is the current row of an upstream table, whose columns go by name.
type record struct {
	*table.Reader
	columns map[string]int
}

func (r record) column(name string) int {
	column, found := r.columns[name]
	if !found {
		r.Fail(-1, fmt.Errorf("it has no column %q", name))
		return -1
	}
	return column
}

func (r record) text(column string) string    { return r.Text(r.column(column)) }
func (r record) number(column string) float64 { return r.Number(r.column(column)) }

// rows visits each row of a table or a file of shapes.
func (u *upstream) rows(path string, visit func(record)) {
	if u.err != nil {
		return
	}
	reader, err := table.Open(u.ctx, path, table.Options{Decimal: "."})
	if u.fail(err); err != nil {
		return
	}
	defer reader.Close()
	row := record{reader, map[string]int{}}
	for i, name := range reader.Columns {
		row.columns[name] = i
	}
	for reader.Next() {
		visit(row)
	}
	u.fail(reader.Err())
}

// areas reads polygons in the order of their file.
func (u *upstream) areas(path string, describe func(record) Area) (areas []Area) {
	u.rows(path, func(row record) {
		area := describe(row)
		area.Shape = polygonsOf(row.Shape())
		areas = append(areas, area)
	})
	return areas
}

// array reads an array with one row per id and at least so many columns. After an error it is zeros.
func (u *upstream) array(path string, ids []string, cols int) npy.Array {
	array, err := npy.Read(path)
	if err == nil && (array.Rows != len(ids) || array.Cols < cols) {
		err = fmt.Errorf("%s is %d × %d, not %d × %d: delete it, so that it is downloaded again", path, array.Rows, array.Cols, len(ids), cols)
	}
	if u.fail(err); err != nil {
		return npy.Array{Rows: len(ids), Cols: cols, Values: make([]float64, len(ids)*cols)}
	}
	return array
}

// nonZero visits the cells of an array that are not 0.
func nonZero(array npy.Array, visit func(row, col int, value float64)) {
	for k, value := range array.Values {
		if value != 0 {
			visit(k/array.Cols, k%array.Cols, value)
		}
	}
}

// flowMatrix reads flows from the rows of an array to its columns.
func (u *upstream) flowMatrix(path string, ids []string) Links {
	flows := Links{IDs: ids}
	nonZero(u.array(path, ids, len(ids)), func(from, to int, weight float64) { flows.add(int32(from), int32(to), weight) })
	return flows
}

// labels builds a table by id, in which what is never set is missing.
type labels struct {
	*Table
	known *idSet
}

func newLabels(table *Table, ids []string) labels {
	table.IDs = ids
	return labels{table, newIDSet("", ids)}
}

// set ignores an id that the city does not have, since sources cover more than one city.
func (l labels) set(column, id string, value float64) {
	i := slices.IndexFunc(l.Columns, func(c Column) bool { return c.Name == column })
	if i < 0 {
		i, l.Columns = len(l.Columns), append(l.Columns, Column{Name: column, Values: missing(len(l.IDs))})
	}
	if row := l.known.row(id); row >= 0 && !math.IsInf(value, 0) {
		l.Columns[i].Values[row] = value
	}
}

// orZero is for a rating or a term of a sum, where missing means none.
func orZero(v float64) float64 {
	if math.IsNaN(v) {
		return 0
	}
	return v
}
