package m3g

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/matrix"
)

// The layers that a city folder's fixed files become. Other layers keep the names they were given.
const (
	Photos        = "photos"
	PhotoFeatures = "photo_features" // precomputed photos, in a city that has raw ones too
	POIs          = "pois"
	Dist          = "dist"
	Mob           = "mob"
)

// Multigraph is a city as M3G sees it. Row i of every matrix is the region IDs[i].
type Multigraph struct {
	City      string
	Synthetic bool
	Level     datasets.Level // what the nodes are; regions if empty
	IDs       []string
	Cities    []string    // each region's city, when several were merged
	Centres   []orb.Point // nil without geometry
	AreasKm2  []float64   // nil without geometry
	Points    []PointLayer
	Edges     []EdgeLayer
	Notes     []string // what was left out
}

// PointLayer is data with one location. Its items are words, or else photos or feature vectors.
type PointLayer struct {
	Name   string
	Bags   matrix.Sparse // regions × items: how often each item lies in each region
	Words  []string
	Photos []datasets.Photo // a feature vector is a photo with Features
}

// EdgeLayer is data with two locations.
type EdgeLayer struct {
	Name       string
	Reciprocal bool
	Weights    matrix.Sparse // from × to; parallel records are summed, and there are no self-edges
	Within     []float32     // the weight of each region's records to itself
}

// BuildMultigraph turns the layers of one city, or of several, into bags and edges. It never reads
// targets. Several cities become one set of regions with ids of the form name/id and no edges
// between the cities.
//
// Every pair of regions has a distance edge of weight 1/metres. The layer Dist lists only those to
// each region's five nearest, which the paper samples; see Nearest and Radius.
func BuildMultigraph(cities ...*datasets.City) (*Multigraph, error) {
	city, err := oneTidyCity(cities)
	if err != nil {
		return nil, err
	}
	if len(city.Regions) < 3 {
		return nil, fmt.Errorf("M3G needs at least 3 regions and %s has %d; add regions.geojson, or use CureGraph on its residences", city.Name, len(city.Regions))
	}
	g := &Multigraph{City: city.Name, Synthetic: city.Synthetic}
	g.IDs, g.Centres = city.Centres(datasets.Region)
	for _, region := range city.Regions {
		g.Cities = append(g.Cities, region.City)
		if g.Centres != nil {
			g.AreasKm2 = append(g.AreasKm2, spatial.AreaKm2(region.Shape))
		}
	}
	g.addPointLayers(city)
	if g.Centres != nil {
		g.Edges = append(g.Edges, EdgeLayer{Name: Dist, Reciprocal: true, Weights: g.distanceEdges(paperNearest, 0)})
	}
	for _, layer := range append([]datasets.LinkLayer{{Name: Mob, Links: city.Flows}}, city.LinkLayers...) {
		g.addLinks(layer)
	}
	names := g.layerNames()
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("two layers are named %q; rename one", name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s has nothing to learn from: no geometry, POIs, photos or flows", city.Name)
	}
	return g, nil
}

func oneTidyCity(cities []*datasets.City) (*datasets.City, error) {
	switch len(cities) {
	case 0:
		return nil, errors.New("BuildMultigraph needs a city")
	case 1:
		return cities[0].Tidy()
	}
	merged, err := datasets.Merge(cities...)
	if err != nil {
		return nil, err
	}
	return merged.Tidy()
}

func (g *Multigraph) addLinks(layer datasets.LinkLayer) {
	n := len(g.IDs)
	entries, within := make([]matrix.Entry, 0, layer.Len()), make([]float32, n)
	for k, weight := range layer.Weight {
		from, to := layer.From[k], layer.To[k]
		if from == to {
			within[from] += weight
			continue
		}
		entries = append(entries, matrix.Entry{Row: from, Col: to, Value: weight})
		if layer.Reciprocal {
			entries = append(entries, matrix.Entry{Row: to, Col: from, Value: weight})
		}
	}
	if len(entries) > 0 {
		g.Edges = append(g.Edges, EdgeLayer{layer.Name, layer.Reciprocal, matrix.NewSparse(n, n, entries), within})
	} else if layer.Len() > 0 {
		g.Notes = append(g.Notes, fmt.Sprintf("layer %s was left out: none of its records links two different regions", layer.Name))
	}
}

func (g *Multigraph) level() datasets.Level { return cmp.Or(g.Level, datasets.Region) }

func (g *Multigraph) layerNames() (names []string) {
	for _, layer := range g.Points {
		names = append(names, layer.Name)
	}
	for _, layer := range g.Edges {
		names = append(names, layer.Name)
	}
	return names
}
