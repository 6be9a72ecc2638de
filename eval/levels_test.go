package eval_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/matrix"
)

// settled gives each district from 2 to 40 residences, numbered from 0 as the districts then are.
// "cases" is about 10 everywhere, and "price" follows the first column of the circles' vectors.
func settled(side int) (*datasets.City, *embedding.Embedding) {
	city, _ := grid(side, 1)
	random, columns := rand.New(rand.NewPCG(3, 3)), []datasets.Column{{Name: "cases"}, {Name: "price"}}
	var values []float32
	for d := range city.Districts {
		city.Districts[d].ID = fmt.Sprint(d)
		for range 2 + random.IntN(39) {
			corner, id, x := city.Districts[d].Shape.Bound().Min, fmt.Sprint(len(city.Residences)), random.NormFloat64()
			city.Residences = append(city.Residences, datasets.Residence{ID: id, Point: orb.Point{corner[0] + 0.04*random.Float64(), corner[1] + 0.04*random.Float64()}})
			city.ResidenceValues.IDs, values = append(city.ResidenceValues.IDs, id), append(values, float32(x), 1+random.Float32())
			columns[0].Values, columns[1].Values = append(columns[0].Values, 10+random.NormFloat64()), append(columns[1].Values, x+0.1*random.NormFloat64())
		}
	}
	city.ResidenceValues.Columns = columns
	return city, must(embedding.New(datasets.Circle, city.ResidenceValues.IDs, matrix.Dense{Rows: len(city.Residences), Cols: 2, Values: values}))
}

func TestCirclesAreScoredOnResidenceValues(t *testing.T) {
	city, vectors := settled(16)
	scores := must(eval.Probe(t.Context(), vectors, city))
	within(t, "price", r2(scores, eval.Blocks, "vectors", 1), 0.98, 1)
	if scores.Level != datasets.Circle || scores.Coverage.Scored != len(city.Residences) {
		t.Errorf("scored %d %ss", scores.Coverage.Scored, scores.Level)
	}
	if scores = must(eval.Probe(t.Context(), vectors, city, eval.Targets("smooth"))); scores.Level != datasets.Region || scores.Coverage.NoVector == 0 {
		t.Errorf("a region's label gave %+v at the level %s", scores.Coverage, scores.Level)
	}
}

func TestSummedCountsAreExplainedBySizeAlone(t *testing.T) {
	city, vectors := settled(32)
	summed := must(eval.Probe(t.Context(), vectors, city, eval.SumByDistrict()))
	within(t, "summed cases by size", r2(summed, eval.Ridge, eval.SizeControl, 0), 0.99, 1)
	within(t, "summed cases by averaged vectors", r2(summed, eval.Ridge, "vectors", 0), -0.3, 0.1)
	pooled := must(eval.Probe(t.Context(), must(vectors.Pool(city, datasets.District)), city, eval.Labels(city.ResidenceValues)))
	within(t, "mean price by pooled vectors", r2(pooled, eval.Ridge, "vectors", 1), 0.97, 1)
	within(t, "mean cases by size", r2(pooled, eval.Ridge, eval.SizeControl, 0), -0.3, 0.1)
}

func TestLevelsThatNumberTheirUnitsAlike(t *testing.T) {
	city, vectors := settled(16)
	districts := must(vectors.Pool(city, datasets.District))
	labels := datasets.Table{IDs: districts.IDs, Columns: []datasets.Column{{Name: "y"}}}
	for i := range districts.Rows {
		labels.Columns[0].Values = append(labels.Columns[0].Values, float64(districts.Row(i)[0]))
	}
	districts.Level = "" // as from a bare CSV
	for _, given := range []*embedding.Embedding{vectors, districts} {
		scores := must(eval.Probe(t.Context(), given, city, eval.Labels(labels), eval.Under(eval.Ridge)))
		within(t, "R² at the level "+string(scores.Level), scores.R2(eval.Ridge), 0.99, 1)
	}
}

func TestRawFeaturesAtEveryLevel(t *testing.T) {
	city := datasets.Demo(1, 200)
	for _, level := range []datasets.Level{datasets.Region, datasets.Circle} {
		ids, _ := city.Centres(level)
		scores := must(eval.Probe(t.Context(), must(embedding.New(level, ids, matrix.NewDense(len(ids), 2))), city, eval.Under(eval.Ridge)))
		within(t, string(level)+": constant vectors", scores.R2(eval.Ridge), -0.1, 0)
		within(t, string(level)+": raw features", scores.Sheets[0].Row(eval.RawControl).Mean.Value(eval.R2), 0.15, 0.95)
	}
}

func TestTransferFitsOnOneCityOnly(t *testing.T) {
	var cities []*datasets.City
	vectors := &embedding.Embedding{Level: datasets.Region, Dense: matrix.Dense{Rows: 288, Cols: 6}}
	for seed, name := range []string{"here", "there"} {
		city, own := grid(12, uint64(seed))
		city.Name, cities, vectors.Values = name, append(cities, city), append(vectors.Values, own.Values...)
		city.Districts = nil
		for i, id := range own.IDs {
			city.Regions[i].Shape = square(100*seed+i%12, i/12, 1)
			vectors.IDs = append(vectors.IDs, name+"/"+id)
		}
	}
	opposite := slices.Clone(cities[1].Targets.Columns[0].Values)
	for i := range opposite {
		opposite[i] *= -1
	}
	cities[0].Targets.Columns[1].Values, cities[1].Targets.Columns[1].Values = cities[0].Targets.Columns[0].Values, opposite
	merged := must(datasets.Merge(cities...))
	scores := must(eval.Transfer(t.Context(), vectors, merged, "here", "there"))
	within(t, "a shared rule", r2(scores, eval.Transferred, "vectors", 0), 0.88, 0.97)
	within(t, "an opposite rule", r2(scores, eval.Transferred, "vectors", 1), -4, -2)
	within(t, "both cities in one probe", r2(must(eval.Probe(t.Context(), vectors, merged)), eval.Blocks, "vectors", 0), 0.88, 0.97)
	if notes := strings.Join(scores.Notes, " "); !strings.Contains(notes, "does not carry over to there for smooth:") {
		t.Errorf("the notes are %q", notes)
	}
	within(t, "the mean of the other city", r2(scores, eval.Transferred, eval.MeanControl, 0), -0.2, 0)
	if scores.Coverage.Scored != 144 || scores.Targets[0].Scored != 144 {
		t.Errorf("%+v and %+v count units that were not scored", scores.Coverage, scores.Targets[0])
	}
	_, err := eval.Transfer(t.Context(), vectors, merged, "here", "yonder")
	refused(t, err, `"yonder" is not a part`)
}
