package kernel

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

// jupyterEnv returns the settings under which our own Jupyter finds this kernel before any other.
func (k *Kernel) jupyterEnv(use string) ([]string, error) {
	dirs := append([]string{libraryPath(use)}, filepath.SplitList(os.Getenv("JUPYTER_PATH"))...)
	return []string{"JUPYTER_PATH=" + strings.Join(dirs, string(os.PathListSeparator))}, k.writeSpec(dirs[0])
}

// Lab replaces this process with JupyterLab, which listens on loopback and asks for a token.
func (k *Kernel) Lab(ctx context.Context, args []string) error {
	env, err := k.jupyterEnv("lab")
	if err != nil {
		return err
	}
	lab := command(ctx, env, Python(), "-m", "jupyterlab", "--ServerApp.ip=127.0.0.1",
		"--MappingKernelManager.default_kernel_name="+Name, "--LabApp.extension_manager=readonly",
		"--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
	if os.Geteuid() == 0 { // as in a container
		lab.Args = append(lab.Args, "--allow-root")
	}
	return syscall.Exec(lab.Path, append(lab.Args, args...), lab.Environ())
}

//go:embed execute.py
var executeScript string

// Job is a notebook to run without a browser.
type Job struct {
	Notebook string
	Page     string    // the HTML file to write
	InPlace  bool      // also keep the outputs in the notebook
	Quick    bool      // at the reduced sizes of nb.Sized
	Log      io.Writer // receives a line for each cell
}

// Check finds the mistakes that need not wait for the set-up and the run.
func (job Job) Check() error {
	content, err := os.ReadFile(job.Notebook)
	if err != nil {
		return err
	}
	var notebook struct{ Cells []struct{} }
	if json.Unmarshal(content, &notebook) != nil || notebook.Cells == nil {
		return fmt.Errorf("%s is not a Jupyter notebook", job.Notebook)
	}
	if filepath.Ext(job.Page) != ".html" || job.Page == job.Notebook {
		return fmt.Errorf("the page is HTML, so it cannot be written to %s; name a file that ends in .html", job.Page)
	}
	return nil
}

// Run executes a notebook in its own folder. If a cell fails, nothing is written.
func (k *Kernel) Run(ctx context.Context, job Job) error {
	env, err := k.jupyterEnv("run")
	if err != nil {
		return err
	}
	if job.Quick {
		env = append(env, "CITYVEC_QUICK=1")
	}
	// Cells run in the notebook's folder, but these were meant from ours.
	for _, name := range []string{"CITYVEC_HOME", "CITYVEC_MIRROR", "CITYVEC_VENV"} {
		if absolute, err := filepath.Abs(os.Getenv(name)); err == nil && os.Getenv(name) != "" {
			env = append(env, name+"="+absolute)
		}
	}
	if err := os.MkdirAll(filepath.Dir(job.Page), 0o755); err != nil {
		return err
	}
	results, err := os.MkdirTemp("", "cityvec-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(results)

	script := command(ctx, env, Python(), "-I", "-c", executeScript, job.Notebook, results)
	script.Stdout, script.Stderr = job.Log, job.Log
	var exit *exec.ExitError
	if err := script.Run(); ctx.Err() != nil {
		return ctx.Err()
	} else if reason, _ := os.ReadFile(filepath.Join(results, "failure")); errors.As(err, &exit) && len(reason) > 0 {
		return errors.New(job.Notebook + ": " + string(reason))
	} else if err != nil {
		return err
	}
	if job.InPlace {
		if err := replace(job.Notebook, filepath.Join(results, "notebook")); err != nil {
			return err
		}
	}
	return replace(job.Page, filepath.Join(results, "page"))
}

func replace(target, source string) error {
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return renameio.WriteFile(target, content, 0o644)
}
