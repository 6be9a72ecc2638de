package kernel

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/store"
)

var jupyterPackages = []string{"jupyterlab>=4.2,<5", "nbconvert>=7.16,<8"}

// Python returns the interpreter that Jupyter is installed for.
func Python() string { return filepath.Join(store.Venv(), "bin", "python") }

func setUpPython(ctx context.Context, jupyter bool) error {
	if jupyter {
		if _, err := os.Stat(Python()); err != nil { // such as after an upgrade of the system's Python
			_ = os.RemoveAll(store.Venv())
		}
		step := "installing " + strings.Join(jupyterPackages, " and ")
		if err := once(ctx, filepath.Join(store.Venv(), "jupyter.ready"), step, func() error {
			return pipInstall(ctx, jupyterPackages...)
		}); err != nil {
			return err
		}
	}
	// The plugin is optional and not made for every platform, so it is tried only once.
	return once(ctx, filepath.Join(store.Venv(), "xla.tried"), "installing "+backend.CPUWheel, func() error {
		if pipInstall(ctx, "--only-binary=:all:", "--no-deps", backend.CPUWheel) != nil && ctx.Err() == nil {
			note(ctx, "XLA's CPU plugin is not to be had here, so all runs on the Go backend; `cityvec doctor` says more")
			return os.MkdirAll(store.Venv(), 0o755)
		}
		return ctx.Err()
	})
}

func pipInstall(ctx context.Context, args ...string) error {
	if _, err := os.Stat(filepath.Join(store.Venv(), "bin", "pip")); err != nil {
		if _, err := output(ctx, command(ctx, nil, "python3", "-m", "venv", store.Venv())); err != nil {
			return err
		}
	}
	pip := []string{"-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"}
	_, err := output(ctx, command(ctx, nil, Python(), append(pip, args...)...))
	return err
}
