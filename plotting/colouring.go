package plotting

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/paint"
)

// shades is the number of steps in a ramp: enough to look smooth, few enough to keep PNGs small.
const shades = 25

// ramp colours numbers.
type ramp struct {
	axis
	stops        []color.NRGBA
	below, above bool // some values lie beyond that end
}

// newRamp spans the values less a share at each end, so that outliers do not flatten the rest.
func (s settings) newRamp(values []float64, trim float64) (*ramp, error) {
	r := &ramp{axis: axis{log: s.logColour && !s.diverging, low: 1, high: 1, whole: allWhole(values)}, stops: viridis}
	all := sorted(values)
	if held := slices.DeleteFunc(slices.Clone(all), func(v float64) bool { return !r.holds(v) }); len(held) > 0 {
		if r.low, r.high = quantile(held, trim), quantile(held, 1-trim); r.low == r.high {
			r.low, r.high = held[0], held[len(held)-1]
		}
	}
	if s.diverging {
		r.stops, r.high = blueRed, max(-r.low, r.high)
		r.low = -r.high
	}
	if s.colourRange != nil {
		if r.low, r.high = s.colourRange[0], s.colourRange[1]; !r.holds(r.low) || !r.holds(r.high) || r.low >= r.high {
			return nil, fmt.Errorf("the colour range %g to %g is not usable: it must rise, and be above 0 for LogColours", r.low, r.high)
		}
		r.whole = false
	}
	r.axis = r.widened(0)
	slack := 1e-6 * (r.high - r.low)
	r.below, r.above = len(all) > 0 && all[0] < r.low-slack, len(all) > 0 && all[len(all)-1] > r.high+slack
	return r, nil
}

func (r *ramp) colour(v float64) color.NRGBA {
	if !finite(v) {
		return noValue
	}
	return r.shade(min(shades-1, int(shades*r.share(r.within(v)))))
}

func (r *ramp) shade(step int) color.NRGBA {
	stop, share := math.Modf(float64(step*(len(r.stops)-1)) / (shades - 1))
	return mix(r.stops[int(stop)], r.stops[min(int(stop)+1, len(r.stops)-1)], share)
}

// draw paints the bar, pointed at an end that values pass, and returns where its labels end.
func (r *ramp) draw(page *paint.Page, box paint.Box) float64 {
	outer, middle := box, box.Centre()[1]
	if r.below {
		box.Left += 6
		page.Shape(r.shade(0), noPen, orb.Ring{{outer.Left, middle}, {box.Left, box.Top}, {box.Left + 1, middle}, {box.Left, box.Bottom}})
	}
	if r.above {
		box.Right -= 6
		page.Shape(r.shade(shades-1), noPen, orb.Ring{{outer.Right, middle}, {box.Right, box.Top}, {box.Right - 1, middle}, {box.Right, box.Bottom}})
	}
	for step := range shades { // each step runs under the next, so that no seam shows
		part := box
		part.Left += box.Width() * float64(step) / shades
		page.Rect(r.shade(step), noPen, part)
	}
	label := labelRow(page, outer, box.Bottom+8)
	for _, t := range r.ticks(box.Width(), func(label string) float64 { return smallText.Width(label) + 9 }) {
		x := box.Left + box.Width()*r.share(t.value)
		page.Line(axisPen, orb.Point{x, box.Bottom}, orb.Point{x, box.Bottom + 2.5})
		label(x, t.label)
	}
	return box.Bottom + 13
}

// colouring gives each value of a column its colour, and explains them.
type colouring struct {
	colours []color.NRGBA
	legend  legend
}

var noValueKey = key{"no data", noValue, swatch}

func (s settings) colouring(column datasets.Column) (colouring, error) {
	if column.Classes != nil {
		return s.classColouring(column)
	}
	r, err := s.newRamp(column.Values, 0.02)
	if err != nil {
		return colouring{}, err
	}
	c := colouring{make([]color.NRGBA, len(column.Values)), legend{heading: s.colourLabel, ramp: r}}
	for i, v := range column.Values {
		c.colours[i] = r.colour(v)
	}
	if known := sorted(column.Values); len(known) == 0 {
		c.legend.ramp = nil
	} else if only := known[0]; only == known[len(known)-1] && s.colourRange == nil {
		c.legend.ramp, c.legend.keys = nil, []key{{valueText(column, only), r.colour(only), swatch}}
	}
	return c, nil
}

// classColouring gives the rarest classes one colour between them when there are too many to tell apart.
func (s settings) classColouring(column datasets.Column) (colouring, error) {
	sizes, order := make([]int, len(column.Classes)), lists.Indices(len(column.Classes))
	for _, v := range column.Values {
		if !finite(v) {
			continue
		}
		if v < 0 || v >= float64(len(sizes)) || v != math.Trunc(v) {
			return colouring{}, fmt.Errorf("column %q holds %g, which is not the position of one of its %d classes", column.Name, v, len(sizes))
		}
		sizes[int(v)]++
	}
	named := len(order)
	if named > len(classColours) {
		named = len(classColours) - 1
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	}
	c := colouring{make([]color.NRGBA, len(column.Values)), legend{heading: s.colourLabel}}
	ofClass := make([]color.NRGBA, len(order))
	for rank, class := range order {
		ofClass[class] = classColours[min(rank, named, len(classColours)-1)]
		if rank < named {
			c.legend.keys = append(c.legend.keys, key{column.Classes[class], ofClass[class], swatch})
		}
	}
	if named < len(order) {
		c.legend.keys = append(c.legend.keys, key{count(len(order)-named, "other"), classColours[named], swatch})
	}
	for i, v := range column.Values {
		if c.colours[i] = noValue; finite(v) {
			c.colours[i] = ofClass[int(v)]
		}
	}
	return c, nil
}

// explained adds the key for missing values when one of the given colours needs it.
func (l legend) explained(colours []color.NRGBA) legend {
	if slices.Contains(colours, noValue) {
		l.keys = append(slices.Clone(l.keys), noValueKey)
	}
	return l
}
