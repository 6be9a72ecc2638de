package datasets

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cityvec/cityvec/internal/geofile"
	"github.com/cityvec/cityvec/internal/sources"
)

func newYorkRecipe(u *upstream) func(*City) {
	addTracts := u.counties("36005", "36047", "36061", "36081", "36085")
	census := u.file(sources.NewYorkCensus, "nyc_census_tracts.csv")
	flows := u.file(sources.NewYorkFlows, "deepgravity/data/new_york/processed/flows_oa.csv.zip")
	restaurants := u.file(sources.NewYorkPlaces, "CODE/cluster_result.csv")
	photos := sources.NewYorkPhotos.Files("groudtruth/streetview/")
	u.need(sources.NewYorkPhotos, photos...)
	return func(city *City) {
		t := addTracts(city)
		u.rows(census, func(row record) {
			tract := row.text("CensusTract")
			t.set("white_pct", tract, row.number("White"))
			t.set("poverty_pct", tract, row.number("Poverty"))
			t.set("income", tract, row.number("Income"))
			t.set("employment_pct", tract, 100-row.number("Unemployment"))
		})
		u.fail(readStateFlows(&city.Flows, t.known, flows))
		u.restaurants(city, restaurants)
		for _, file := range photos {
			photo := Photo{Path: file.Path(), Source: path.Base(file.Name)}
			_, err := fmt.Sscanf(strings.Replace(strings.TrimSuffix(photo.Source, ".jpg"), "_", " ", 1), "%g %g", &photo.Point[1], &photo.Point[0])
			city.Photos = append(city.Photos, photo)
			u.fail(err)
		}
	}
}

func (u *upstream) restaurants(city *City, path string) {
	seen := map[string]bool{}
	u.rows(path, func(row record) {
		if seen[row.text("id")] {
			u.drop(layerPOIs, "it repeats an earlier row's id", row)
			return
		}
		seen[row.text("id")] = true
		dollarSigns := formatNumber(unlessZero(float64(utf8.RuneCountInString(row.text("price")))), 64)
		u.addYelpPOI(city, row, dollarSigns, "categories1", "categories2", "categories3")
	})
}

// readStateFlows keeps those of New York State's flows that stay within the city.
func readStateFlows(flows *Links, regions *idSet, path string) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	text, err := geofile.Unzip(archive.File[0]) // the checksum vouches for the member and its columns
	if err != nil {
		return err
	}
	rows := csv.NewReader(bytes.NewReader(text))
	rows.ReuseRecord, flows.IDs = true, regions.ids
	row, err := rows.Read()
	home, work, count := slices.Index(row, "residence"), slices.Index(row, "workplace"), slices.Index(row, "commuters")
	for err == nil {
		if from, to := regions.row(row[home]), regions.row(row[work]); from >= 0 && to >= 0 {
			commuters, err := strconv.ParseFloat(row[count], 64)
			if err != nil {
				return err
			}
			flows.add(from, to, commuters)
		}
		row, err = rows.Read()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
