package eval

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/lists"
)

// Ablate is [Compare] over the values of one setting, which varied names for the caption. method
// returns the method for a value. Gains are measured from the first value, so put the full model there.
// Runs and scores are stored one by one, so adding a value trains only that one.
func Ablate[T any](ctx context.Context, city *datasets.City, varied string, values []T, method func(T) embedding.Method, opts ...Option) (*Scores, error) {
	if len(values) == 0 || method == nil {
		return nil, fmt.Errorf("an ablation of %s needs at least one value, and a function that returns its method", varied)
	}
	methods := lists.Map(values, func(value T) embedding.Method { return Named(valueName(varied, value), method(value)) })
	scores, err := compare(ctx, city, methods, 1, opts)
	if err != nil {
		return nil, err
	}
	scores.Varied = varied
	return scores, nil
}

// valueName writes a list as a+b. A value that would pass for a control, as "mean" would, carries its setting's name.
func valueName(varied string, value any) string {
	name := fmt.Sprint(value)
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
		parts := make([]string, list.Len())
		for i := range parts {
			parts[i] = fmt.Sprint(list.Index(i))
		}
		name = strings.Join(parts, "+")
	}
	if name == "" {
		return "none"
	}
	if slices.Contains(controlNames, name) {
		return varied + " " + name
	}
	return name
}

// Subsets lists the usual values for ablating parts, such as modalities or kinds of edge: all of
// them, all but each, and each alone.
func Subsets[T any](parts ...T) [][]T {
	subsets := [][]T{slices.Clone(parts)}
	for i := range parts {
		if len(parts) > 2 {
			subsets = append(subsets, slices.Concat(parts[:i], parts[i+1:]))
		}
	}
	for _, part := range parts {
		if len(parts) > 1 {
			subsets = append(subsets, []T{part})
		}
	}
	return subsets
}
