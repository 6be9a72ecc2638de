package crs

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// projJSON is the notation of GeoParquet.
type projJSON struct {
	Type       string     `json:"type"`
	Name       string     `json:"name"`
	Base       *projJSON  `json:"base_crs"`
	Source     *projJSON  `json:"source_crs"`
	Components []projJSON `json:"components"`
	Datum      *jsonDatum `json:"datum"`
	Ensemble   *jsonDatum `json:"datum_ensemble"`
	Conversion struct {
		Method struct {
			Name string `json:"name"`
		} `json:"method"`
		Parameters []struct {
			Name  string   `json:"name"`
			Value float64  `json:"value"`
			Unit  jsonUnit `json:"unit"`
		} `json:"parameters"`
	} `json:"conversion"`
	System struct {
		Axes []struct {
			Direction string   `json:"direction"`
			Unit      jsonUnit `json:"unit"`
		} `json:"axis"`
	} `json:"coordinate_system"`
}

type jsonDatum struct {
	Name      string `json:"name"`
	Ellipsoid struct {
		Major      jsontext.Value `json:"semi_major_axis"` // an object, for the few that are not in metres
		Minor      jsontext.Value `json:"semi_minor_axis"`
		Radius     float64        `json:"radius"`
		Flattening float64        `json:"inverse_flattening"`
	} `json:"ellipsoid"`
	Meridian struct {
		Longitude jsontext.Value `json:"longitude"`
	} `json:"prime_meridian"`
}

// jsonUnit is a unit's size in metres or radians.
type jsonUnit float64

func (u *jsonUnit) UnmarshalJSON(text []byte) error {
	if size, isName := map[string]jsonUnit{`"degree"`: degree, `"metre"`: 1, `"unity"`: 1}[string(text)]; isName {
		*u = size
		return nil
	}
	var unit struct {
		Size float64 `json:"conversion_factor"`
	}
	err := json.Unmarshal(text, &unit)
	*u = jsonUnit(unit.Size)
	return err
}

func fromPROJJSON(text string) (definition, error) {
	root := &projJSON{}
	if json.Unmarshal([]byte(text), root) != nil {
		return definition{}, errMalformed
	}
	for root.Source != nil || len(root.Components) > 0 { // the horizontal part of a bound or compound system
		if root.Source != nil {
			root = root.Source
		} else {
			root = &root.Components[0]
		}
	}
	system, base := definition{name: root.Name}, cmp.Or(root.Base, root)
	given := cmp.Or(base.Datum, base.Ensemble)
	if given == nil || len(root.System.Axes) == 0 || root.Type != "GeographicCRS" && root.Type != "ProjectedCRS" {
		return system, errNotOnEarth
	}
	system.datum, system.unit = given.datum(), float64(root.System.Axes[0].Unit)
	if meridian := string(given.Meridian.Longitude); meridian != "" && meridian != "0" || root == base && !isDegree(system.unit) {
		return system, errAngles
	}
	system.method = root.Conversion.Method.Name
	for _, parameter := range root.Conversion.Parameters {
		system.set(parameter.Name, parameter.Value, float64(parameter.Unit))
	}
	for _, axis := range root.System.Axes {
		if isReversed(axis.Direction) {
			return system, errAxes
		}
	}
	if root != base && system.method == "" {
		return system, errMalformed
	}
	return system, nil
}

func (j *jsonDatum) datum() datum {
	d := datum{name: j.Name, a: cmp.Or(number(string(j.Ellipsoid.Major)), j.Ellipsoid.Radius), flattening: j.Ellipsoid.Flattening}
	if minor := number(string(j.Ellipsoid.Minor)); minor > 0 && minor < d.a {
		d.flattening = d.a / (d.a - minor)
	}
	return d
}
