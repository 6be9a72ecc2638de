package datasets

import (
	"fmt"
	"strconv"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/sources"
)

// benchmarkRecipe makes one of the region-embedding benchmark's cities. Its arrays name neither
// rows nor columns, so ids are row numbers from 0, and categories are numbered too.
func benchmarkRecipe(name string) recipe {
	return func(u *upstream) func(*City) {
		folder, regions := u.benchmarkRegions(name)
		file := func(name string) string { return u.file(sources.Benchmark, folder+"/"+name+".npy") }
		flows, pois, landUse := file("mob-adj"), file("poi_dist"), file("landUse_dist")
		targets := [][2]string{{"check_ins", file("check_counts")}, {"crimes", file("crime_counts")}, {"service_calls", file("serviceCall_counts")}}
		return func(city *City) {
			city.Regions = regions()
			ids := make([]string, len(city.Regions))
			for row := range ids {
				ids[row] = strconv.Itoa(row)
			}
			city.Flows = u.flowMatrix(flows, ids)
			nonZero(u.array(pois, ids, 1), func(row, col int, count float64) {
				city.POICounts = append(city.POICounts, Count{ids[row], fmt.Sprintf("poi_%02d", col), count})
			})
			uses := PointLayer{Name: "land_use"}
			nonZero(u.array(landUse, ids, 1), func(row, col int, count float64) {
				uses.Items = append(uses.Items, Item{Region: ids[row], Word: fmt.Sprintf("use_%02d", col), Count: count})
			})
			city.PointLayers, city.Targets.IDs = []PointLayer{uses}, ids
			for _, target := range targets {
				city.Targets.Columns = append(city.Targets.Columns, Column{Name: target[0], Values: u.array(target[1], ids, 1).Values})
			}
		}
	}
}

// benchmarkRegions returns the folder of a city's arrays, and the step that reads its regions.
func (u *upstream) benchmarkRegions(name string) (folder string, regions func() []Area) {
	switch name {
	case "nyc":
		shapes := u.shapefile(sources.Manhattan, "Data/mh-180/mh-180")
		return "data_NY", func() []Area {
			return u.areas(shapes, func(row record) Area { return Area{ID: row.text("region_id")} })
		}
	case "chicago":
		communityAreas := u.communityAreas()
		return "data_Chi", func() []Area {
			return lists.Each(communityAreas(), func(area *Area) Area {
				number, err := strconv.Atoi(area.ID)
				u.fail(err)
				return Area{ID: strconv.Itoa(number - 1), Name: area.Name, Shape: area.Shape}
			})
		}
	}
	return "data_SF", func() []Area {
		areas := make([]Area, 175)
		for row := range areas {
			areas[row].ID = strconv.Itoa(row)
		}
		return areas
	}
}
