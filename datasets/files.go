package datasets

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cityvec/cityvec/internal/lists"
)

// Files says which files make a city, and how to read them. It is city.yaml as a Go value.
type Files struct {
	Name      string `yaml:"name,omitempty"`      // of the city; by default, that of its folder
	Synthetic bool   `yaml:"synthetic,omitempty"` // the data is made up

	Regions       Source   `yaml:"regions,omitempty"`
	Districts     Source   `yaml:"districts,omitempty"`
	Residences    Source   `yaml:"residences,omitempty"`
	POIs          Source   `yaml:"pois,omitempty"`
	POICounts     Source   `yaml:"poi_counts,omitempty"`
	Reviews       Source   `yaml:"reviews,omitempty"`
	Photos        Source   `yaml:"photos,omitempty"` // a table, or a folder of photos with EXIF positions
	PhotoFeatures Source   `yaml:"photo_features,omitempty"`
	Flows         Source   `yaml:"flows,omitempty"`
	Targets       Sources  `yaml:"targets,omitempty"`
	Layers        []Source `yaml:"layers,omitempty"` // further ones, each with a Name and a Class
}

// Sources is a list that city.yaml may also give as a single entry.
type Sources []Source

// Source says where one layer is and how to read it. Only File is always needed, and not even
// that for a file in a city folder that is named after its layer.
type Source struct {
	File     string `yaml:"file,omitempty"`
	Skip     bool   `yaml:"skip,omitempty"`     // leave the layer out
	Layer    string `yaml:"layer,omitempty"`    // which sheet of a workbook, or layer of a GeoPackage or zip
	Encoding string `yaml:"encoding,omitempty"` // such as "gbk"; UTF-8 by default
	CRS      string `yaml:"crs,omitempty"`      // such as "EPSG:32616" or "BD-09"; replaces the file's own
	Decimal  string `yaml:"decimal,omitempty"`  // "." or ",", for a file in which 1,200 could mean either

	// Columns maps a role, such as "id" or "lon", to the column that has it, or to "none".
	Columns map[string]string `yaml:"columns,omitempty"`
	Values  []string          `yaml:"values,omitempty"`  // the only columns to take as labels, features or counts
	Classes []string          `yaml:"classes,omitempty"` // labels that are classes, even if written as numbers

	// An .npy array names neither its rows nor its columns.
	IDs   string   `yaml:"ids,omitempty"`   // a table whose id column follows the array's rows
	Names []string `yaml:"names,omitempty"` // of the array's columns

	// By default, a row with an unknown id or no position is an error. These drop and count it.
	DropUnknown  bool `yaml:"drop_unknown,omitempty"`
	DropUnplaced bool `yaml:"drop_unplaced,omitempty"`

	// For regions and districts: take the file as a boundary, and cover it with cells this many
	// metres across.
	Tiles    float64 `yaml:"tiles,omitempty"`
	Hexagons float64 `yaml:"hexagons,omitempty"`

	Pool      Pooling `yaml:"pool,omitempty"`      // for targets that are known at points
	Simulated bool    `yaml:"simulated,omitempty"` // the labels were not observed

	Name  string `yaml:"name,omitempty"`  // of a further layer, or of a target pooled by Number
	Class Class  `yaml:"class,omitempty"` // of a further layer
}

// Class is one of M3G's three kinds of data.
type Class string

// The classes.
const (
	Points     Class = "point"      // each record has one location
	Reciprocal Class = "reciprocal" // each has two, and holds in both directions
	Directed   Class = "directed"   // each goes from one location to another
)

// slot is a Source with the layer that it fills.
type slot struct {
	layer string
	*Source
}

// fixed lists the layers that have one source each.
func (f *Files) fixed() []slot {
	return []slot{
		{layerRegions, &f.Regions}, {layerDistricts, &f.Districts}, {layerResidences, &f.Residences},
		{layerPOIs, &f.POIs}, {layerCounts, &f.POICounts}, {layerReviews, &f.Reviews},
		{layerPhotos, &f.Photos}, {layerPhotoFeatures, &f.PhotoFeatures}, {layerFlows, &f.Flows},
	}
}

func (f *Files) slots() []slot {
	slots := f.fixed()
	for i := range f.Layers {
		slots = append(slots, slot{f.Layers[i].Name, &f.Layers[i]})
	}
	for i := range f.Targets {
		slots = append(slots, slot{layerTargets, &f.Targets[i]})
	}
	return slots
}

func (s *Source) used() bool    { return s.File != "" && !s.Skip }
func (s *Source) gridded() bool { return s.Tiles != 0 || s.Hexagons != 0 }

func (f *Files) validate() error {
	taken := append(lists.Each(f.fixed(), func(s *slot) string { return s.layer }), layerTargets)
	for i, layer := range f.Layers {
		if layer.Name == "" || slices.Contains(taken, layer.Name) {
			return fmt.Errorf("layer %d is named %q: give it a name that no other layer has", i+1, layer.Name)
		}
		if !slices.Contains([]Class{Points, Reciprocal, Directed}, layer.Class) {
			return fmt.Errorf("%s: its class is %q, but must be point, reciprocal or directed", layer.Name, layer.Class)
		}
		taken = append(taken, layer.Name)
	}
	for _, s := range f.slots() {
		if err := s.validate(); err != nil {
			return fmt.Errorf("%s: %w", s.layer, err)
		}
	}
	if !f.Regions.used() && !f.Residences.used() {
		return errors.New("there are neither regions nor residences: add regions.geojson or residences.csv, or name another file in city.yaml")
	}
	return nil
}

// validate refuses settings that would have no effect.
func (s slot) validate() error {
	labelled := s.layer == layerTargets || s.layer == layerResidences
	switch {
	case s.Skip:
	case s.File == "" && !isZero(*s.Source):
		return errors.New("it has settings but no file: name one, as in file: data.csv")
	case s.gridded() && s.layer != layerRegions && s.layer != layerDistricts:
		return errors.New("tiles and hexagons are for regions and districts")
	case s.Tiles != 0 && s.Hexagons != 0:
		return errors.New("choose tiles or hexagons, not both")
	case s.Pool != "" && s.layer != layerTargets:
		return errors.New("pool is for targets")
	case s.Pool != "":
		return s.Pool.validate()
	case !labelled && (s.Simulated || len(s.Classes) > 0):
		return errors.New("simulated and classes are for targets and residences")
	case s.Class != "" && s.Name != s.layer:
		return errors.New("class is for the entries of layers")
	}
	return nil
}
