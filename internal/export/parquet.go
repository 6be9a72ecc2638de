package export

import (
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/paulmach/orb/encoding/wkb"
)

// aboutKey names the provenance in Parquet's metadata and among GeoJSON's members.
const aboutKey = "cityvec"

// With no "crs" member, GeoParquet means WGS84 longitude and latitude.
const geoMetadata = `{"version":"1.1.0","primary_column":"geometry","columns":{"geometry":{"encoding":"WKB","geometry_types":[%q]}}}`

// orderedGroup keeps the order of columns, which parquet.Group would sort as e0, e1, e10.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g *orderedGroup) Fields() []parquet.Field { return g.fields }

func (g *orderedGroup) add(name string, node parquet.Node) {
	g.Group[name] = node
	g.fields = append(g.fields, parquet.Group{name: node}.Fields()...)
}

func (t Table) writeParquet(w io.Writer) error {
	group := &orderedGroup{Group: parquet.Group{}}
	group.add("id", parquet.String())
	for _, column := range t.Columns {
		group.add(column.Name, parquet.Optional(column.parquetType()))
	}
	options := []parquet.WriterOption{parquet.Compression(&parquet.Snappy), parquet.KeyValueMetadata(aboutKey, string(t.About))}
	if t.Shapes != nil {
		group.add("geometry", parquet.Leaf(parquet.ByteArrayType))
		options = append(options, parquet.KeyValueMetadata("geo", fmt.Sprintf(geoMetadata, t.Shapes[0].GeoJSONType())))
	}
	writer := parquet.NewWriter(w, append(options, parquet.NewSchema("cityvec", group))...)
	rows := make([]parquet.Row, 256)
	for first := 0; first < len(t.IDs); first += len(rows) {
		rows = rows[:min(len(rows), len(t.IDs)-first)]
		for i := range rows {
			rows[i] = t.appendParquetRow(rows[i][:0], first+i)
		}
		if _, err := writer.WriteRows(rows); err != nil {
			return err
		}
	}
	return writer.Close()
}

func (t Table) appendParquetRow(values parquet.Row, row int) parquet.Row {
	values = append(values, parquet.ByteArrayValue([]byte(t.IDs[row])))
	for j, column := range t.Columns {
		value, defined := parquet.NullValue(), 1
		switch v := column.Value(row); {
		case math.IsNaN(v):
			defined = 0
		case len(column.Classes) > 0:
			value = parquet.ByteArrayValue([]byte(column.Classes[int(v)]))
		case column.Single:
			value = parquet.FloatValue(float32(v))
		default:
			value = parquet.DoubleValue(v)
		}
		values = append(values, value.Level(0, defined, j+1))
	}
	if t.Shapes != nil {
		values = append(values, parquet.ByteArrayValue(wkb.MustMarshal(t.Shapes[row])).Level(0, 0, len(values)))
	}
	return values
}

func (c Column) parquetType() parquet.Node {
	switch {
	case len(c.Classes) > 0:
		return parquet.String()
	case c.Single:
		return parquet.Leaf(parquet.FloatType)
	}
	return parquet.Leaf(parquet.DoubleType)
}
