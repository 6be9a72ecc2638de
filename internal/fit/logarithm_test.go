package fit_test

import (
	"math"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/testkit"
)

func TestLogarithmIsCloseAtEveryDistanceOnEarth(t *testing.T) {
	var values []float32
	for x := float32(1); x < 20_000; x *= 1.003 {
		values = append(values, x)
	}
	testkit.EachBackend(t, func(t *testing.T, b compute.Backend) {
		for i, got := range fit.Dense(graph.MustExecOnce(b, fit.Logarithm, values)).Values {
			if want := math.Log(float64(values[i])); !(math.Abs(float64(got)-want) < 4e-6) {
				t.Fatalf("ln %v is %v, want %v", values[i], got, want)
			}
		}
	})
}
