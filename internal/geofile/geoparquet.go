package geofile

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// FromParquet makes a Layer of a GeoParquet file's "geo" metadata and its rows, in which a binary
// value is a string of those bytes. It takes the columns of geometry out of the rows.
func FromParquet(path, metadata string, columns []string, rows [][]string, options Options) (*Layer, error) {
	return readWith(func(l *Layer, _ Options) error { return l.readParquet(metadata, columns, rows) }, path, options)
}

type geoMetadata struct {
	Primary string `json:"primary_column"`
	Columns map[string]struct {
		Encoding string         `json:"encoding"`
		CRS      jsontext.Value `json:"crs"`
		Covering struct {
			Box struct {
				West []string `json:"xmin"`
			} `json:"bbox"`
		} `json:"covering"`
	} `json:"columns"`
}

// holdsGeometry reports whether a column is one of shapes, or part of their bounding boxes.
func (m geoMetadata) holdsGeometry(name string) bool {
	for shapes, column := range m.Columns {
		if box := column.Covering.Box.West; name == shapes || len(box) > 0 && strings.HasPrefix(name, box[0]+".") {
			return true
		}
	}
	return false
}

func (l *Layer) readParquet(metadata string, columns []string, rows [][]string) error {
	var geo geoMetadata
	if json.Unmarshal([]byte(metadata), &geo) != nil || geo.Columns[geo.Primary].Encoding == "" {
		return errors.New("its GeoParquet metadata is damaged: export it again")
	}
	primary, at := geo.Columns[geo.Primary], slices.Index(columns, geo.Primary)
	if primary.Encoding != "WKB" || at < 0 {
		return fmt.Errorf("its geometry is encoded as %.40q: save it with WKB, which is the usual encoding", primary.Encoding)
	}
	if primary.CRS.Kind() == '{' {
		l.crs = string(primary.CRS)
	} else if primary.CRS.Kind() == '"' { // WKT, in early versions of the format
		_ = json.Unmarshal(primary.CRS, &l.crs) // it is a valid string
	}
	var kept []int
	for i, name := range columns {
		if !geo.holdsGeometry(name) {
			kept, l.Columns = append(kept, i), append(l.Columns, name)
		}
	}
	for _, row := range rows {
		shape, err := parseWKB([]byte(row[at]))
		if err != nil {
			return featureError{err}
		}
		for to, from := range kept {
			row[to] = row[from]
		}
		l.Rows, l.Geometries = append(l.Rows, row[:len(kept)]), append(l.Geometries, shape)
	}
	return nil
}
