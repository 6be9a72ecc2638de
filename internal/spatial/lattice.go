package spatial

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"github.com/paulmach/orb/project"
)

// maxCells is the most cells that a Lattice lays over the bounding box of a boundary's parts.
const maxCells = 2_000_000

// Lattice is a regular grid. Its centres and corners lie at whole numbers of small steps, so
// that neighbouring cells share their vertices exactly.
type Lattice struct {
	stepX, stepY float64  // kilometres; columns are two steps apart
	rowSteps     int      // between rows
	stagger      int      // steps by which odd rows are shifted
	corners      [][2]int // anticlockwise
}

// Squares returns a lattice of squares of that side.
func Squares(km float64) Lattice {
	return Lattice{km / 2, km / 2, 2, 0, [][2]int{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}}
}

// Hexagons returns a lattice of hexagons whose centres are that far apart.
func Hexagons(km float64) Lattice {
	return Lattice{km / 2, km / math.Sqrt(12), 3, 1, [][2]int{{-1, -1}, {0, -2}, {1, -1}, {1, 1}, {0, 2}, {-1, 1}}}
}

// Cell is a cell of a Lattice. Rows and columns count from 0 in the south-west.
type Cell struct {
	Row, Col int
	Outline  orb.Ring
}

type cellKey struct{ row, col int }

// Cover returns the cells that overlap a boundary, row by row. They are laid out on an equal-area
// projection about its middle, so all have the same area.
func (l Lattice) Cover(boundary orb.MultiPolygon) ([]Cell, error) {
	if !(l.stepX >= 0.0005 && l.stepX <= 500) {
		return nil, errors.New("cells must be from 1 to 1,000,000 metres across")
	}
	plane := newEqualArea(boundary.Bound().Center())
	flat := project.MultiPolygon(boundary.Clone(), plane.flatten)
	work, whole := 0.0, l.cellsIn(flat.Bound())
	for _, polygon := range flat {
		work += l.cellsIn(polygon.Bound())
	}
	if !(min(work, whole) <= maxCells) {
		return nil, fmt.Errorf("the grid would span about %.0f cells, past the limit of %d: make them larger (sizes are in metres)", min(work, whole), maxCells)
	}
	kept, inside := map[cellKey]bool{}, NewLocator([]orb.MultiPolygon{flat})
	if whole <= work {
		l.fill(flat.Bound(), inside, kept)
	}
	for _, polygon := range flat {
		if whole > work {
			l.fill(polygon.Bound(), inside, kept)
		}
		l.trace(polygon, kept)
	}
	return l.cells(kept, plane), nil
}

func (l Lattice) cellsIn(b orb.Bound) float64 {
	return (b.Max[0] - b.Min[0]) / (2 * l.stepX) * (b.Max[1] - b.Min[1]) / (float64(l.rowSteps) * l.stepY)
}

// at returns a cell's centre, or a point some steps from it.
func (l Lattice) at(cell cellKey, steps [2]int) orb.Point {
	x, y := 2*cell.col+l.stagger*(cell.row&1)+steps[0], l.rowSteps*cell.row+steps[1]
	return orb.Point{float64(x) * l.stepX, float64(y) * l.stepY}
}

// cellAt returns the cell with the nearest centre.
func (l Lattice) cellAt(p orb.Point) cellKey {
	inRow := func(row int) cellKey {
		return cellKey{row, int(math.Round((p[0]/l.stepX - float64(l.stagger*(row&1))) / 2))}
	}
	row := int(math.Floor(p[1] / l.stepY / float64(l.rowSteps)))
	below, above := inRow(row), inRow(row+1)
	if planar.DistanceSquared(p, l.at(below, [2]int{})) <= planar.DistanceSquared(p, l.at(above, [2]int{})) {
		return below
	}
	return above
}

// fill keeps the cells of a box that have a corner inside the boundary.
func (l Lattice) fill(b orb.Bound, inside *Locator, kept map[cellKey]bool) {
	low, high := l.cellAt(b.Min), l.cellAt(b.Max)
	for row := low.row - 1; row <= high.row+1; row++ {
		for col := low.col - 1; col <= high.col+1; col++ {
			cell := cellKey{row, col}
			if !kept[cell] && slices.ContainsFunc(l.corners, func(corner [2]int) bool { return inside.Locate(l.at(cell, corner)) >= 0 }) {
				kept[cell] = true
			}
		}
	}
}

// trace keeps the cells that an outline runs through, in which a narrow part may touch no corner.
func (l Lattice) trace(polygon orb.Polygon, kept map[cellKey]bool) {
	for e := range (&part{rings: polygon}).edges() {
		steps := math.Ceil(8*planar.Distance(e.low, e.high)/l.stepX) + 1
		for i := 0.0; i <= steps; i++ {
			kept[l.cellAt(orb.Point{e.low[0] + i/steps*(e.high[0]-e.low[0]), e.low[1] + i/steps*(e.high[1]-e.low[1])})] = true
		}
	}
}

func (l Lattice) cells(kept map[cellKey]bool, plane equalArea) []Cell {
	keys := slices.SortedFunc(maps.Keys(kept), func(a, b cellKey) int { return cmp.Or(a.row-b.row, a.col-b.col) })
	west := slices.MinFunc(keys, func(a, b cellKey) int { return a.col - b.col }).col
	cells := make([]Cell, len(keys))
	for i, key := range keys {
		outline := make(orb.Ring, len(l.corners)+1)
		for k := range outline {
			outline[k] = plane.lift(l.at(key, l.corners[k%len(l.corners)]))
		}
		cells[i] = Cell{key.row - keys[0].row, key.col - west, outline}
	}
	return cells
}

// equalArea is Lambert's azimuthal projection of the sphere, in kilometres.
type equalArea struct{ lon, sinLat, cosLat float64 }

const radian = math.Pi / 180

func newEqualArea(centre orb.Point) equalArea {
	sin, cos := math.Sincos(centre[1] * radian)
	return equalArea{centre[0], sin, cos}
}

func (e equalArea) flatten(p orb.Point) orb.Point {
	sinLon, cosLon := math.Sincos((p[0] - e.lon) * radian)
	sinLat, cosLat := math.Sincos(p[1] * radian)
	k := earthKm * math.Sqrt(2/(1+e.sinLat*sinLat+e.cosLat*cosLat*cosLon))
	return orb.Point{k * cosLat * sinLon, k * (e.cosLat*sinLat - e.sinLat*cosLat*cosLon)}
}

// lift is for points other than the centre, which is never a corner.
func (e equalArea) lift(p orb.Point) orb.Point {
	rho := math.Hypot(p[0], p[1])
	sin, cos := math.Sincos(2 * math.Asin(rho/(2*earthKm)))
	lat := math.Asin(cos*e.sinLat + p[1]*sin*e.cosLat/rho)
	lon := math.Atan2(p[0]*sin, rho*e.cosLat*cos-p[1]*e.sinLat*sin)
	return orb.Point{e.lon + lon/radian, lat / radian}
}
