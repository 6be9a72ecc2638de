package datasets

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/crs"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/sources"
)

func shanghaiRecipe(u *upstream) func(*City) {
	estates := u.file(sources.ShanghaiEstates, "data/lianjia_shanghai_communities.json")
	streets := u.file(sources.ShanghaiStreets, "data/towns.json")
	return func(city *City) {
		u.fail(readEstates(city, estates))
		u.fail(readStreets(city, streets))
	}
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// readEstates converts positions from Baidu's coordinates, which are about 1.1 km off.
func readEstates(city *City, path string) error {
	var estates []struct {
		Name      string `json:"community_name"`
		Lng, Lat  float64
		Price     float64 `json:"avr_price"` // yuan per square metre
		Units     float64 `json:"house_count"`
		Buildings float64 `json:"building_count"`
	}
	fromBaidu, err := crs.Parse("BD-09")
	if err := cmp.Or(err, readJSON(path, &estates)); err != nil {
		return err
	}
	for i, e := range estates {
		city.Residences = append(city.Residences, Residence{ID: fmt.Sprintf("e%05d", i+1), Point: fromBaidu(orb.Point{e.Lng, e.Lat}), Text: strings.TrimSpace(e.Name)})
	}
	values := newLabels(&city.ResidenceValues, lists.Each(city.Residences, residenceID))
	for i, e := range estates {
		values.set("price", values.IDs[i], unlessZero(e.Price))
		values.set("units", values.IDs[i], unlessZero(e.Units))
		values.set("buildings", values.IDs[i], unlessZero(e.Buildings))
	}
	return nil
}

// readStreets reads rings that have latitude first, and of which each is a part of its own.
func readStreets(city *City, path string) error {
	var streets []struct {
		Name  string
		Rings []orb.Ring
	}
	err := readJSON(path, &streets)
	for i, street := range streets {
		area := Area{ID: fmt.Sprintf("s%03d", i+1), Name: street.Name}
		for _, ring := range street.Rings {
			area.Shape = append(area.Shape, orb.Polygon{lists.Each(ring, func(p *orb.Point) orb.Point { return orb.Point{p[1], p[0]} })})
		}
		city.Districts = append(city.Districts, area)
	}
	return err
}
