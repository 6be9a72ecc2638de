package datasets

import (
	"slices"
	"strings"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/sources"
	"github.com/cityvec/cityvec/progress"
)

// poiCategories names the columns of a county's pois.npy.
const poiCategories = `finance public transport entertainment health service education government religion
	accommodation food cafe fast_food ice_cream pub restaurant shop_beauty shop_clothes boutique shop_transport
	retail commodity marketplace home-improvement sport public_transport kindergarten office recycling
	travel_agency tourism shop_livelihood residential dormitory`

// Columns of a county's demos.npy, in which 0 stands for a missing median.
const (
	acsMedianAge     = 57
	acsEarnings      = 60
	acsHouseholdSize = 71
	acsColumns       = 95
)

// tracts holds the regions of some counties, with their rows of the American Community Survey.
type tracts struct {
	labels
	acs [][]float64
}

// counties returns the step that adds their tracts, POI counts, age and education to a city.
func (u *upstream) counties(codes ...string) func(*City) tracts {
	var shapes, surveys, counts []string
	for _, code := range codes {
		shapes = append(shapes, u.shapefile(sources.Counties, "assets/Boundaries_Regions_within_Areas/"+code+"/"+code))
		surveys = append(surveys, u.file(sources.Counties, "data/"+code+"/demos.npy"))
		counts = append(counts, u.file(sources.Counties, "data/"+code+"/pois.npy"))
	}
	return func(city *City) (t tracts) {
		var ids []string
		categories := strings.Fields(poiCategories)
		for i := range codes {
			areas := u.areas(shapes[i], func(row record) Area { return Area{ID: row.text("GEOID")} })
			// POI counts follow the shapefile's order, but the survey and the flows go by GEOID.
			inFile := lists.Each(areas, areaID)
			nonZero(u.array(counts[i], inFile, len(categories)), func(row, col int, count float64) {
				if col < len(categories) {
					city.POICounts = append(city.POICounts, Count{inFile[row], categories[col], count})
				}
			})
			survey := u.array(surveys[i], inFile, acsColumns)
			t.acs = slices.AppendSeq(t.acs, slices.Chunk(survey.Values, max(1, survey.Cols)))
			city.Regions, ids = append(city.Regions, areas...), append(ids, slices.Sorted(slices.Values(inFile))...)
		}
		t.labels = newLabels(&city.Targets, ids)
		t.median("median_age", acsMedianAge)
		for row, acs := range t.acs {
			t.set("education_years", ids[row], educationYears(acs))
		}
		return t
	}
}

func (t tracts) median(name string, column int) {
	for row, acs := range t.acs {
		t.set(name, t.IDs[row], unlessZero(acs[column]))
	}
}

// educationYears is the mean over five levels, from no diploma to a graduate degree.
func educationYears(acs []float64) float64 {
	people := [...]float64{acs[82] + acs[89], acs[87], acs[83] + acs[94], acs[84], acs[86]}
	var years, all float64
	for level, length := range [...]float64{8, 12, 14, 16, 18.6} {
		years, all = years+people[level]*length, all+people[level]
	}
	return years / all
}

func countyRecipe(code string) recipe {
	return func(u *upstream) func(*City) {
		addTracts, flows := u.counties(code), sources.Counties.File("data/"+code+"/od.npy")
		flows.Optional = flows.SHA256 == ""
		u.need(sources.Counties, flows)
		return func(city *City) {
			t := addTracts(city)
			t.median("earnings", acsEarnings)
			t.median("household_size", acsHouseholdSize)
			if u.lacking = !flows.Present(); !u.lacking {
				city.Flows = u.flowMatrix(flows.Path(), t.IDs)
				return
			}
			note := city.Name + " has no flows, since " + flows.Name + " was not found"
			u.notes = append(u.notes, note)
			progress.Report(u.ctx, progress.Event{Note: note})
		}
	}
}
