package plotting

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
)

func positions(ids []string) map[string]int {
	position := make(map[string]int, len(ids))
	for i, id := range ids {
		position[id] = i
	}
	return position
}

// rowsOf returns each id's position, or -1, and how many have one.
func rowsOf(ids []string, position map[string]int) (rows []int, found int) {
	rows = make([]int, len(ids))
	for i, id := range ids {
		if row, known := position[id]; known {
			rows[i] = row
			found++
		} else {
			rows[i] = -1
		}
	}
	return rows, found
}

// take picks rows, with a stand-in for row -1.
func take[T any](values []T, rows []int, absent T) []T {
	taken := make([]T, len(rows))
	for i, row := range rows {
		if taken[i] = absent; row >= 0 {
			taken[i] = values[row]
		}
	}
	return taken
}

func takeColumn(column datasets.Column, rows []int) datasets.Column {
	column.Values = take(column.Values, rows, math.NaN())
	return column
}

// pick returns the items that have the given names, or all of them when none is given.
func pick[T any](items []T, nameOf func(T) string, names []string, what string) ([]T, error) {
	if len(items) == 0 {
		return nil, fmt.Errorf("there is no %s to show", what)
	}
	if len(names) == 0 {
		return items, nil
	}
	known := lists.Map(items, nameOf)
	picked := make([]T, len(names))
	for i, name := range names {
		at := slices.Index(known, name)
		if at < 0 {
			return nil, fmt.Errorf("there is no %s %q: choose from %s", what, name, strings.Join(known, ", "))
		}
		picked[i] = items[at]
	}
	return picked, nil
}

func columnName(c datasets.Column) string { return c.Name }

func keep[T any](items []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// distinct drops repeated and empty texts, keeping the order.
func distinct(texts []string) []string {
	var kept []string
	for _, text := range texts {
		if text != "" && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

func joined(texts ...string) string { return strings.Join(distinct(texts), ", ") }
