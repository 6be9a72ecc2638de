package kernel

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/cityvec/cityvec"
	"github.com/cityvec/cityvec/internal/store"
)

const goplsVersion = "v0.25.0"

func embedded(name string) string {
	content, _ := cityvec.Source.ReadFile(name) // embedded files are always readable
	return string(content)
}

// findToolchain has the installed Go fetch the very version that the library was written for,
// since the vector instructions that GoMLX uses are an experiment that differs between versions.
func findToolchain(ctx context.Context) (goroot string, err error) {
	if _, err := exec.LookPath("go"); err != nil {
		return "", fmt.Errorf("cells are compiled by Go, which is not on the PATH; install version 1.21 or later from https://go.dev/dl")
	}
	version := "go" + regexp.MustCompile(`(?m)^go (\S+)`).FindStringSubmatch(embedded("go.mod"))[1]
	cmd := command(ctx, []string{"GOTOOLCHAIN=" + version, "GOWORK=off"}, "go", "env", "GOROOT")
	cmd.Dir = store.Tools()
	if goroot, err = output(ctx, cmd); err != nil {
		return "", fmt.Errorf("cannot get %s: %w", version, err)
	}
	return goroot, nil
}

// goEnv holds the Makefile's compile settings, so that both share one build cache.
func (k *Kernel) goEnv() []string {
	return []string{"GOROOT=" + k.goroot, "GOTOOLCHAIN=local", "GOEXPERIMENT=simd"}
}

func (k *Kernel) goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := command(ctx, append(k.goEnv(), "GOWORK=off"), filepath.Join(k.goroot, "bin", "go"), args...)
	cmd.Dir = dir
	return cmd
}

// installGopls returns the path of gopls.
func (k *Kernel) installGopls(ctx context.Context) (string, error) {
	dir := filepath.Join(store.Tools(), "gopls-"+goplsVersion)
	err := once(ctx, filepath.Join(dir, "ready"), "building gopls "+goplsVersion, func() error {
		cmd := k.goCommand(ctx, store.Tools(), "install", "-ldflags=-s -w", "golang.org/x/tools/gopls@"+goplsVersion)
		cmd.Env = append(cmd.Env, "GOBIN="+dir)
		_, err := output(ctx, cmd)
		return err
	})
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "gopls"), nil
}
