package table

import (
	"slices"

	"github.com/cityvec/cityvec/internal/geofile"
)

// openGeoParquet reads the file as any Parquet file, and has geofile make shapes of one column.
func (r *Reader) openGeoParquet(options Options) (*Reader, error) {
	file := r.source.(*columnar)
	defer file.Close()
	var rows [][]string
	for r.Next() {
		rows = append(rows, slices.Clone(r.row.cells))
	}
	if r.err != nil {
		return nil, r.err
	}
	layer, err := geofile.FromParquet(r.path, file.geo, r.Columns, rows, geofile.Options{CRS: options.CRS})
	if err != nil {
		return nil, err
	}
	return r.over(layer), nil
}
