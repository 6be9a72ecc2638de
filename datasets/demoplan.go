package datasets

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/spatial"
)

// plan is the demo city's map. Sites on a shaken square lattice are joined into triangles, and a
// site's region runs through the middles of its triangles. That looks like a Voronoi diagram,
// takes linear time, and gives neighbours exactly the same vertices.
type plan struct {
	side   int
	sites  []site  // row by row
	land   []*site // one per region
	radius float64 // of the land, in lattice steps
	lon    float64
}

type site struct {
	col, row int
	at       orb.Point // in lattice steps from the centre
	east     bool      // of the river
	region   int       // -1 at sea and in the countryside
	outline  orb.Ring  // in degrees, as is centre
	centre   orb.Point
}

// waves is a smooth random function of position with variance 1.
type waves [8]struct{ x, y, phase float64 }

func newWaves(rng *rand.Rand, wavelength float64) (f waves) {
	for i := range f {
		sin, cos := math.Sincos(math.Pi * (float64(i) + rng.Float64()) / float64(len(f)))
		frequency := 2 * math.Pi / wavelength * (0.6 + 0.8*rng.Float64())
		f[i].x, f[i].y, f[i].phase = cos*frequency, sin*frequency, 2*math.Pi*rng.Float64()
	}
	return f
}

func (f waves) at(p orb.Point) (sum float64) {
	for _, wave := range f {
		sum += math.Sin(wave.x*p[0] + wave.y*p[1] + wave.phase)
	}
	return sum / 2
}

func newPlan(rng *rand.Rand, regions int, lon float64) *plan {
	p := &plan{radius: math.Sqrt(float64(regions) / 2.6), lon: lon}
	p.side = 2*int(1.3*p.radius) + 7
	fringe, bends := newWaves(rng, 1.3*p.radius), newWaves(rng, 2*p.radius)
	remoteness := make([]float64, p.side*p.side)
	for i := range remoteness {
		s := site{col: i % p.side, row: i / p.side, region: -1}
		x, y := float64(s.col-p.side/2), float64(s.row-p.side/2)
		s.at = orb.Point{x + 0.64*(rng.Float64()-0.5), y + 0.64*(rng.Float64()-0.5)}
		s.east = x > 0.4*y+p.radius*(0.1+0.13*bends.at(orb.Point{0, y}))
		across := x/p.radius + 0.1
		bay := max(0, -y/p.radius-0.2) * 2.5 * math.Exp(-6*(across*across))
		remoteness[i] = math.Hypot(x, y)/p.radius + 0.07*fringe.at(orb.Point{x, y}) + bay
		if min(s.col, s.row) == 0 || max(s.col, s.row) == p.side-1 {
			remoteness[i] = math.Inf(1) // a region needs sites all round it
		}
		p.sites = append(p.sites, s)
	}
	nearest := lists.Indices(len(p.sites))
	slices.SortFunc(nearest, func(a, b int) int { return cmp.Or(cmp.Compare(remoteness[a], remoteness[b]), a-b) })
	for region, i := range slices.Sorted(slices.Values(nearest[:regions])) {
		s := &p.sites[i]
		s.region, s.outline, p.land = region, p.outline(s), append(p.land, s)
		s.centre = spatial.Centroid(orb.MultiPolygon{{s.outline}})
	}
	return p
}

func (p *plan) site(col, row int) *site {
	if min(col, row) < 0 || max(col, row) >= p.side {
		return nil
	}
	return &p.sites[row*p.side+col]
}

// outline walks anticlockwise through the four lattice squares around a site, each of which is cut
// along its shorter diagonal.
func (p *plan) outline(s *site) (ring orb.Ring) {
	for _, turn := range [4][4]int{{1, 0, 0, 1}, {0, 1, -1, 0}, {-1, 0, 0, -1}, {0, -1, 1, 0}} {
		a, b := p.site(s.col+turn[0], s.row+turn[1]), p.site(s.col+turn[2], s.row+turn[3])
		across := p.site(a.col+turn[2], a.row+turn[3])
		if planar.DistanceSquared(s.at, across.at) < planar.DistanceSquared(a.at, b.at) {
			ring = append(ring, p.corner(s, a, across), p.corner(s, across, b))
		} else {
			ring = append(ring, p.corner(s, a, b))
		}
	}
	return append(ring, ring[0])
}

