package plotting

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"gonum.org/v1/gonum/floats"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/paint"
)

// Triplet draws three points in a plane and the triplet loss on them. The loss is zero once the
// negative lies outside the dashed circle; until then, arrows show which way training moves each point.
func Triplet(anchor, positive, negative [2]float64, margin float64, options ...Option) (*Figure, error) {
	if !(axis{}).holds(floats.Sum(lists.Map(slices.Concat(anchor[:], positive[:], negative[:]), math.Abs))+margin) || margin < 0 {
		return nil, errors.New("a triplet needs finite points and a margin of 0 or more")
	}
	near, towardsPositive := heading(anchor, positive)
	far, towardsNegative := heading(anchor, negative)
	loss := max(0, margin+near-far)
	s := settings{title: fmt.Sprintf("loss = max(0, %s + %s − %s) = %s", Number(margin, 2), Number(near, 2), Number(far, 2), Number(loss, 2))}.with(options)
	reach := 1.12 * max(near+margin, far)
	c := chart{
		x: spanning(s.xLabel, false, []float64{anchor[0] - reach, anchor[0] + reach}),
		y: spanning(s.yLabel, false, []float64{anchor[1] - reach, anchor[1] + reach}), square: true,
		legend: legend{keys: []key{{"anchor", ink, dot}, {"positive", blue, dot}, {"negative", vermilion, dot}, {"margin", muted, dashes}}},
	}
	c.marks = func(f frame) {
		centre, unit := f.at(anchor[0], anchor[1]), f.box.Width()/(f.x.high-f.x.low)
		f.Disc(translucent(orange, 0.13), guidePen, centre, (near+margin)*unit)
		f.Disc(mix(blue, white, 0.9), paint.Pen{Colour: mix(blue, white, 0.5), Width: 0.6}, centre, near*unit)
		moves := [][2]float64{
			{towardsPositive[0] - towardsNegative[0], towardsPositive[1] - towardsNegative[1]},
			{-towardsPositive[0], -towardsPositive[1]}, towardsNegative,
		}
		f.Line(axisPen, f.at(positive[0], positive[1]), centre, f.at(negative[0], negative[1]))
		for i, point := range [][2]float64{anchor, positive, negative} {
			at, colour := f.at(point[0], point[1]), c.legend.keys[i].colour
			if loss > 0 && math.Hypot(moves[i][0], moves[i][1]) > 0.4 {
				f.Arrow(paint.Pen{Colour: colour, Width: 1.3}, at, orb.Point{at[0] + 16*moves[i][0], at[1] - 16*moves[i][1]})
			}
			f.Disc(colour, haloPen, at, 4)
		}
	}
	return s.figure(250, 225, c.draw)
}

// heading returns the distance from one point to another, and the unit vector that points there.
func heading(from, to [2]float64) (distance float64, direction [2]float64) {
	x, y := to[0]-from[0], to[1]-from[1]
	if distance = math.Hypot(x, y); distance > 0 {
		direction = [2]float64{x / distance, y / distance}
	}
	return distance, direction
}
