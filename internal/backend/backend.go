// Package backend picks where GoMLX graphs run: XLA on CUDA when there is a GPU, else the CPU
// backend that is faster for the work at hand. CITYVEC_BACKEND overrides the choice.
package backend

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	_ "github.com/gomlx/compute/gobackend" // registers "go"

	"github.com/cityvec/cityvec/progress"
)

// The backends, as CITYVEC_BACKEND and provenance name them.
const (
	Go     = "go"
	XLACPU = "xla-cpu"
	CUDA   = "xla-cuda"
)

// Work is the kind of computation that a backend is chosen for.
type Work int

const (
	// Products is work that is short, or mostly matrix products. The Go backend compiles at once.
	Products Work = iota
	// Steps is a long run of small element-wise steps, which XLA fuses.
	Steps
)

// Choice is a backend that need not have been started: its name is enough to find a stored run.
type Choice struct {
	Name    string
	Warning string // why a GPU that is present goes unused
}

// Choose returns the fastest installed backend for the work.
func Choose(work Work) Choice {
	if name := os.Getenv("CITYVEC_BACKEND"); name != "" {
		return Choice{Name: name}
	}
	choice := Choice{Name: Go}
	if work == Steps && xlaLinked && findPlugin(XLACPU) != "" {
		choice.Name = XLACPU
	}
	switch {
	case !hasGPU():
	case xlaLinked && findPlugin(CUDA) != "":
		choice.Name = CUDA
	default:
		choice.Warning = "this machine has an NVIDIA GPU that cityvec cannot use yet; `cityvec doctor` says what is missing"
	}
	return choice
}

// GPU reports whether the backend runs on a GPU.
func (c Choice) GPU() bool { return c.Name == CUDA }

var (
	opening  sync.Mutex
	opened   = map[string]compute.Backend{}
	warnOnce sync.Once
)

// Start is Open, after telling the user of a GPU that goes unused.
func (c Choice) Start(ctx context.Context) (compute.Backend, error) {
	if c.Warning != "" {
		warnOnce.Do(func() { progress.Report(ctx, progress.Event{Note: c.Warning}) })
	}
	return c.Open()
}

// Open returns the backend, which is started once and shared by the whole process.
func (c Choice) Open() (compute.Backend, error) {
	opening.Lock()
	defer opening.Unlock()
	if b, found := opened[c.Name]; found {
		return b, nil
	}
	var b compute.Backend
	var err error
	switch c.Name {
	case Go:
		// Each operation uses all cores already, and running several at once only crowds the cache.
		b, err = compute.NewWithConfig("go:ops_sequential,creation_order")
	case XLACPU, CUDA:
		b, err = openXLA(c.Name)
	default:
		return nil, fmt.Errorf("CITYVEC_BACKEND is %q; use %s, %s or %s", c.Name, Go, XLACPU, CUDA)
	}
	if err != nil {
		return nil, fmt.Errorf("the %s backend does not start (CITYVEC_BACKEND=go runs without it): %w", c.Name, err)
	}
	opened[c.Name] = b
	return b, nil
}

// NameOf returns the name under which a backend was opened.
func NameOf(b compute.Backend) string {
	opening.Lock()
	defer opening.Unlock()
	for name, other := range opened {
		if other == b {
			return name
		}
	}
	return ""
}

// Recover, when deferred, turns the panics by which GoMLX reports mistakes into a one-line error.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		message, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
		*err = fmt.Errorf("computation failed: %s", message)
	}
}
