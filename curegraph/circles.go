package curegraph

import (
	"context"
	"fmt"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

// Circles are a city's living circles and the links between them. Row i belongs to IDs[i].
type Circles struct {
	IDs     []string
	Centres []orb.Point
	Metres  float64 // the radius

	city     *datasets.City
	homes    []int         // each circle's region, or -1
	streets  [][]int       // the circles of each street; a city graph is one street
	profiles matrix.Sparse // circles × POI categories, as TF-IDF rows of unit length
	top      [][]link      // each circle's top-K, best first
}

// BuildCircles draws the circles and finds each one's top-K, as TrainCureGraph does with the same
// options: across the whole city, or with [Paper] inside each street.
func BuildCircles(ctx context.Context, city *datasets.City, opts ...Option) (*Circles, error) {
	s, err := settle(opts)
	if err != nil {
		return nil, err
	}
	if city, err = s.visible(city); err != nil {
		return nil, err
	}
	return (&run{settings: s, city: city, weights: model{}}).buildCircles(ctx)
}

func (r *run) buildCircles(ctx context.Context) (*Circles, error) {
	c := &Circles{Metres: r.Metres, city: r.city}
	if c.IDs, c.Centres = r.city.Centres(datasets.Circle); c.Centres == nil {
		return nil, fmt.Errorf("living circles need positions, but %s has neither residences nor regions with shapes; add either, or use M3G", r.city.Name)
	}
	c.homes = lists.Indices(len(c.IDs))
	if len(r.city.Residences) > 0 {
		c.homes = r.city.Locate(datasets.Region, c.Centres)
	} else {
		r.book.Note(ctx, "%s has no residences, so the circles lie around the centres of its regions", r.city.Name)
	}
	c.streets = r.findStreets(ctx, c.Centres)
	var err error
	if c.profiles, err = r.profiles(ctx, c); err != nil {
		return nil, err
	}
	c.top, err = store.Memo(ctx, store.NewKey("curegraph-top", c.Centres, c.streets, c.profiles, r.TopK), func() ([][]link, error) {
		return c.findTop(ctx, r.TopK), ctx.Err()
	})
	return c, err
}

func (r *run) findStreets(ctx context.Context, centres []orb.Point) [][]int {
	streets := make([][]int, 1+len(r.city.Districts))
	for i, district := range r.city.Locate(datasets.District, centres) {
		streets[district+1] = append(streets[district+1], i)
	}
	if outside := len(streets[0]); outside == len(centres) && r.Paper && !r.CityGraph {
		r.book.Note(ctx, "no circle lies in a district, so one graph covers the whole city")
	} else if outside > 0 && outside < len(centres) {
		r.book.Note(ctx, "%d circles lie in no district, and count as one more street", outside)
	}
	return slices.DeleteFunc(streets, func(street []int) bool { return len(street) == 0 })
}

// Synthetic reports whether the circles lie in a made-up city, which every table of them must say.
func (c *Circles) Synthetic() bool { return c.city != nil && c.city.Synthetic }

func (c *Circles) row(id string) (int, error) {
	row, found := slices.BinarySearch(c.IDs, id)
	if !found {
		return 0, fmt.Errorf("%w %q: no circle has it (their ids look like %q)", datasets.ErrUnknownID, id, c.IDs[0])
	}
	return row, nil
}

// Contents is the data of one circle.
type Contents struct {
	Centre orb.Point
	Text   string
	Photos []datasets.Photo
	POIs   []datasets.POI
}

// Contents returns what lies in a circle, its rim included.
func (c *Circles) Contents(id string) (Contents, error) {
	i, err := c.row(id)
	if err != nil {
		return Contents{}, err
	}
	inside := Contents{Centre: c.Centres[i], Photos: lists.Take(c.city.Photos, c.photosOf(c.city.Photos)(i))}
	if len(c.city.Residences) > 0 {
		inside.Text = c.city.Residences[i].Text
	}
	for _, poi := range c.city.POIs {
		if spatial.Km(poi.Point, inside.Centre) <= c.Metres/1000 {
			inside.POIs = append(inside.POIs, poi)
		}
	}
	return inside, nil
}

// covering returns a search for the points that a circle covers.
func (c *Circles) covering(points []orb.Point) func(circle int) []int {
	index := spatial.IndexPoints(points)
	return func(circle int) []int {
		found := index.Within(c.Centres[circle], c.Metres/1000)
		rows := make([]int, len(found))
		for k, point := range found {
			rows[k] = point.Index
		}
		return rows
	}
}

// photosOf returns a search for a circle's photos: those of its residence, those of the region
// that it is centred in, and those that have only a position and that it covers.
func (c *Circles) photosOf(photos []datasets.Photo) func(circle int) []int {
	byResidence, byRegion := map[string][]int{}, map[string][]int{}
	var loose []int
	var points []orb.Point
	for k, photo := range photos {
		switch {
		case photo.Residence != "":
			byResidence[photo.Residence] = append(byResidence[photo.Residence], k)
		case photo.Region != "":
			byRegion[photo.Region] = append(byRegion[photo.Region], k)
		default:
			loose, points = append(loose, k), append(points, photo.Point)
		}
	}
	covered := c.covering(points)
	return func(i int) []int {
		own := append(lists.Take(loose, covered(i)), byResidence[c.IDs[i]]...)
		if c.homes[i] >= 0 {
			own = append(own, byRegion[c.city.Regions[c.homes[i]].ID]...)
		}
		return own
	}
}

// photoPlaces returns where each photo was taken. One that has only a region without a shape has no
// place and lies in no circle, so its position does not matter.
func (c *Circles) photoPlaces(photos []datasets.Photo) []orb.Point {
	regions, centres := c.city.Centres(datasets.Region)
	places := make([]orb.Point, len(photos))
	for k, photo := range photos {
		places[k] = photo.Point
		if row, found := slices.BinarySearch(c.IDs, photo.Residence); found {
			places[k] = c.Centres[row]
		} else if row, found := slices.BinarySearch(regions, photo.Region); found && centres != nil {
			places[k] = centres[row]
		}
	}
	return places
}

// means returns, for each circle, the mean of the rows of x that members finds, or zeros.
func (c *Circles) means(ctx context.Context, members func(circle int) []int, x matrix.Dense) matrix.Dense {
	means := matrix.NewDense(len(c.IDs), x.Cols)
	eachRow(ctx, means.Rows, func(i int) {
		rows := members(i)
		for _, row := range rows {
			addScaled(means.Row(i), 1/float32(len(rows)), x.Row(row))
		}
	})
	return means
}

// described returns the circles that have a description, and those descriptions.
func (c *Circles) described() (rows []int, texts passages) {
	all := make([]passage, len(c.city.Residences))
	for i, residence := range c.city.Residences {
		all[i] = passage{residence.Text, residence.Features}
	}
	return readable(all)
}
