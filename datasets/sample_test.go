package datasets

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
)

func ExampleCity_SampleResidences() {
	sample, err := Demo(1, 20).SampleResidences(10, 0)
	fmt.Println(len(sample.Residences), len(sample.ResidenceValues.IDs), len(sample.Regions), err)
	// Output: 10 10 20 <nil>
}

func TestSampleResidences(t *testing.T) {
	sample := func(city *City, n int, seed uint64) *City {
		part, err := city.SampleResidences(n, seed)
		if err != nil {
			t.Fatal(err)
		}
		return part
	}
	city, reversed := Demo(1, 20), Demo(1, 20)
	slices.Reverse(reversed.Residences)
	small := sample(city, 10, 0)
	if !reflect.DeepEqual(small.Residences, sample(reversed, 10, 0).Residences) {
		t.Error("the sample depends on the order of rows")
	}
	if reflect.DeepEqual(small.Residences, sample(city, 10, 1).Residences) {
		t.Error("the sample ignores its seed")
	}
	larger := sample(city, 20, 0).ResidenceValues
	for i, id := range small.ResidenceValues.IDs {
		row := slices.Index(city.ResidenceValues.IDs, id)
		if !slices.Contains(larger.IDs, id) || small.ResidenceValues.Columns[0].Values[i] != city.ResidenceValues.Columns[0].Values[row] {
			t.Errorf("%s is not in the larger sample, or has another's label", id)
		}
	}
	if !reflect.DeepEqual(sample(city, 1000, 0).Residences, Demo(1, 20).Residences) {
		t.Error("the city was changed, or a sample of all is not all")
	}
	_, err := city.SampleResidences(0, 0)
	assertError(t, err, "at least 1")
}

func TestASampleKeepsTheTargetsOfItsResidencesAndDistricts(t *testing.T) {
	demo := Demo(1, 20)
	ids := append(demo.ids(District), demo.ids(Circle)...)
	city := &City{Districts: demo.Districts, Residences: demo.Residences, Targets: Table{ids, []Column{{Name: "x", Values: make([]float64, len(ids))}}}}
	sample, err := city.SampleResidences(5, 0)
	if err != nil {
		t.Fatal(err)
	}
	if want := append(sample.ids(District), sample.ids(Circle)...); !slices.Equal(sample.Targets.IDs, want) {
		t.Errorf("got targets for %v, want %v", sample.Targets.IDs, want)
	}
}
