package plotting

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/m3g"
	"github.com/cityvec/cityvec/matrix"
)

func TestTickLabelsStateTheirValues(t *testing.T) {
	plain := strings.NewReplacer(",", "", "−", "-", "k", "e3", "M", "e6")
	testkit.Property(t, func(t *rapid.T) {
		unit := math.Pow(10, float64(rapid.IntRange(-14, 18).Draw(t, "power")))
		low := unit * float64(rapid.IntRange(-3000, 3000).Draw(t, "low"))
		a := spanning("", rapid.Bool().Draw(t, "log"), []float64{low, low + unit*float64(rapid.IntRange(0, 5000).Draw(t, "span"))})
		ticks := a.ticks(400, smallText.Width)
		if len(ticks) < 2 {
			t.Fatalf("%+v has ticks %v", a, ticks)
		}
		for _, tick := range ticks {
			read, err := strconv.ParseFloat(plain.Replace(tick.label), 64)
			if share := a.share(tick.value); err != nil || math.Abs(a.share(read)-share) > 1e-4 || share < -1e-6 || share > 1+1e-6 {
				t.Fatalf("%+v has the tick %+v", a, tick)
			}
		}
	})
}

func TestAnyNumbersAndNamesGiveALegibleChartOrAnError(t *testing.T) {
	number := rapid.OneOf(rapid.Float64Range(-5, 5), rapid.Float64(), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1)}))
	name := rapid.StringOfN(rapid.RuneFrom([]rune("Wil <&é\n")), 0, 70, -1)
	testkit.Property(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 30).Draw(t, "n")
		x, y := rapid.SliceOfN(number, n, n).Draw(t, "x"), rapid.SliceOfN(number, n, n).Draw(t, "y")
		names := rapid.SliceOfN(name, n, n).Draw(t, "names")
		series := []Series{{Name: name.Draw(t, "series"), Values: x}, {Name: "y", Values: y, Spread: x}}
		options := []Option{Title(name.Draw(t, "title")), Axes(name.Draw(t, "x label"), name.Draw(t, "y label")), Trend()}
		if rapid.Bool().Draw(t, "log") {
			options = append(options, LogX(), LogY(), LogColours())
		}
		if rapid.Bool().Draw(t, "narrow") {
			options = append(options, Size(200, 150))
		}
		for kind, draw := range charts(x, y, names, series, options) {
			if f, err := draw(); err == nil {
				checkLayout(t, kind, f)
				checkMarks(t, kind, f)
			}
		}
	})
}

func charts(x, y []float64, names []string, series []Series, options []Option) map[string]func() (*Figure, error) {
	return map[string]func() (*Figure, error){
		"scatter": func() (*Figure, error) {
			return Scatter(x, y, append(options, ColourBy(datasets.Column{Values: x}))...)
		},
		"lines":     func() (*Figure, error) { return Lines(x, series, options...) },
		"bars":      func() (*Figure, error) { return Bars(names, series, options...) },
		"histogram": func() (*Figure, error) { return Histogram(x, options...) },
		"heatmap":   func() (*Figure, error) { return Heatmap([][]float64{x, y}, nil, names, options...) },
	}
}

func checkMarks(t reporter, kind string, f *Figure) {
	if svg := string(must(f.page().SVG())); strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") || strings.Contains(svg, "e+") {
		t.Errorf("the %s has a mark far off the page", kind)
	}
}

func TestHistogramBinsHoldEveryValue(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		values := sorted(rapid.SliceOfN(rapid.Float64Range(0.001, 1e6), 1, 200).Draw(t, "values"))
		edges := binEdges(values, rapid.Bool().Draw(t, "log"))
		if !slices.IsSorted(edges) || len(edges) > 54 || edges[0] > values[0]*(1+1e-9) || edges[len(edges)-1] < values[len(values)-1]*(1-1e-9) {
			t.Fatalf("the edges are %v", edges)
		}
	})
}

func TestBarsAreAsLongAsTheirValues(t *testing.T) {
	picture := mapPixels(must(Bars([]string{"a"}, []Series{{Values: []float64{3}}, {Values: []float64{-1}}})))
	three, _ := patch(picture, classColour(0))
	minusOne, _ := patch(picture, classColour(1))
	if ratio := float64(three.Dx()) / float64(minusOne.Dx()); math.Abs(ratio-3) > 0.06 || minusOne.Max.X > three.Min.X {
		t.Errorf("3 is drawn at %v and −1 at %v", three, minusOne)
	}
}

func TestPairsSumTripsBothWays(t *testing.T) {
	flows := datasets.NewLinks(datasets.Link{From: "a", To: "b", Weight: 2}, datasets.Link{From: "b", To: "a", Weight: 5},
		datasets.Link{From: "c", To: "a", Weight: 1}, datasets.Link{From: "c", To: "c", Weight: 9})
	if got := linkedPairs(flows, []int{2, 1, 0}); !slices.Equal(got, []pair{{2, 1, 7}, {2, 0, 1}}) {
		t.Errorf("the pairs are %v", got)
	}
}

