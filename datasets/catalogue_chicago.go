package datasets

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/paulmach/orb"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/cityvec/cityvec/internal/geofile"
	"github.com/cityvec/cityvec/internal/pickle"
	"github.com/cityvec/cityvec/internal/sources"
)

const cookCounty = "17031"

func chicagoRecipe(u *upstream) func(*City) {
	addTracts, communityAreas := u.counties(cookCounty), u.communityAreas()
	census := u.file(sources.ChicagoCensus, "data/work/block-groups_2012-2016_with-acs.csv")
	crime := u.file(sources.ChicagoCrime, "inputs/crime_by_tract.csv")
	health := u.file(sources.ChicagoHealth, "layers/places_tracts_sa_vars.dbf")
	businesses := u.file(sources.ChicagoPlaces, "CSVs/all_businesses.csv")
	linkOrder := u.file(sources.ChicagoLinks, "methods/ANN/data/region_features_Chi.csv")
	var links, views []string
	for _, split := range [][2]string{{"train", "train"}, {"valid", "val"}, {"test", "test"}} {
		links = append(links, u.file(sources.ChicagoLinks, "methods/ANN/data/od/Chi/"+split[0]+"_index.pkl"))
		views = append(views, u.file(sources.ChicagoViews, "data/hrnet/"+split[1]+".csv"))
	}
	return func(city *City) {
		t := addTracts(city)
		u.blockGroupLabels(t.labels, census)
		u.rows(crime, func(row record) {
			if row.text("year") == "2017" {
				t.set("crimes", formatNumber(17031e6+row.number("tract"), 64), row.number("total_crime"))
			}
		})
		u.healthLabels(t.labels, health)
		city.Districts, city.Flows, city.Photos = communityAreas(), u.commutingLinks(t.known, linkOrder, links), u.streetViews(views)
		u.rows(businesses, func(row record) {
			u.addYelpPOI(city, row, formatNumber(row.number("price"), 64), "business_type")
		})
	}
}

// communityAreas returns the step that reads Chicago's 77 areas, whose ids count from 1.
func (u *upstream) communityAreas() func() []Area {
	path := u.file(sources.ChicagoPlaces, "Chicago_Data/chicago_boundaries.geojson")
	return func() []Area {
		return u.areas(path, func(row record) Area {
			return Area{ID: row.text("area_numbe"), Name: cases.Title(language.English).String(row.text("community"))}
		})
	}
}

func (u *upstream) addYelpPOI(city *City, row record, price string, categoryColumns ...string) {
	poi := POI{Name: row.text("name"), Point: orb.Point{row.number("longitude"), row.number("latitude")}, Rating: orZero(row.number("rating")), Price: price}
	if math.IsNaN(poi.Point[0] + poi.Point[1]) {
		u.drop(layerPOIs, "it has no position", row)
		return
	}
	for _, column := range categoryColumns {
		if category := row.text(column); category != "" {
			poi.Categories = append(poi.Categories, category)
		}
	}
	city.POIs = append(city.POIs, poi)
}

// blockGroupLabels rolls block groups up to tracts, weighting their rates by population.
func (u *upstream) blockGroupLabels(targets labels, path string) {
	names := []string{"white_pct", "poverty_pct", "income", "employment_pct"}
	type ratio struct{ part, whole float64 }
	sums := map[string][4]ratio{}
	u.rows(path, func(row record) {
		group := row.text("GEOID")
		if row.text("year") != "2015" || group == "" {
			return
		}
		tract, people := group[:len(group)-1], orZero(row.number("population"))
		sum := sums[tract]
		for i, column := range []string{"pct-white", "poverty-rate", "median-household-income"} {
			if value := row.number(column); !math.IsNaN(value) {
				sum[i] = ratio{sum[i].part + value*people, sum[i].whole + people}
			}
		}
		workers := orZero(row.number("estimate_total_in_labor_force"))
		sum[3] = ratio{sum[3].part + 100*(workers-orZero(row.number("estimate_civilian_unemployed"))), sum[3].whole + workers}
		sums[tract] = sum
	})
	for tract, sum := range sums {
		for i, name := range names {
			targets.set(name, tract, sum[i].part/sum[i].whole)
		}
	}
}

func (u *upstream) healthLabels(targets labels, path string) {
	places, err := geofile.ReadDBF(path)
	if u.fail(err); err != nil {
		return
	}
	for _, row := range places.Rows {
		cell := func(column string) string { return row[slices.Index(places.Columns, column)] } // the checksum vouches for the columns
		for _, label := range [][2]string{{"diabetes_pct", "diab_cp"}, {"hypertension_pct", "bph_cp"}} {
			if value, err := strconv.ParseFloat(cell(label[1]), 64); err == nil {
				targets.set(label[0], cell("TrcFIPS"), value)
			}
		}
	}
}

// commutingLinks unites the splits of a list of home and work tracts, which come without weights.
// They are numbered by the rows of another table, which covers more than the county.
func (u *upstream) commutingLinks(regions *idSet, order string, splits []string) Links {
	var rows []int32
	u.rows(order, func(row record) { rows = append(rows, regions.row(row.Cell(0))) })
	links, seen := Links{IDs: regions.ids}, map[[2]int32]bool{}
	for _, path := range splits {
		pairs, err := pickle.Array(path)
		if u.fail(err); u.err != nil {
			break
		}
		for k := range pairs.Cols {
			pair := [2]int32{rows[int(pairs.At(0, k))], rows[int(pairs.At(1, k))]}
			if min(pair[0], pair[1]) >= 0 && !seen[pair] {
				seen[pair] = true
				links.add(pair[0], pair[1], 1)
			}
		}
	}
	return links
}

// streetViews reads photos as the per cent of their pixels that show a tree, a road, the sky and so on.
func (u *upstream) streetViews(paths []string) (photos []Photo) {
	const classes = 135
	for _, path := range paths {
		u.rows(path, func(row record) {
			if !strings.EqualFold(row.text("city"), "Chicago") {
				return
			}
			photo := Photo{Point: orb.Point{row.number("long"), row.number("lat")}, Features: make([]float32, classes)}
			for k := range photo.Features {
				photo.Features[k] = float32(row.Number(1 + k))
			}
			photos = append(photos, photo)
		})
	}
	return photos
}
