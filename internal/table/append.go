package table

import "reflect"

// Append is append for what is made of r's rows. It makes room for as many as the rest of the file
// is likely to hold, where append would copy millions of records five times over.
func Append[T any](r *Reader, items []T, item T) []T {
	const (
		sample    = 1 << 15 // enough to judge by
		margin    = 1.05
		maxGrowth = 64        // in case the first rows are unlike the rest
		maxGuess  = 256 << 20 // bytes, past which a list only doubles
	)
	if n := len(items); n == cap(items) && n > 0 {
		growth := 2.0
		if share := r.source.share(); share > 0 && n >= sample {
			held := float64(n) * float64(reflect.TypeFor[T]().Size())
			growth = min(max(margin/share, 1.25), maxGrowth, max(2, maxGuess/held))
		}
		items = append(make([]T, 0, int(growth*float64(n))), items...)
	}
	return append(items, item)
}
