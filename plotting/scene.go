package plotting

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/paint"
	"github.com/cityvec/cityvec/matrix"
)

// scene is what explorer.js draws. A shape is a list of rings, and a ring a list of steps x, y,
// x, y, ... from the origin, in whole units. A residence is a ring of one point.
type scene struct {
	Title   string    `json:"title"`
	Notes   []string  `json:"notes"`
	Width   float64   `json:"width"`
	Height  float64   `json:"height"`
	PerKm   float64   `json:"perKm"`
	IDs     []string  `json:"ids"`
	Names   []string  `json:"names"`
	Shapes  [][][]int `json:"shapes"`
	Under   [][][]int `json:"under"`
	Dots    bool      `json:"dots"`
	Layers  []layer   `json:"layers"`
	Ramp    []string  `json:"ramp"`
	NoValue string    `json:"noValue"`
	Vectors []byte    `json:"vectors"` // a row of signed bytes for each unit; zeros where it has no vector
}

type layer struct {
	Name    string      `json:"name"`
	Palette []string    `json:"palette"`
	Colours []int       `json:"colours"` // positions in Palette
	Texts   []string    `json:"texts"`
	Ramp    []string    `json:"ramp"`
	Ends    [2]string   `json:"ends"`
	Keys    [][2]string `json:"keys"` // label and colour
}

func (s settings) tableScene(city *datasets.City, what any) (scene, error) {
	u, columns, err := s.joined(city, what)
	if err != nil {
		return scene{}, err
	}
	drawn := s.newScene(city, u)
	return drawn, drawn.addColumns(s, columns)
}

func (s settings) vectorScene(city *datasets.City, vectors *embedding.Embedding) (scene, error) {
	u, rows, err := s.unitsOfVectors(city, vectors)
	if err != nil {
		return scene{}, err
	}
	labels := city.Targets
	if u.points != nil {
		labels = city.ResidenceValues
	}
	var columns []datasets.Column
	if labelRows, found := rowsOf(u.ids(), positions(labels.IDs)); found > 0 && len(labels.Columns) > 0 && (u.level != datasets.District || len(city.Regions) == 0) {
		if columns, err = s.chosen(labels); err != nil {
			return scene{}, err
		}
		columns = lists.Map(columns, func(c datasets.Column) datasets.Column { return takeColumn(c, labelRows) })
	}
	s.notes = append(s.notes, caveats(city.Synthetic, columns...)...)
	drawn := s.newScene(city, u)
	colours := take(vectorColours(vectors.Dense), rows, noValue)
	drawn.Layers = []layer{newLayer(methodName(vectors)+" vectors", colouring{colours: colours})}
	drawn.addVectors(vectors.Dense, rows)
	return drawn, drawn.addColumns(s, columns)
}

func (s settings) newScene(city *datasets.City, u units) scene {
	const extent = 1 << 17
	g := u.wholeGround()
	placed := sheet{ground: g, box: paint.Box{Right: extent, Bottom: extent}.Fit(g.size())}
	placed.box = paint.Box{Right: placed.box.Width(), Bottom: placed.box.Height()}
	shape := func(a datasets.Area) [][]int { return lists.Map(placed.rings(a.Shape), steps) }
	drawn := scene{
		Title: cmp.Or(s.title, city.Name), Notes: distinct(s.notes), Width: placed.box.Right, Height: placed.box.Bottom, PerKm: placed.pointsPerKm(),
		IDs: u.ids(), Names: lists.Map(u.areas, func(a datasets.Area) string { return a.Name }), Shapes: lists.Map(u.areas, shape), Under: lists.Map(u.under, shape),
		Dots: u.points != nil, Ramp: (&ramp{stops: viridis}).css(), NoValue: css(noValue),
	}
	for i, point := range u.points {
		drawn.Shapes[i] = [][]int{steps(orb.Ring{placed.at(point)})}
	}
	return drawn
}

func steps(ring orb.Ring) []int {
	var deltas []int
	x, y := 0, 0
	for i, point := range ring {
		if dx, dy := int(math.Round(point[0]))-x, int(math.Round(point[1]))-y; i == 0 || dx*dx+dy*dy > 8 {
			deltas, x, y = append(deltas, dx, dy), x+dx, y+dy
		}
	}
	return deltas
}

func (d *scene) addColumns(s settings, columns []datasets.Column) error {
	for _, column := range columns {
		c, err := s.colouring(column)
		if err != nil {
			return err
		}
		l := newLayer(column.Name, c)
		digits := digitsFor(column.Values...)
		l.Texts = lists.Map(column.Values, func(v float64) string {
			if column.Classes != nil {
				return valueText(column, v)
			}
			return Number(v, digits).String()
		})
		if r := c.legend.ramp; r != nil {
			l.Ramp, l.Ends = r.css(), [2]string{decimal(r.low, digits), decimal(r.high, digits)}
		}
		d.Layers = append(d.Layers, l)
	}
	return nil
}

func newLayer(name string, c colouring) layer {
	l, known := layer{Name: name}, map[color.NRGBA]int{}
	l.Colours = lists.Map(c.colours, func(colour color.NRGBA) int {
		if _, seen := known[colour]; !seen {
			known[colour], l.Palette = len(l.Palette), append(l.Palette, css(colour))
		}
		return known[colour]
	})
	l.Keys = lists.Map(c.legend.explained(c.colours).keys, func(k key) [2]string { return [2]string{k.label, css(k.colour)} })
	return l
}

// addVectors keeps a byte for each value, which moves a cosine by about 0.001. Past a size that
// a page can carry, it keeps only the leading directions, and says so.
func (d *scene) addVectors(m matrix.Dense, rows []int) {
	const budget, fewest, sampled = 4 << 20, 32, 8192
	if width := max(fewest, budget/len(rows)); width < m.Cols {
		sample := linalg.UnitRows(m.Take(rand.New(rand.NewPCG(1, 2)).Perm(m.Rows)[:min(m.Rows, sampled)]))
		m = linalg.Product(linalg.AB, m, linalg.Orthonormal(linalg.Product(linalg.AtB, sample, linalg.Project(sample, width))))
		d.Notes = append(d.Notes, fmt.Sprintf("Cosines are approximate: they use the vectors' %d leading directions.", m.Cols))
	}
	d.Vectors = make([]byte, len(rows)*m.Cols)
	for i, row := range rows {
		if row < 0 {
			continue
		}
		largest := float64(max(slices.Max(m.Row(row)), -slices.Min(m.Row(row)), math.SmallestNonzeroFloat32))
		for k, v := range m.Row(row) {
			d.Vectors[i*m.Cols+k] = byte(int8(math.Round(127 * float64(v) / largest)))
		}
	}
}

func (r *ramp) css() []string {
	list := make([]string, shades)
	for step := range list {
		list[step] = css(r.shade(step))
	}
	return list
}

func css(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
