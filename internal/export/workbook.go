package export

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/xuri/excelize/v2"
)

// writeWorkbook stores ids as text cells, so that Excel keeps their leading zeros and every digit.
func (t Table) writeWorkbook(w io.Writer) error {
	book := excelize.NewFile()
	defer book.Close()
	sheet, err := book.NewStreamWriter("Sheet1")
	if err != nil {
		return err
	}
	cells := []any{"id"}
	for _, column := range t.Columns {
		cells = append(cells, column.Name)
	}
	if err := sheet.SetRow("A1", cells); err != nil {
		return err
	}
	for row, id := range t.IDs {
		cells[0] = id
		for j, column := range t.Columns {
			cells[j+1] = column.cell(row)
		}
		if err := sheet.SetRow(fmt.Sprint("A", row+2), cells); err != nil {
			return err
		}
	}
	return cmp.Or(sheet.Flush(), book.Write(w))
}

func (c Column) cell(row int) any {
	switch v := c.Value(row); {
	case math.IsNaN(v):
		return nil
	case len(c.Classes) > 0:
		return c.Classes[int(v)]
	case c.Single:
		return float32(v)
	default:
		return v
	}
}
