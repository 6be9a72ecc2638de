package backend

import (
	"os"
	"path/filepath"

	"github.com/cityvec/cityvec/internal/store"
)

// pluginFiles are where each plugin's Python wheel puts it, under site-packages.
var pluginFiles = map[string]string{
	XLACPU: "xla_plugins/xla_cpu_pjrt/xla_cpu_pjrt.so",
	CUDA:   "jax_plugins/xla_cuda*/xla_cuda_plugin.so",
}

// findPlugin returns the path of a PJRT plugin in a known Python environment, or "".
func findPlugin(name string) string {
	program, _ := os.Executable()
	environments := []string{
		os.Getenv("CITYVEC_VENV"),
		filepath.Join(filepath.Dir(program), "..", ".tools", "venv"), // bin/cityvec in a checkout
		filepath.Join(store.Home(), "venv"),
		os.Getenv("VIRTUAL_ENV"),
		os.Getenv("CONDA_PREFIX"),
	}
	for _, environment := range environments {
		found, _ := filepath.Glob(filepath.Join(environment, "lib", "python*", "site-packages", pluginFiles[name]))
		if environment != "" && len(found) > 0 {
			return found[0]
		}
	}
	return ""
}

func hasGPU() bool {
	if visible, set := os.LookupEnv("CUDA_VISIBLE_DEVICES"); set && (visible == "" || visible == "-1") {
		return false
	}
	devices, _ := filepath.Glob("/dev/nvidia[0-9]*")
	return len(devices) > 0
}
