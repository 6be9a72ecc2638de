package backend

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cityvec/cityvec/internal/store"
)

// CPUWheel is the Python package in which OpenXLA publishes its CPU plugin.
const CPUWheel = "xla-cpu-pjrt==0.0.1"

// pluginFiles are where each plugin's Python wheel puts it, under site-packages.
var pluginFiles = map[string]string{
	XLACPU: "xla_plugins/xla_cpu_pjrt/xla_cpu_pjrt.so",
	CUDA:   "jax_plugins/xla_cuda*/xla_cuda_plugin.so",
}

// findPlugin returns the path of a PJRT plugin in a known Python environment, or "".
func findPlugin(name string) string {
	for _, environment := range []string{os.Getenv("CITYVEC_VENV"), store.Venv(), os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")} {
		if environment == "" {
			continue
		}
		// Only the pattern is a pattern: the folder's name may hold brackets.
		if found, _ := fs.Glob(os.DirFS(environment), "lib/python*/site-packages/"+pluginFiles[name]); len(found) > 0 {
			path, _ := filepath.Abs(filepath.Join(environment, found[0])) // go-xla takes any other for a name
			return path
		}
	}
	return ""
}

// machine is the root of the file system, which tests replace.
var machine = os.DirFS("/")

func hasGPU() bool {
	if visible, set := os.LookupEnv("CUDA_VISIBLE_DEVICES"); set && (visible == "" || visible == "-1") {
		return false
	}
	devices, _ := fs.Glob(machine, "dev/nvidia[0-9]*")
	underWindows, _ := fs.Glob(machine, "usr/lib/wsl/lib/libcuda.so*")
	return len(devices)+len(underWindows) > 0
}
