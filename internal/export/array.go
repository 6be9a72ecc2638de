package export

import (
	"io"
	"slices"

	"github.com/cityvec/cityvec/internal/npy"
)

// writeArray writes a class as its index: the provenance lists the names.
func (t Table) writeArray(w io.Writer) error {
	if slices.ContainsFunc(t.Columns, func(c Column) bool { return !c.Single }) {
		return npy.Write(w, len(t.IDs), len(t.Columns), values[float64](t))
	}
	return npy.Write(w, len(t.IDs), len(t.Columns), values[float32](t))
}

func values[T float32 | float64](t Table) []T {
	all := make([]T, 0, len(t.IDs)*len(t.Columns))
	for row := range t.IDs {
		for _, column := range t.Columns {
			all = append(all, T(column.Value(row)))
		}
	}
	return all
}