// corner returns the middle of a triangle, pulled back to the first site's bank if the river
// runs through.
func (p *plan) corner(s, a, b *site) orb.Point {
	triangle := []*site{s, a, b}
	slices.SortFunc(triangle, func(a, b *site) int { return cmp.Or(a.row-b.row, a.col-b.col) }) // so that all three round alike
	var x, y, total float64
	for _, member := range triangle {
		weight := 1.0
		if member.east != s.east {
			weight = 0.5
		}
		x, y, total = x+weight*member.at[0], y+weight*member.at[1], total+weight
	}
	return p.place(orb.Point{x / total, y / total})
}

// place turns lattice steps into degrees. Regions grow towards the fringe, as tracts do.
func (p *plan) place(at orb.Point) orb.Point {
	const lat, kmPerLat, kmPerLon = 41, 111.2, 83.9
	km := 0.4 + 0.3*math.Hypot(at[0], at[1])/p.radius
	x, y := km*(0.96*at[0]-0.28*at[1]), km*(0.28*at[0]+0.96*at[1])
	return orb.Point{round(p.lon+x/kmPerLon, 6), round(lat+y/kmPerLat, 6)}
}

// spot draws a point inside a region.
func (p *plan) spot(rng *rand.Rand, region int) orb.Point {
	s := p.land[region]
	side, u, v := rng.IntN(len(s.outline)-1), 0.95*math.Sqrt(rng.Float64()), rng.Float64()
	at, a, b := s.centre, s.outline[side], s.outline[side+1]
	for axis := range at {
		at[axis] = round((1-u)*at[axis]+u*((1-v)*a[axis]+v*b[axis]), 6)
	}
	return at
}

func (p *plan) regions() []Area {
	return lists.Map(p.land, func(s *site) Area {
		return Area{ID: serial("r", s.region, len(p.land)), Shape: orb.MultiPolygon{{s.outline}}}
	})
}

// districts gathers regions around every sixteenth site on their own bank.
func (p *plan) districts() []Area {
	var seats []*site
	seated := map[bool]bool{}
	for _, s := range p.land {
		if s.row%4 == 1 && (s.col+s.row/2)%4 == 0 {
			seats, seated[s.east] = append(seats, s), true
		}
	}
	for _, s := range p.land {
		if !seated[s.east] {
			seats, seated[s.east] = append(seats, s), true
		}
	}
	index := spatial.IndexPoints(lists.Map(seats, func(s *site) orb.Point { return p.place(s.at) }))
	members := make([][]orb.Ring, len(seats))
	for _, s := range p.land {
		seat := index.Nearest(p.place(s.at), 1, func(i int) bool { return seats[i].east == s.east })[0].Index
		members[seat] = append(members[seat], s.outline)
	}
	districts := make([]Area, len(seats))
	for i := range districts {
		districts[i] = Area{ID: serial("d", i, len(seats)), Name: placeName(i), Shape: dissolve(members[i])}
	}
	return districts
}

// dissolve joins anticlockwise rings that meet at most three to a vertex: shared edges cancel,
// and the rest chain up.
func dissolve(rings []orb.Ring) (shape orb.MultiPolygon) {
	edges := map[[2]orb.Point]bool{}
	for _, ring := range rings {
		for i := range ring[1:] {
			edges[[2]orb.Point{ring[i], ring[i+1]}] = true
		}
	}
	next := map[orb.Point]orb.Point{}
	for edge := range edges {
		if !edges[[2]orb.Point{edge[1], edge[0]}] {
			next[edge[0]] = edge[1]
		}
	}
	var holes []orb.Ring
	for at := range next { // Tidy puts rings and their vertices in order
		ring := orb.Ring{at}
		for to, open := next[at]; open; to, open = next[at] {
			delete(next, at)
			ring, at = append(ring, to), to
		}
		if ring.Orientation() == orb.CW {
			holes = append(holes, ring)
		} else {
			shape = append(shape, orb.Polygon{ring})
		}
	}
	for i, polygon := range shape {
		for _, hole := range holes {
			if planar.RingContains(polygon[0], hole[0]) {
				shape[i] = append(shape[i], hole)
			}
		}
	}
	return shape
}
