package backend

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/internal/store"
)

// Finding is one line of `cityvec doctor`.
type Finding struct {
	Topic, State string
	Advice       string // what would make it faster or mend it, if anything would
	Broken       bool   // training fails until the advice is followed
}

// Diagnose says which backends are chosen, whether they compute, and what would be faster.
func Diagnose() []Finding {
	return []Finding{diagnoseChoice(), diagnoseVectorCode(), diagnoseCPUPlugin(), diagnoseGPU()}
}

func diagnoseChoice() Finding {
	steps, products := Choose(Steps), Choose(Products)
	finding := Finding{Topic: "Backend", State: steps.Name}
	if steps.Name != products.Name {
		finding.State = fmt.Sprintf("%s for long runs of small steps, %s for the rest", steps.Name, products.Name)
	}
	if os.Getenv("CITYVEC_BACKEND") != "" {
		finding.State += ", as CITYVEC_BACKEND says"
	}
	for _, choice := range []Choice{steps, products} {
		if err := choice.try(); err != nil {
			finding.Advice, _, _ = strings.Cut(err.Error(), "\n")
			finding.Broken = true
		}
	}
	return finding
}

// try compiles and runs a small graph: a plugin can load, yet lack its compiler or its driver.
func (c Choice) try() (err error) {
	defer Recover(&err)
	b, err := c.Open()
	if err != nil {
		return err
	}
	squares := func(x *graph.Node) *graph.Node { return graph.ReduceAllSum(graph.MatMul(x, graph.Transpose(x, 0, 1))) }
	sum, err := graph.CallOnce(b, squares, [][]float32{{3, 4}})
	if err == nil && sum.Value() != float32(25) {
		return fmt.Errorf("the %s backend makes 3² + 4² come to %v", c.Name, sum.Value())
	}
	return err
}

func diagnoseVectorCode() Finding {
	if strings.Contains(runtime.Version(), "simd") {
		return Finding{Topic: "Vector code", State: "on"}
	}
	return Finding{Topic: "Vector code", State: "off, so the Go backend is several times slower", Advice: "build with `make build`, or with GOEXPERIMENT=simd"}
}

const withoutCgo = "install a C compiler, and build cityvec again with `make build`"

func diagnoseCPUPlugin() Finding {
	finding := Finding{Topic: "XLA on CPU", State: findPlugin(XLACPU)}
	switch {
	case !xlaLinked:
		finding.State, finding.Advice = "this program was built without cgo", withoutCgo
	case finding.State == "":
		finding.State, finding.Advice = "not installed; it speeds up M3G's paper recipe", pipCommand(CPUWheel)
	}
	return finding
}

func diagnoseGPU() Finding {
	finding := Finding{Topic: "GPU"}
	switch plugin := findPlugin(CUDA); {
	case !hasGPU():
		finding.State = "no NVIDIA GPU is visible"
	case !xlaLinked:
		finding.State, finding.Advice = "present but unused: this program was built without cgo", withoutCgo
	case plugin == "":
		finding.State, finding.Advice = "present but unused: no CUDA plugin is installed", pipCommand(cudaWheel())
	case Choice{Name: CUDA}.try() != nil:
		finding.State = "present but unusable with " + plugin
		finding.Advice = "if `nvidia-smi` works, " + pipCommand(cudaWheel())
	default:
		finding.State = "works, with " + plugin
	}
	return finding
}

// cudaWheel names the JAX extra that brings a CUDA plugin and all the NVIDIA libraries it loads.
func cudaWheel() string {
	const firstDriverForCUDA13 = 580
	version, _ := fs.ReadFile(machine, "proc/driver/nvidia/version")
	if found := regexp.MustCompile(`\s(\d{3})\.\d+`).FindSubmatch(version); found != nil {
		if driver, _ := strconv.Atoi(string(found[1])); driver < firstDriverForCUDA13 {
			return "jax[cuda12]"
		}
	}
	return "jax[cuda13]"
}

func pipCommand(wheel string) string {
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	python := filepath.Join(store.Venv(), "bin", "python")
	command := quote(python) + " -m pip install --upgrade " + quote(wheel)
	if _, err := os.Stat(python); err != nil {
		command = "python3 -m venv " + quote(store.Venv()) + " && " + command
	}
	return "run: " + command
}
