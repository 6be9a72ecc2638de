package geofile

import (
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/paulmach/orb"
	_ "modernc.org/sqlite" // the driver

	"github.com/cityvec/cityvec/internal/crs"
)

// geoTable is a GeoPackage's record of one layer.
type geoTable struct{ column, authority, code, definition string }

func (l *Layer) readGeoPackage(options Options) error {
	info, err := os.Stat(l.path)
	if err != nil {
		return err
	} else if info.Size() > maxBytes {
		return errTooLarge
	}
	if log, err := os.Stat(l.path + "-wal"); err == nil && log.Size() > 0 {
		return errors.New("its latest edits are still in a -wal file beside it: close it in the program that has it open")
	}
	absolute, err := filepath.Abs(l.path)
	if err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: absolute, RawQuery: "mode=ro&immutable=1"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return err
	}
	defer db.Close()
	tables, err := geoTables(db)
	if err != nil {
		return fmt.Errorf("it is damaged or not a GeoPackage (%w): export it again", err)
	}
	name, err := chooseLayer(slices.Sorted(maps.Keys(tables)), options.Layer)
	if err != nil {
		return err
	}
	l.crs = tables[name].system()
	return l.readFeatures(db, name, tables[name].column)
}

// geoTables lists the layers that are stored as tables. A view is a query, which may never end.
func geoTables(db *sql.DB) (map[string]geoTable, error) {
	var stored int
	err := db.QueryRow(`SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN ('gpkg_geometry_columns', 'gpkg_spatial_ref_sys')`).Scan(&stored)
	if err != nil {
		return nil, err
	} else if stored != 2 {
		return nil, errors.New("it has no list of layers")
	}
	rows, err := db.Query(`SELECT table_name, column_name, coalesce(organization, ''), coalesce(organization_coordsys_id, ''), coalesce(definition, '')
		FROM gpkg_geometry_columns LEFT JOIN gpkg_spatial_ref_sys USING (srs_id)
		WHERE lower(table_name) IN (SELECT lower(name) FROM sqlite_master WHERE type = 'table')`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	tables := map[string]geoTable{}
	for rows.Next() {
		var name string
		var t geoTable
		if err := rows.Scan(&name, &t.column, &t.authority, &t.code, &t.definition); err != nil {
			return nil, err
		}
		tables[name] = t
	}
	return tables, rows.Err()
}

func (t geoTable) system() string {
	undefined := t.definition == "undefined" || strings.Contains(t.definition, `["Undefined`)
	if strings.EqualFold(t.authority, "EPSG") {
		if _, err := crs.Parse(t.code); err == nil || undefined {
			return "EPSG:" + t.code
		}
	}
	if undefined {
		return ""
	}
	return t.definition
}

func (l *Layer) readFeatures(db *sql.DB, table, geometryColumn string) error {
	rows, err := db.Query(`SELECT * FROM "` + strings.ReplaceAll(table, `"`, `""`) + `"`)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	at := slices.IndexFunc(columns, func(name string) bool { return strings.EqualFold(name, geometryColumn) })
	if err != nil || at < 0 {
		return fmt.Errorf("the layer %q lacks its column of geometry: export it again", table)
	}
	values, places := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		places[i] = &values[i]
	}
	l.Columns = slices.Delete(slices.Clone(columns), at, at+1)
	for rows.Next() {
		if err := rows.Scan(places...); err != nil {
			return featureError{err}
		}
		blob, _ := values[at].([]byte)
		shape, err := parseGeoPackageShape(blob)
		if err != nil {
			return featureError{err}
		}
		row := make([]string, 0, len(l.Columns))
		for i, value := range values {
			if i != at {
				row = append(row, sqlText(value))
			}
		}
		if l.Rows, l.Geometries = append(l.Rows, row), append(l.Geometries, shape); len(l.Rows)*len(row) > maxCells {
			return errTooWide
		}
	}
	return rows.Err()
}

func sqlText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case float64:
		return formatFloat(value)
	case time.Time:
		return value.Format(time.RFC3339)
	case []byte:
		if !utf8.Valid(value) {
			return "" // an attachment, such as a picture
		}
		return string(value)
	}
	return fmt.Sprint(value)
}

// parseGeoPackageShape skips the header that comes before the WKB.
func parseGeoPackageShape(blob []byte) (orb.Geometry, error) {
	if len(blob) == 0 {
		return nil, nil
	}
	if len(blob) < 8 || string(blob[:2]) != "GP" {
		return nil, errDamagedShape
	}
	start := 8 + [8]int{0, 32, 48, 48, 64}[blob[3]>>1&7] // the flags say what kind of envelope there is
	if start >= len(blob) {
		return nil, errDamagedShape
	}
	return parseWKB(blob[start:])
}
