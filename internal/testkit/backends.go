package testkit

import (
	"testing"

	"github.com/gomlx/compute"

	"github.com/cityvec/cityvec/internal/backend"
)

// EachBackend runs check as a subtest on the Go backend and on XLA's CPU plugin. Inside it, the
// library's own calls use that backend too.
func EachBackend(t *testing.T, check func(t *testing.T, b compute.Backend)) {
	for _, name := range []string{backend.Go, backend.XLACPU} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("CITYVEC_BACKEND", name)
			b, err := backend.Choose(backend.Products).Open()
			if err != nil {
				Unavailable(t, err.Error())
			}
			check(t, b)
		})
	}
}
