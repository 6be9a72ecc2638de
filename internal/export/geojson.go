package export

import (
	"encoding/json/jsontext"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/paulmach/orb"
)

// writeGeoJSON writes one feature a line, after a member that holds the provenance.
func (t Table) writeGeoJSON(w io.Writer) error {
	if _, err := fmt.Fprintf(w, "{\"type\":\"FeatureCollection\",\"cityvec\":%s,\"features\":[", t.About); err != nil {
		return err
	}
	keys := make([][]byte, len(t.Columns))
	for j, column := range t.Columns {
		keys[j] = append(appendQuoted([]byte(","), column.Name), ':')
	}
	err := t.writeRows(w, func(line []byte, row int) []byte {
		if row > 0 {
			line = append(line, ',')
		}
		line = appendQuoted(append(line, "\n"+`{"type":"Feature","properties":{"id":`...), t.IDs[row])
		for j, column := range t.Columns {
			line = append(line, keys[j]...)
			switch v := column.Value(row); {
			case math.IsNaN(v):
				line = append(line, "null"...)
			case len(column.Classes) > 0:
				line = appendQuoted(line, column.Classes[int(v)])
			default:
				line = column.appendNumber(line, v)
			}
		}
		return append(appendGeometry(append(line, `},"geometry":`...), t.Shapes[row]), '}')
	})
	if err == nil {
		_, err = io.WriteString(w, "\n]}\n")
	}
	return err
}

func appendQuoted(line []byte, text string) []byte {
	line, _ = jsontext.AppendQuote(line, text) // invalid bytes become U+FFFD
	return line
}

func appendGeometry(line []byte, shape orb.Geometry) []byte {
	switch shape := shape.(type) {
	case orb.Point:
		line = appendPoint(append(line, `{"type":"Point","coordinates":`...), shape)
	case orb.MultiPolygon:
		line = appendList(append(line, `{"type":"MultiPolygon","coordinates":`...), shape, appendPolygon)
	default:
		return append(line, "null"...)
	}
	return append(line, '}')
}

// appendPolygon winds outlines anticlockwise and holes clockwise, as RFC 7946 asks.
func appendPolygon(line []byte, polygon orb.Polygon) []byte {
	wanted := orb.CCW
	return appendList(line, polygon, func(line []byte, ring orb.Ring) []byte {
		if ring.Orientation() == -wanted {
			ring = slices.Clone(ring)
			ring.Reverse()
		}
		wanted = orb.CW
		return appendList(line, ring, appendPoint)
	})
}

func appendPoint(line []byte, p orb.Point) []byte {
	return appendList(line, p[:], func(line []byte, v float64) []byte { return strconv.AppendFloat(line, v, 'f', -1, 64) })
}

func appendList[List ~[]Item, Item any](line []byte, list List, appendItem func([]byte, Item) []byte) []byte {
	line = append(line, '[')
	for i, item := range list {
		if i > 0 {
			line = append(line, ',')
		}
		line = appendItem(line, item)
	}
	return append(line, ']')
}
