package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

func realGo() string { return filepath.Join(os.Getenv("GOROOT"), "bin", "go") }

// goCommand changes the calls that GoNB makes in its own folder, and passes on all others.
func goCommand(args []string) error {
	here, _ := os.Stat(".")
	gonb, _ := os.Stat(os.Getenv("GONB_TMP_DIR"))
	switch call := strings.Join(args, " "); {
	case !os.SameFile(here, gonb):
	case strings.HasPrefix(call, "mod init gonb_"):
		return startModule()
	case call == "get" || call == "get -t":
		return nil // build fetches a module when one is missing
	case strings.HasPrefix(call, "build -o ") || strings.HasPrefix(call, "test -c -o "):
		return build(args)
	}
	return become(realGo(), args)
}

// startModule copies the template, which requires the unpacked library at its own versions.
func startModule() error {
	for _, name := range []string{"go.mod", "go.sum", "everything/main.go"} {
		content, err := os.ReadFile(template(name))
		if err != nil {
			return err
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, content, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// linksItself is where Go's own linker is known to handle go-xla's C code, which only calls dlopen.
const linksItself = runtime.GOOS == "linux" && runtime.GOARCH == "amd64"

// withoutDWARF spares the linker symbols that it would load only to drop, a sixth of its time.
// The Makefile and the kernel's set-up compile with it too, so that all share one build cache.
const withoutDWARF = "-gcflags=all=-dwarf=false"

// linkFlags shorten what is most of a cell's time. Stack traces need neither symbols nor DWARF.
func linkFlags() []string {
	if linksItself {
		return []string{"-s", "-w", "-linkmode=internal"}
	}
	return []string{"-s", "-w"}
}

func build(args []string) error {
	if ordinary(args) && buildDirectly(args[2]) == nil {
		return nil
	}
	err := goBuild(args)
	if err == nil && ordinary(args) {
		listPackages()
	}
	return err
}

func goBuild(args []string) error {
	args = slices.Concat(args[:1], []string{withoutDWARF, "-ldflags=" + strings.Join(linkFlags(), " ")}, args[1:]) // a cell's %goflags come later, and win
	output, err := exec.Command(realGo(), args...).CombinedOutput()
	if err != nil && regexp.MustCompile(`\tgo (get|mod) `).Match(output) { // go's advice when it lacks a module
		if output, err = exec.Command(realGo(), "get").CombinedOutput(); err == nil {
			output, err = exec.Command(realGo(), args...).CombinedOutput()
		}
	}
	if err != nil && len(output) > 0 {
		return errors.New(string(bytes.TrimSpace(output)))
	}
	return err
}
