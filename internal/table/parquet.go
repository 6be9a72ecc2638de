package table

import (
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// columnar is a source of a Parquet file's rows. The items of a list are joined by |.
type columnar struct {
	io.Closer
	rows         *parquet.GenericReader[any]
	writers      []func([]byte, parquet.Value) []byte
	batch, ready []parquet.Row
	line         joined
	at, total    int
	geo          string // the metadata that makes it GeoParquet
}

func (r *Reader) openParquet(size int64) (err error) {
	defer damaged(&err)
	file, err := os.Open(r.path)
	if err != nil {
		return err
	}
	c := &columnar{Closer: file, batch: make([]parquet.Row, 256)}
	r.source = c
	content, err := parquet.OpenFile(file, size)
	if err != nil {
		return fmt.Errorf("it cannot be read as Parquet: %w", err)
	}
	c.geo, _ = content.Lookup("geo")
	unpacked := int64(0)
	for _, group := range content.Metadata().RowGroups {
		unpacked += group.TotalByteSize
	}
	if unpacked > maxBytes || content.NumRows() > maxRows {
		return fmt.Errorf("it holds more than the limit of %d rows or %d GiB: keep only the study area", maxRows, maxBytes>>30)
	}
	for i, path := range content.Schema().Columns() {
		leaf, _ := content.Schema().Lookup(path...)
		name := strings.Join(path, ".")
		if leaf.MaxRepetitionLevel > 0 {
			name = path[0]
		} else if strings.HasPrefix(name, "__index_level_") {
			name = fmt.Sprintf("%s %d", unnamed, i)
		}
		r.Columns, c.writers = append(r.Columns, name), append(c.writers, writerFor(leaf.Node.Type()))
	}
	c.rows, c.total = parquet.NewGenericReader[any](content), int(content.NumRows())
	return nil
}

func (c *columnar) next() (_ row, err error) {
	defer damaged(&err)
	if len(c.ready) == 0 {
		n, err := c.rows.ReadRows(c.batch)
		if err != nil && (n == 0 || !errors.Is(err, io.EOF)) {
			return row{}, err
		}
		c.ready = c.batch[:n]
	}
	for column, values := range c.ready[0].Range {
		for i, value := range values {
			if i > 0 {
				c.line.text = append(c.line.text, '|')
			}
			if !value.IsNull() {
				c.line.text = c.writers[column](c.line.text, value)
			}
		}
		c.line.endCell()
	}
	c.ready, c.at = c.ready[1:], c.at+1
	return row{c.line.cells(), c.at}, nil
}

func (c *columnar) share() float64 { return float64(c.at) / float64(c.total) }

func writerFor(kind parquet.Type) func([]byte, parquet.Value) []byte {
	if logical := kind.LogicalType(); logical != nil {
		switch meaning := logical.Value.(type) {
		case *format.DecimalType:
			return func(text []byte, v parquet.Value) []byte { return appendDecimal(text, v, int(meaning.Scale)) }
		case *format.DateType, *format.TimeType, *format.TimestampType:
			// Not a bare number, which would pass for a label.
			return func(text []byte, v parquet.Value) []byte { return appendValue(append(text, "time "...), v) }
		}
	}
	return appendValue
}

func appendValue(text []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(text, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(text, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(text, v.Int64(), 10)
	case parquet.Float:
		return appendFloat(text, float64(v.Float()), 32)
	case parquet.Double:
		return appendFloat(text, v.Double(), 64)
	}
	return append(text, v.ByteArray()...)
}

func appendDecimal(text []byte, v parquet.Value, scale int) []byte {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		text = appendValue(text, v)
	} else {
		raw := v.ByteArray() // big-endian two's complement
		unscaled := new(big.Int).SetBytes(raw)
		if len(raw) > 0 && raw[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		text = unscaled.Append(text, 10)
	}
	if scale != 0 {
		text = strconv.AppendInt(append(text, 'e'), int64(-scale), 10)
	}
	return text
}
