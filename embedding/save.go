package embedding

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/export"
	"github.com/cityvec/cityvec/internal/option"
)

// SaveOption changes what Save and SaveTable write.
type SaveOption func(*saving)

type saving struct{ city *datasets.City }

// Shapes gives each row the shape of its unit in city: a polygon, or the centre of a circle.
// GeoJSON and GeoParquet need it, it turns Parquet into GeoParquet, and other formats ignore it.
func Shapes(city *datasets.City) SaveOption { return func(s *saving) { s.city = city } }

// Save writes the embedding in the format that the path's extension names.
//
// A .cityvec file holds everything, and reloads exactly. The formats for other tools hold the ids,
// the vectors as columns e0, e1, ... and the provenance: .csv, .csv.gz, .xlsx, .npy, .parquet,
// .geoparquet and .geojson. What a format has no place for goes in PATH.provenance.json and, for
// .npy, PATH.ids.csv. An existing file is replaced whole or not at all.
func (e *Embedding) Save(path string, opts ...SaveOption) error {
	if err := e.check(); err != nil {
		return fmt.Errorf("%s was not saved: %w", path, err)
	}
	if export.Extension(path) == modelExtension {
		return export.File(path, func(w io.Writer) error { return writeModel(w, e) })
	}
	columns := make([]export.Column, e.Cols)
	for j := range columns {
		value := func(row int) float64 { return float64(e.Values[row*e.Cols+j]) }
		columns[j] = export.Column{Name: "e" + strconv.Itoa(j), Value: value, Single: true}
	}
	return save(path, export.Table{IDs: e.IDs, Columns: columns}, about{Level: e.Level, Provenance: e.Provenance, Blocks: e.Blocks}, opts)
}

// SaveTable writes values per unit, such as predictions or clusters, in any of Save's formats but
// .cityvec. A class is written by name (in .npy, by index), and NaN as a missing value.
func SaveTable(path string, table datasets.Table, level datasets.Level, provenance Provenance, opts ...SaveOption) error {
	if len(table.IDs) == 0 {
		return fmt.Errorf("%s was not saved: the table has no rows", path)
	}
	_, err := table.Sorted() // which checks the columns
	if err := cmp.Or(checkLevel(level), checkIDs(table.IDs), err); err != nil {
		return fmt.Errorf("%s was not saved: %w", path, err)
	}
	out, info := export.Table{IDs: table.IDs}, about{Level: level, Provenance: provenance}
	for _, column := range table.Columns {
		value := func(row int) float64 { return column.Values[row] }
		out.Columns = append(out.Columns, export.Column{Name: column.Name, Value: value, Classes: column.Classes})
		info.Columns = append(info.Columns, aboutColumn{column.Name, column.Classes, column.Simulated})
	}
	return save(path, out, info, opts)
}

// CanSave returns the error that Save would give for a wrong extension, a missing folder or missing
// shapes, so that a long run need not end in it.
func CanSave(path string, opts ...SaveOption) error {
	if err := export.CheckPath(path); err != nil {
		return fmt.Errorf("%s cannot be written: %w", path, err)
	}
	if export.Extension(path) == modelExtension {
		return nil
	}
	_, _, err := plan(path, datasets.Circle, opts) // circles have places if any level has
	return err
}

// about is the provenance that goes with an export.
type about struct {
	Level      datasets.Level `json:"level"`
	Provenance Provenance     `json:"provenance"`
	Blocks     []Block        `json:"blocks,omitempty"`
	Columns    []aboutColumn  `json:"columns,omitempty"`
}

type aboutColumn struct {
	Name      string   `json:"name"`
	Classes   []string `json:"classes,omitempty"`
	Simulated bool     `json:"simulated,omitzero"`
}

func save(path string, table export.Table, info about, opts []SaveOption) error {
	format, city, err := plan(path, info.Level, opts)
	if err != nil {
		return err
	}
	if city != nil {
		if table.Shapes, err = shapesOf(city, info.Level, table.IDs); err != nil {
			return fmt.Errorf("%s was not saved: %w", path, err)
		}
	}
	info.Provenance.Version = cmp.Or(info.Provenance.Version, cityvec.Version)
	if table.About, err = json.Marshal(info, json.Deterministic(true)); err != nil {
		return fmt.Errorf("%s was not saved: %w", path, err)
	}
	return format.Write(path, table)
}

// plan returns the format of path, and the city whose shapes go in it, if any.
func plan(path string, level datasets.Level, opts []SaveOption) (export.Format, *datasets.City, error) {
	var s saving
	option.Apply(&s, opts)
	format, known := export.FormatOf(path)
	var err error
	switch {
	case !known:
		err = errors.New("end its name in .csv, .csv.gz, .xlsx, .npy, .parquet, .geoparquet or .geojson, or for an embedding, .cityvec")
	case format.TakesShapes && s.city != nil && isPlaced(s.city, level):
		return format, s.city, nil
	case !format.NeedsShapes:
		return format, nil, nil
	case s.city == nil:
		err = errors.New("this format needs shapes: add the option embedding.Shapes(city)")
	default:
		err = errors.New("this format needs shapes, and the city has none at this level: save as .csv or .parquet")
	}
	return format, nil, fmt.Errorf("%s cannot be written: %w", path, err)
}

func isPlaced(city *datasets.City, level datasets.Level) bool {
	_, centres := city.Centres(level)
	return centres != nil
}

func shapesOf(city *datasets.City, level datasets.Level, ids []string) ([]orb.Geometry, error) {
	city, err := city.Tidy()
	if err != nil {
		return nil, err
	}
	known, centres := city.Centres(level)
	rows, err := rowsOf(ids, known, level)
	shapes := make([]orb.Geometry, len(rows))
	for i, row := range rows {
		switch level {
		case datasets.Circle:
			shapes[i] = centres[row]
		case datasets.Region:
			shapes[i] = city.Regions[row].Shape
		default:
			shapes[i] = city.Districts[row].Shape
		}
	}
	return shapes, err
}
