package plotting

import (
	"math"
	"slices"
)

// axis maps numbers, or the positions of names, to shares of a length.
type axis struct {
	label      string
	low, high  float64
	log, whole bool
	names      []string // one at each of 0, 1, 2, ...
}

type tick struct {
	value float64
	label string
}

// spanning returns an axis that holds the values, with a little room at both ends.
func spanning(label string, log bool, values ...[]float64) axis {
	a := axis{label: label, log: log, whole: true, low: math.Inf(1), high: math.Inf(-1)}
	for _, list := range values {
		for _, v := range list {
			if a.holds(v) {
				a.low, a.high, a.whole = min(a.low, v), max(a.high, v), a.whole && v == math.Trunc(v)
			}
		}
	}
	if a.low > a.high {
		a.low, a.high = 1, 1
	}
	return a.widened(0.04)
}

func naming(names []string) axis {
	return axis{names: names, low: -0.5, high: float64(len(names)) - 0.5}
}

// downwards puts the first name at the top.
func (a axis) downwards() axis {
	a.low, a.high = a.high, a.low
	return a
}

// fromZero makes bars stand on the edge of the frame.
func (a axis) fromZero(values []float64) axis {
	if !a.log && !slices.ContainsFunc(values, func(v float64) bool { return v < 0 }) {
		a.low = 0
	}
	return a
}

func (a axis) widened(share float64) axis {
	size := max(math.Abs(a.low), math.Abs(a.high))
	flat := a.high-a.low <= 1e-12*size || size < tiniest
	switch {
	case flat && a.log:
		a.low, a.high = a.low/2, a.high*2
	case flat && a.whole && size < 1e9:
		a.low, a.high = a.low-1, a.high+1
	case flat:
		a.low, a.high = a.low-size/10-1e-12, a.high+size/10+1e-12
	default:
		a.low, a.high = a.value(-share), a.value(1+share)
	}
	return a
}

// Between these sizes, an axis's squares and ratios neither overflow nor vanish, even when it is widened.
const tiniest, hugest = 1e-100, 1e100

// holds reports whether a value has a place on the axis.
func (a axis) holds(v float64) bool { return math.Abs(v) < hugest && (!a.log || v > tiniest) }

// within returns the place on the axis that is nearest to a value.
func (a axis) within(v float64) float64 { return min(max(v, min(a.low, a.high)), max(a.low, a.high)) }

func (a axis) share(v float64) float64 {
	if a.log {
		return math.Log(v/a.low) / math.Log(a.high/a.low)
	}
	return (v - a.low) / (a.high - a.low)
}

func (a axis) value(share float64) float64 {
	if a.log {
		return a.low * math.Pow(a.high/a.low, share)
	}
	return a.low + share*(a.high-a.low)
}

// ticks returns as many round values as have room along a length, given the room that a label needs.
func (a axis) ticks(length float64, room func(label string) float64) []tick {
	for most := 8; ; most-- {
		ticks := a.roundValues(most)
		crowded := false
		for i := 1; i < len(ticks); i++ {
			gap := length * math.Abs(a.share(ticks[i].value)-a.share(ticks[i-1].value))
			crowded = crowded || gap < (room(ticks[i].label)+room(ticks[i-1].label))/2
		}
		if !crowded {
			return ticks
		}
		if most == 1 {
			return ticks[:1]
		}
	}
}

func (a axis) roundValues(most int) []tick {
	if a.log && a.high/a.low >= 8 {
		return a.powers(most)
	}
	step := roundStep((a.high - a.low) / float64(most))
	if a.whole {
		step = max(step, 1)
	}
	var ticks []tick
	first := math.Ceil(a.low/step - 1e-9)
	for i := range most + 1 {
		if v := (first + float64(i)) * step; v <= a.high+step*1e-9 {
			ticks = append(ticks, tick{v, tickLabel(v, step)})
		}
	}
	return ticks
}

func (a axis) powers(most int) []tick {
	decades := math.Log10(a.high / a.low)
	multiples := []float64{1}
	if 3*decades <= float64(most) {
		multiples = []float64{1, 2, 5}
	} else if 2*decades <= float64(most) {
		multiples = []float64{1, 3}
	}
	var ticks []tick
	for exponent := math.Floor(math.Log10(a.low)); exponent <= math.Log10(a.high)+1e-9; exponent += math.Ceil(decades / float64(most)) {
		for _, multiple := range multiples {
			if v := multiple * math.Pow(10, exponent); v >= a.low*(1-1e-9) && v <= a.high*(1+1e-9) {
				ticks = append(ticks, tick{v, tickLabel(v, v)})
			}
		}
	}
	return ticks
}

func tickLabel(v, step float64) string {
	power := func(x float64) int { return int(math.Floor(math.Log10(math.Abs(x)) + 1e-9)) }
	switch {
	case v == 0:
		return "0"
	case math.Abs(v) >= 1e12 || power(step) < -6:
		return scientific(v, max(0, power(v)-power(step)))
	case step >= 1e6:
		return decimal(v/1e6, 0) + "M"
	case step >= 1e4:
		return decimal(v/1e3, 0) + "k"
	}
	return decimal(v, max(0, -power(step)))
}
