// Package datasets reads, checks and joins a city's files.
//
// A City is plain data: build or edit one in Go, and every method sees the change. Coordinates are
// WGS84 longitude and latitude, ids are text, and a missing number is NaN.
package datasets

import "github.com/paulmach/orb"

// City is all that is known about a place. Any layer may be empty, as long as there are regions
// or residences.
type City struct {
	Name      string
	Synthetic bool // the data is made up, which every figure and table of it must say
	Overlaid  bool // merged from cities on the same ground, such as two years; see Merge

	Regions    []Area // disjoint units that M3G embeds, such as census tracts
	Districts  []Area // coarser units: CureGraph's "streets"
	Residences []Residence
	POIs       []POI
	POICounts  []Count // POIs known only per region
	Photos     []Photo
	Flows      Links // trips between regions

	PointLayers []PointLayer // further data that has one location
	LinkLayers  []LinkLayer  // further data that has two

	// Labels, which training never sees.
	Targets         Table // per region
	ResidenceValues Table // per residence: price, dwellings and the like

	Report Report // what Load read, joined and dropped
}

// Area is a region or a district.
type Area struct {
	ID, Name string
	Shape    orb.MultiPolygon // empty when the city has ids with no geometry
	City     string           // the city that it came from, after Merge
}

// Residence is the centre of a living circle.
type Residence struct {
	ID       string
	Point    orb.Point
	Text     string
	Features []float32 // a precomputed vector that stands in for Text
}

// POI is a point of interest.
type POI struct {
	ID, Name   string
	Point      orb.Point
	Region     string // set by Merge where regions overlap; it then places the POI instead of Point
	Categories []string
	Rating     float64 // 0 when unrated
	Price      string  // a price class such as "2" or "$$"
	Reviews    []Review
}

// Review is a visitor's text about a POI.
type Review struct {
	Rating   float64 // 1 to 5, or 0 when unrated
	Text     string
	Features []float32 // a precomputed vector that stands in for Text
}

// Count is the number of POIs of one category in a region.
type Count struct {
	Region, Category string
	Count            float64
}

// Photo is a street photo. It is placed by Residence or Region when one is set, else by Point.
// Its content is Features when it has them, else Image, else the file at Path.
type Photo struct {
	Point             orb.Point
	Residence, Region string
	Path              string    // absolute
	Image             []byte    // a JPEG or PNG held in memory
	Features          []float32 // a precomputed vector
	Source            string    // the file and line that listed it, for messages
}

// PointLayer is a named set of items. All of them have words, or all have features of one width.
type PointLayer struct {
	Name  string
	Items []Item
}

// Item is a record of a point layer, placed by Region when that is set, else by Point.
type Item struct {
	Point    orb.Point
	Region   string
	Word     string
	Count    float64 // how often Word occurs there; left at 0, it means once
	Features []float32
}

// LinkLayer is a named set of links between regions.
type LinkLayer struct {
	Name       string
	Reciprocal bool // each record holds in both directions
	Links
}

// Level is the kind of unit that a vector or a label belongs to.
type Level string

// The levels.
const (
	Region   Level = "region"
	Circle   Level = "circle" // around a residence, or around a region's centre in a city that has none
	District Level = "district"
)
