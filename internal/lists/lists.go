// Package lists holds the few operations on slices that the standard library lacks.
package lists

// Take returns the values at the given places.
func Take[T any](values []T, places []int) []T {
	taken := make([]T, len(places))
	for i, place := range places {
		taken[i] = values[place]
	}
	return taken
}

// Map returns what convert makes of each item.
func Map[T, V any](items []T, convert func(T) V) []V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = convert(item)
	}
	return values
}

// Indices returns 0, 1, ..., n−1.
func Indices(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

// Each is Map for items that are too large to copy. It returns nil if there are none.
func Each[T, V any](items []T, value func(*T) V) []V {
	if len(items) == 0 {
		return nil
	}
	values := make([]V, len(items))
	for i := range items {
		values[i] = value(&items[i])
	}
	return values
}
