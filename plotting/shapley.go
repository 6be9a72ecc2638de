package plotting

import (
	"fmt"
	"math"
	"slices"

	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
)

func attributed(a *eval.Attribution, options []Option) (settings, []eval.Contributions, error) {
	if a == nil || len(a.IDs) == 0 {
		return settings{}, nil, errNoResult("Shapley values", "eval.Shapley")
	}
	picked, err := pick(a.Targets, func(c eval.Contributions) string { return c.Name }, settings{}.with(options).only, "target")
	return from(a.Origin, lists.Map(picked, func(c eval.Contributions) eval.Target { return c.Target })...), picked, err
}

// Shapley draws two panels for each target, or for those named by [Only]: a swarm with a point for
// each unit and block, and bars of each block's mean magnitude.
func Shapley(attribution *eval.Attribution, options ...Option) (*Figure, error) {
	s, targets, err := attributed(attribution, options)
	if err != nil {
		return nil, err
	}
	s = s.headed("%s: what moves the predictions", attribution.City).with(options)
	s.notes = append(s.notes, "A point's colour is the percentile of the block's mean feature in that "+string(attribution.Level)+".")
	height := 36 + 30*float64(len(attribution.Blocks))
	var figures []*Figure
	for i, target := range targets {
		c := swarms(attribution, target)
		if i < len(targets)-1 {
			c.legend = legend{}
		}
		bars, err := settings{xLabel: "mean magnitude"}.bars(attribution.Blocks, []Series{{Values: target.MeanAbs}}, bySeries)
		if err != nil {
			return nil, err
		}
		bars.width, bars.height = 180, height
		figures = append(figures, &Figure{title: target.Name, width: 320, height: height, body: c.draw}, bars)
	}
	return s.grid(2, figures)
}

func swarms(a *eval.Attribution, target eval.Contributions) chart {
	percentiles := &ramp{axis: axis{low: 0, high: 100}, stops: viridis}
	c := chart{
		x: spanning("Shapley value", false, append(slices.Clone(target.Values), []float64{0})...), y: naming(a.Blocks).downwards(),
		legend: legend{heading: "feature percentile", ramp: percentiles},
	}
	rows := sample(len(a.IDs), 2000)
	c.marks = func(f frame) {
		f.Line(axisPen, f.at(0, f.y.low), f.at(0, f.y.high))
		for block := range a.Blocks {
			values, ascending := take(target.Values[block], rows, 0), sorted(a.Features[block])
			for k, offset := range swarm(lists.Map(values, f.x.share)) {
				rank, _ := slices.BinarySearch(ascending, a.Features[block][rows[k]])
				f.Disc(percentiles.colour(100*float64(rank)/float64(len(ascending))), noPen, f.at(values[k], float64(block)+offset), 1.3)
			}
		}
	}
	return c
}

// swarm spreads points that share a place along an axis to either side of it, by up to 0.4.
func swarm(shares []float64) []float64 {
	const bins = 110
	filled, offsets, deepest := map[int]int{}, make([]float64, len(shares)), 6.0
	for i, share := range shares {
		bin := int(share * bins)
		filled[bin]++
		offsets[i] = float64(filled[bin]/2) * float64(1-2*(filled[bin]%2))
		deepest = max(deepest, math.Abs(offsets[i]))
	}
	return lists.Map(offsets, func(offset float64) float64 { return 0.4 * offset / deepest })
}

func shapleyTable(a *eval.Attribution) (*Table, error) {
	s, targets, err := attributed(a, nil)
	if err != nil {
		return nil, err
	}
	t := Table{Corner: "target", Provenance: provenanceOf(a.Origin)}
	t.Columns = slices.Concat(a.Blocks, lists.Map(a.Blocks, func(block string) string { return "r, " + block }))
	for _, target := range targets {
		digits := digitsFor(target.MeanAbs...)
		t.Rows = append(t.Rows, Row{Label: target.Name, Cells: slices.Concat(
			lists.Map(target.MeanAbs, func(v float64) Cell { return Number(v, digits) }),
			lists.Map(target.Correlation, func(r float64) Cell { return Number(r, 2) }))})
	}
	s.notes = append(s.notes, fmt.Sprintf("Over %s. r correlates a block's Shapley values with its mean feature.", count(len(a.IDs), string(a.Level))))
	return s.headed("%s: mean magnitude of Shapley values", a.City).table(t), nil
}
