package curegraph

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/option"
)

// The paper's four diseases. It prints no rates for them, so they are yours to supply.
const (
	MCI          = "mci" // mild cognitive impairment
	Hypertension = "hypertension"
	Diabetes     = "diabetes"
	MDD          = "mdd" // major depressive disorder
)

// Census is what is known of a district's people.
type Census struct {
	HouseholdSize float64 // people per dwelling
	ElderlyShare  float64 // of people aged 60 or over, from 0 to 1
	Core          bool    // the district is in the urban core, not a suburb
}

// Prevalence is the share of elderly people who have a disease, from 0 to 1.
type Prevalence struct {
	Disease      string
	Core, Suburb float64
}

// SimulateCases makes the paper's targets, which are simulated, not observed:
//
//	elderly = dwellings × household size × elderly share
//	cases   = elderly × prevalence in the core or the suburbs
//
// Dwellings names a column of the city's ResidenceValues. The census is by district id, and its
// entry "" serves every other residence. The table has a row per residence, and the column
// "elderly" and one per disease, all marked Simulated. They are NaN where an input is missing.
// All of them mostly measure a compound's size.
func SimulateCases(city *datasets.City, dwellings string, census map[string]Census, diseases ...Prevalence) (datasets.Table, error) {
	city, err := city.Tidy()
	if err != nil {
		return datasets.Table{}, err
	}
	sizes, err := city.ResidenceValues.Column(dwellings)
	if err != nil {
		return datasets.Table{}, fmt.Errorf("the residences' dwellings: %w", err)
	}
	if len(sizes.Classes) > 0 || slices.ContainsFunc(sizes.Values, func(n float64) bool { return n < 0 }) {
		return datasets.Table{}, fmt.Errorf("the column %q holds classes or negative numbers, so it cannot count dwellings", dwellings)
	}
	districts, _ := city.Centres(datasets.District)
	columns := append([]Prevalence{{"elderly", 1, 1}}, diseases...)
	if err := cmp.Or(checkCensus(census, districts), checkPrevalences(columns)); err != nil {
		return datasets.Table{}, err
	}
	ids, centres := city.Centres(datasets.Circle)
	table, located := datasets.Table{IDs: ids}, city.Locate(datasets.District, centres)
	for _, column := range columns {
		table.Columns = append(table.Columns, datasets.Column{Name: column.Disease, Values: slices.Repeat([]float64{math.NaN()}, len(ids)), Simulated: true})
	}
	for k, id := range city.ResidenceValues.IDs {
		i, _ := slices.BinarySearch(ids, id)
		people, known := census[""]
		if located[i] >= 0 {
			if own, listed := census[districts[located[i]]]; listed {
				people, known = own, true
			}
		}
		for j := 0; known && j < len(columns); j++ {
			table.Columns[j].Values[i] = sizes.Values[k] * people.HouseholdSize * people.ElderlyShare * columns[j].in(people)
		}
	}
	return table, nil
}

func (p Prevalence) in(district Census) float64 {
	if district.Core {
		return p.Core
	}
	return p.Suburb
}

func checkCensus(census map[string]Census, districts []string) error {
	if len(census) == 0 {
		return errors.New(`the census is empty; give an entry per district, or the entry "" for the whole city`)
	}
	for _, id := range slices.Sorted(maps.Keys(census)) {
		if _, found := slices.BinarySearch(districts, id); !found && id != "" {
			return fmt.Errorf("%w %q: the census has it, but no district of the city does", datasets.ErrUnknownID, id)
		}
		if err := cmp.Or(option.Within("the household size", census[id].HouseholdSize, 0.1, 100), option.Within("the elderly share", census[id].ElderlyShare, 0, 1)); err != nil {
			return fmt.Errorf("the census of %q: %w", id, err)
		}
	}
	return nil
}

func checkPrevalences(columns []Prevalence) error {
	for j, p := range columns {
		if p.Disease == "" || slices.ContainsFunc(columns[:j], func(other Prevalence) bool { return other.Disease == p.Disease }) {
			return fmt.Errorf("each disease needs a name of its own, which %q is not", p.Disease)
		}
		if err := cmp.Or(option.Within("its rate in the core", p.Core, 0, 1), option.Within("its rate in the suburbs", p.Suburb, 0, 1)); err != nil {
			return fmt.Errorf("%s: %w (write 5%% as 0.05)", p.Disease, err)
		}
	}
	return nil
}
