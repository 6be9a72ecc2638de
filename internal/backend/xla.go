//go:build cgo

package backend

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/go-xla/compute/xla"
	"github.com/gomlx/go-xla/pjrt"
)

const xlaLinked = true

// cpuFlags suit long runs of small steps.
var cpuFlags = []string{
	// Waking another thread costs more than it saves, and summing a short row as a tree takes an extra pass.
	// The last pass would remove barriers before they can stop a fusion.
	"--xla_disable_hlo_passes=cpu-parallel-task-assigner,tree_reduction_rewriter,cse_barrier_expander",
	"--xla_cpu_enable_concurrency_optimized_scheduler=false",
	"--xla_cpu_prefer_vector_width=512",
	// The older emitters compile sooner, and vectorise a concatenation.
	"--xla_backend_extra_options=xla_cpu_disable_new_fusion_emitters=1",
}

func openXLA(name string) (compute.Backend, error) {
	plugin := findPlugin(name)
	if plugin == "" {
		return nil, errors.New("its PJRT plugin is not installed; `cityvec doctor` gives the command")
	}
	if name == XLACPU && (pjrt.IsCUDAName(plugin) || pjrt.IsROCMName(plugin)) {
		// go-xla tells a plugin's kind from its whole path, and this one has "cuda" or "amd" in it.
		dir, err := os.MkdirTemp("", "cityvec-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)
		link := filepath.Join(dir, "cpu.so")
		if err := os.Symlink(plugin, link); err != nil {
			return nil, err
		}
		plugin = link
	}
	if name == XLACPU {
		setDefault("XLA_FLAGS", strings.Join(cpuFlags, " "))
	} else {
		// Every cell compiles anew, and autotuning would add tens of seconds to each.
		setDefault("XLA_FLAGS", "--xla_gpu_enable_triton_gemm=false --xla_gpu_autotune_level=0")
		setDefault("GOPJRT_CUDA_CHECKS", "0") // the checks expect go-xla's own layout, not a wheel's
	}
	return xla.New(plugin)
}

func setDefault(variable, value string) {
	if _, set := os.LookupEnv(variable); !set {
		_ = os.Setenv(variable, value) // fails only for a malformed name
	}
}
