package backend

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// pretend gives a test a machine with the given files, and an empty Python environment.
func pretend(t *testing.T, files fstest.MapFS) (venv string) {
	real := machine
	machine = files
	t.Cleanup(func() { machine = real })
	for _, name := range []string{"CITYVEC_BACKEND", "CITYVEC_VENV", "VIRTUAL_ENV", "CONDA_PREFIX"} {
		t.Setenv(name, "")
	}
	t.Setenv("CUDA_VISIBLE_DEVICES", "0")
	tools := filepath.Join(t.TempDir(), "tools [1]")
	t.Setenv("CITYVEC_TOOLS", tools)
	return filepath.Join(tools, "venv")
}

func withGPU(driver string) fstest.MapFS {
	return fstest.MapFS{
		"dev/nvidia0":                {},
		"proc/driver/nvidia/version": {Data: []byte("NVRM version: NVIDIA UNIX x86_64 Kernel Module  " + driver + "\nGCC version:  gcc version 12.2.0")},
	}
}

func TestWithoutPluginsTheGoBackendWorks(t *testing.T) {
	pretend(t, fstest.MapFS{})
	if got := diagnoseChoice(); got.State != Go || got.Broken {
		t.Errorf("got %+v", got)
	}
	if got := diagnoseCPUPlugin(); xlaLinked && !strings.Contains(got.Advice, "pip install --upgrade '"+CPUWheel) {
		t.Errorf("got %+v", got)
	}
}

func TestAnUnknownBackendIsBroken(t *testing.T) {
	pretend(t, fstest.MapFS{})
	t.Setenv("CITYVEC_BACKEND", "gpu")
	if got := diagnoseChoice(); !got.Broken || !strings.Contains(got.Advice, `CITYVEC_BACKEND is "gpu"`) {
		t.Errorf("got %+v", got)
	}
}

func TestAGPUWithoutAPluginGetsTheWheelForItsDriver(t *testing.T) {
	for driver, wheel := range map[string]string{"550.54.15": "'jax[cuda12]'", "580.65.06": "'jax[cuda13]'"} {
		pretend(t, withGPU(driver))
		got := diagnoseGPU()
		if !strings.Contains(got.State, "present but unused") || xlaLinked && !strings.HasSuffix(got.Advice, wheel) {
			t.Errorf("driver %s: got %+v", driver, got)
		}
		if choice := Choose(Steps); choice.GPU() || choice.Warning == "" {
			t.Errorf("got %+v", choice)
		}
	}
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	if warning := Choose(Steps).Warning; warning != "" {
		t.Errorf("a hidden GPU is reported: %s", warning)
	}
}

func TestAPluginThatDoesNotLoadIsReported(t *testing.T) {
	if !xlaLinked {
		t.Skip("built without cgo")
	}
	t.Setenv("XLA_FLAGS", "")
	dir := filepath.Join(pretend(t, withGPU("580.65.06")), "lib/python3.12/site-packages/jax_plugins/xla_cuda13")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "xla_cuda_plugin.so"), []byte("cut short"), 0o644); err != nil {
		t.Fatal(err)
	}
	if got := diagnoseGPU(); !strings.Contains(got.State, "present but unusable with "+dir) {
		t.Errorf("got %+v", got)
	}
	if got := diagnoseChoice(); !got.Broken || !strings.Contains(got.Advice, "CITYVEC_BACKEND=go") {
		t.Errorf("got %+v", got)
	}
}