func TestStrongestEdgesBreakTiesByDistance(t *testing.T) {
	layer := graphLayer{edges: matrix.Sparse{Rows: 2, Cols: 5, Starts: []int{0, 4, 4}, Columns: []int32{1, 2, 3, 4}, Values: []float32{2, 1, 2, 9}}}
	centres := []orb.Point{{0, 0}, {3, 0}, {1, 0}, {2, 0}, {4, 0}}
	if got := layer.strongest(0, 2, centres); !slices.Equal(got, []int{4, 3}) || len(layer.strongest(1, 2, centres)) > 0 {
		t.Errorf("the strongest edges go to %v", got)
	}
}

func TestBadInputGetsAnErrorThatNamesTheCause(t *testing.T) {
	r, squares := demo(), threeSquares()
	twins := threeSquares()
	twins.Districts = twins.Regions
	broken := threeSquares()
	broken.Photos = []datasets.Photo{{Region: "west", Image: []byte("not a photo")}}
	lost := threeSquares()
	lost.Regions[1].Shape[0][0][1][0] = math.NaN()
	one := map[string]float64{"west": 1}
	failure := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"there is no city":           failure(Map(nil, "y")),
		`no target "z": choose from`: failure(Map(squares, "z")),
		"cannot map a int":           failure(Map(squares, 3)),
		"none of the ids":            failure(Map(squares, r.vectors)),
		"both regions and districts": failure(Map(twins, one)),
		"no polygons":                failure(Map(&datasets.City{Regions: []datasets.Area{{ID: "west"}}}, one)),
		"has two rows":               failure(Map(squares, datasets.Table{IDs: []string{"a", "a"}, Columns: []datasets.Column{{Values: []float64{1, 2}}}})),
		"1 value for 2 ids":          failure(Map(squares, datasets.Table{IDs: []string{"a", "b"}, Columns: []datasets.Column{{Values: []float64{1}}}})),
		"one of its 1 classes":       failure(Map(squares, datasets.Table{IDs: []string{"west"}, Columns: []datasets.Column{{Values: []float64{4}, Classes: []string{"a"}}}})),
		`"middle" has a vertex`:      failure(Map(lost, "y")),
		"it must rise":               failure(Map(squares, "y", ColourRange(2, 1))),
		"each side must be":          failure(Map(squares, "y", Size(6, 4))),
		"there are no vectors":       failure(View((*embedding.Embedding)(nil))),
		"there are no scores":        failure(View((*eval.Scores)(nil))),
		"there are no clusters":      failure(Map(squares, (*eval.Clusters)(nil))),
		"there are no multigraphs":   failure(View((*m3g.Multigraph)(nil))),
		"hold NaN":                   failure(Cosines(matrix.Dense{Rows: 1, Cols: 1, Values: []float32{float32(math.NaN())}}, datasets.Column{Values: []float64{1}})),
		`no protocol "paper"`:        failure(ScoreTable(r.scores, Under(eval.Paper))),
		"measure gains":              failure(ScoreBars(r.scores, Gains())),
		"has no mean":                failure(ScoreBars(r.scores, Metrics(eval.MAE), MeanOnly())),
		`no region "x"`:              failure(Multigraph(r.city, r.graph, Around("x"))),
		`no circle "x"`:              failure(Circles(r.city, []string{r.city.Residences[0].ID, "x"})),
		"cannot draw a photo":        failure(PhotoStrip(broken, []string{"west"})),
		"no loss to draw":            failure(Loss(nil)),
		"but y has 0":                failure(Scatter([]float64{1}, nil)),
		"the figure is empty":        failure(Beside(nil, nil)),
		"end the name with .pdf or":  must(Map(squares, "y")).Save(filepath.Join(t.TempDir(), "map.jpg")),
		"need a source":              failure(Published("", "a|b\nc|1")),
		`row "c" has 3 cells`:        failure(Published("x", "a|b\nc|1|2")),
		"shares no heading":          failure(Stack(must(ScoreTable(r.scores)), must(Published("x", "a|b\nc|1")))),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestScoreBarsNameControlsOnlyWhenDrawn(t *testing.T) {
	row := eval.Row{Name: "mine", Targets: []eval.Score{{eval.R2: {Value: 0.5}}}}
	scores := &eval.Scores{Targets: []eval.Target{{Name: "income"}}, Sheets: []eval.Sheet{{Protocol: eval.Ridge, Rows: []eval.Row{row}}}}
	if text := must(ScoreBars(scores)).String(); strings.Contains(text, "controls") {
		t.Error(text)
	}
}

func TestHugeAndTinyNumbersStayOnThePage(t *testing.T) {
	for _, values := range [][]float64{{9e-144, 1, 8e146}, {2e-100, 1, 9.9e99}, {0, 5e-324, 1e-320}, {-9.9e99, 0, 9.9e99}} {
		series := []Series{{Values: values, Spread: []float64{1e300, 1e300, 0}}}
		for _, options := range [][]Option{nil, {LogX(), LogY()}} {
			for kind, draw := range charts(values, values, []string{"a", "b", "c"}, series, options) {
				if f, err := draw(); err == nil {
					checkLayout(t, kind, f)
					checkMarks(t, kind, f)
				} else if options == nil {
					t.Errorf("%s of %v: %v", kind, values, err)
				}
			}
		}
	}
}
