package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
)

// For each cell, go build would find and hash the source of some 700 packages that cannot have
// changed, and read the program again to stamp it. An ordinary cell needs only the compiler, the
// linker and a list of compiled packages. If either fails, go build takes over and says why.

// ordinary reports whether a call builds main.go alone, against the library's own versions.
func ordinary(args []string) bool {
	if !linksItself || len(args) != 3 || args[0] != "build" || filepath.Ext(args[2]) == ".wasm" ||
		os.Getenv("GOFLAGS")+os.Getenv("GOWORK") != "" {
		return false
	}
	goFiles, _ := filepath.Glob("*.go")
	_, noWorkspace := os.Stat("go.work")
	ours, _ := os.ReadFile(template("go.mod"))
	module, _ := os.ReadFile("go.mod")
	source, _ := os.ReadFile("main.go")
	return slices.Equal(goFiles, []string{"main.go"}) && noWorkspace != nil && bytes.Equal(ours, module) &&
		!regexp.MustCompile(`//go:|"C"|"cell/`).Match(source) // directives, cgo and packages of the user's
}

// packageList names the list by the environment, in which %env may change how packages compile.
func packageList() string {
	return fmt.Sprintf(".packages-%.8x", sha256.Sum256(fmt.Append(nil, slices.Sorted(slices.Values(os.Environ())))))
}

// listPackages records where the build cache has the library, and all else that this cell imports.
func listPackages() {
	const line = `{{if and .DepOnly .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}`
	if list, err := exec.Command(realGo(), "list", withoutDWARF, "-deps", "-export", "-f", line, ".", "./everything").Output(); err == nil {
		_ = os.WriteFile(packageList(), list, 0o600) // without it, the next cell is only slower
	}
}

func buildDirectly(program string) error {
	const object = ".main.a"
	if err := tool("compile", "-p=main", "-lang="+version.Lang(runtime.Version()), "-complete", "-dwarf=false", "-pack", "-o", object, "main.go"); err != nil {
		return err
	}
	return tool("link", append(linkFlags(), "-o", program, object)...)
}

func tool(name string, args ...string) error {
	path := filepath.Join(os.Getenv("GOROOT"), "pkg", "tool", runtime.GOOS+"_"+runtime.GOARCH, name)
	return exec.Command(path, append([]string{"-importcfg", packageList()}, args...)...).Run()
}
