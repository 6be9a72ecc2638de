package eval_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
)

func TestMain(m *testing.M) { testkit.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func square(column, row, side int) orb.MultiPolygon {
	corner := orb.Point{10 + float64(column)/100, 45 + float64(row)/100}
	return orb.MultiPolygon{orb.Bound{Min: corner, Max: orb.Point{corner[0] + float64(side)/100, corner[1] + float64(side)/100}}.ToPolygon()}
}

// grid returns a synthetic city of side × side regions, in districts of 4 × 4, and six columns of
// noise as its vectors. The label "linear" follows the first two columns, "smooth" follows the map,
// and "both" is their sum.
func grid(side int, seed uint64) (*datasets.City, *embedding.Embedding) {
	random := rand.New(rand.NewPCG(seed, 1))
	city, x := &datasets.City{Name: "grid", Synthetic: true}, matrix.NewDense(side*side, 6)
	columns := []datasets.Column{{Name: "linear"}, {Name: "smooth"}, {Name: "both"}}
	for i := range side * side {
		east, north, id := i%side, i/side, fmt.Sprintf("r%05d", i)
		city.Regions, city.Targets.IDs = append(city.Regions, datasets.Area{ID: id, Shape: square(east, north, 1)}), append(city.Targets.IDs, id)
		if east%4 == 0 && north%4 == 0 {
			city.Districts = append(city.Districts, datasets.Area{ID: fmt.Sprintf("d%05d", i), Shape: square(east, north, 4)})
		}
		for j := range x.Cols {
			x.Row(i)[j] = float32(random.NormFloat64())
		}
		linear, smooth := float64(x.Row(i)[0]-x.Row(i)[1]/2), 2*math.Sin(float64(east)/1.5)*math.Cos(float64(north)/1.5)
		for c, value := range []float64{linear, smooth, linear + smooth} {
			columns[c].Values = append(columns[c].Values, value+0.3*random.NormFloat64())
		}
	}
	city.Targets.Columns = columns
	return city, must(embedding.New(datasets.Region, city.Targets.IDs, x))
}

// subset returns the vectors of the given rows.
func subset(vectors *embedding.Embedding, rows []int) *embedding.Embedding {
	part := &embedding.Embedding{Level: vectors.Level, Dense: vectors.Take(rows)}
	for _, row := range rows {
		part.IDs = append(part.IDs, vectors.IDs[row])
	}
	return part
}

func within(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if !(low <= got && got <= high) {
		t.Errorf("%s is %.4f, want %v to %v", what, got, low, high)
	}
}

func refused(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got the error %v, want one that says %q", err, cause)
	}
}
