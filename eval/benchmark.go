package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/folds"
)

const (
	benchmarkWidth = 144
	benchmarkSeed  = 2024

	// The benchmark's cities are told apart by their number of regions.
	manhattan, chicago, sanFrancisco = 180, 77, 175
)

// Benchmark scores vectors by the protocol of the region-embedding benchmark that HAFusion
// published: [PlainRidge], clipped at 0 and pooled over the benchmark's own folds. city is one of
// its three, whose regions are numbered in the order of its arrays.
func Benchmark(ctx context.Context, vectors *embedding.Embedding, city *datasets.City, opts ...Option) (*Scores, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	s.protocols = []Protocol{RegionBenchmark}
	scores, err := probe(ctx, vectors, city, s)
	if err == nil && vectors.Cols != benchmarkWidth {
		scores.note("These vectors have %d columns; published results have %d.", vectors.Cols, benchmarkWidth)
	}
	return scores, err
}

func (st *study) benchmarkFolds(t target) ([]folds.Fold, error) {
	regions := st.coverage.Units
	if !slices.Contains([]int{manhattan, chicago, sanFrancisco}, regions) {
		return nil, fmt.Errorf("%s has %d %ss, so it is none of the benchmark's cities, which have %d, %d and %d regions: use Probe",
			st.city.Name, regions, st.origin.Level, manhattan, chicago, sanFrancisco)
	}
	if t.Scored != regions {
		return nil, fmt.Errorf("the benchmark needs a vector and a value of %q for all %d regions, and %d have them", t.Name, regions, t.Scored)
	}
	units := slices.SortedFunc(slices.Values(t.labelled), func(a, b int) int { // ids are numbers, so 9 comes before 10
		return cmp.Or(len(st.ids[a])-len(st.ids[b]), a-b)
	})
	if regions == manhattan {
		return folds.Consecutive(units, 10), nil
	}
	if strings.Contains(t.Name, "check") {
		units = slices.DeleteFunc(units, func(unit int) bool { return t.values[unit] == 0 })
	}
	if regions == chicago {
		return folds.Shuffled(units, 25, benchmarkSeed), nil
	}
	return folds.Shuffled(units, 10, benchmarkSeed), nil
}
