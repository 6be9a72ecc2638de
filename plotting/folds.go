package plotting

import (
	"context"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/eval"
)

// Folds maps the folds of a protocol, as eval.Folds gives them by default. The units are regions
// if the city has targets for them, and else circles; [At] chooses.
func Folds(ctx context.Context, city *datasets.City, protocol eval.Protocol, options ...Option) (*Figure, error) {
	if city == nil {
		return nil, errNoCity
	}
	s := settings{}.with(options)
	s.assume(datasets.Region, len(city.Regions) > 0 && len(city.Targets.Columns) > 0)
	s.assume(datasets.Circle, true)
	folds, err := eval.Folds(ctx, city, s.level, protocol, eval.Targets(s.only...))
	if err != nil {
		return nil, err
	}
	return Map(city, folds, append(slices.Clip(options), Only(), At(s.level))...)
}
