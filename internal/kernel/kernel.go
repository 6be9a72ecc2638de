// Package kernel sets up the "Go (cityvec)" Jupyter kernel and runs Jupyter with it.
//
// The kernel is GoNB, unchanged, with command standin first on its PATH. Each step of the set-up
// is done once, under store.Tools, and needs no network afterwards:
//
//	venv/               Jupyter and XLA's plugins
//	gopls-<version>/    completion and help
//	library-<digest>/   for one version of cityvec:
//	  source/           its source, unpacked from the binary
//	  gonb              GoNB, as its go.mod pins it
//	  cell/             the module that every notebook starts from
//	  bin/              standin, under the names go, goimports and gopls
//	  lab/, run/        kernelspecs
package kernel

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/progress"
)

// Needs says which optional parts to set up.
type Needs struct {
	Jupyter    bool // JupyterLab and nbconvert, for a user who has not chosen their own
	Completion bool // gopls, for completion and help on hover
}

// Kernel is a kernel that has been set up.
type Kernel struct {
	goroot string
	gopls  string // empty without completion
}

func lockTools(ctx context.Context) (*flock.Flock, error) {
	if err := os.MkdirAll(store.Tools(), 0o755); err != nil {
		return nil, fmt.Errorf("cannot install the kernel (CITYVEC_HOME names another folder for it): %w", err)
	}
	lock := flock.New(filepath.Join(store.Tools(), "setup.lock"))
	_, err := lock.TryLockContext(ctx, 200*time.Millisecond)
	return lock, err
}

// SetupXLA installs only XLA's CPU plugin, which the command line uses too.
func SetupXLA(ctx context.Context) error {
	lock, err := lockTools(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	return setUpPython(ctx, false)
}

// Setup installs whatever is missing, and tells of each slow step in a note.
func Setup(ctx context.Context, needs Needs) (*Kernel, error) {
	lock, err := lockTools(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()

	var k Kernel
	if k.goroot, err = findToolchain(ctx); err != nil {
		return nil, err
	}
	if err := setUpPython(ctx, needs.Jupyter); err != nil {
		return nil, err
	}
	if needs.Completion {
		if k.gopls, err = k.installGopls(ctx); err != nil && ctx.Err() == nil {
			note(ctx, "cells will have no completion: %v", err)
		}
	}
	if err := k.setUpLibrary(ctx); err != nil {
		return nil, err
	}
	return &k, nil
}

// once runs a step unless its stamp file says that this very step has finished before.
func once(ctx context.Context, stamp, step string, do func() error) error {
	if done, _ := os.ReadFile(stamp); string(done) == step {
		return nil
	}
	note(ctx, "%s", step)
	if err := do(); err != nil {
		return fmt.Errorf("%s failed: %w", step, err)
	}
	return os.WriteFile(stamp, []byte(step), 0o644)
}

func note(ctx context.Context, format string, args ...any) {
	progress.Report(ctx, progress.Event{Note: fmt.Sprintf(format, args...)})
}

// command returns a command that is interrupted, not killed, when ctx ends, so that it cleans up.
func command(ctx context.Context, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// output runs a command. If it fails, the error is the end of what it said.
func output(ctx context.Context, cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err == nil {
		return strings.TrimSpace(string(stdout)), nil
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	lines := strings.Split(strings.TrimSpace(string(stdout)+stderr.String()), "\n")
	if lines[0] == "" {
		return "", err
	}
	return "", fmt.Errorf("%s", strings.Join(lines[max(0, len(lines)-12):], "\n"))
}
