// Command standin takes the place of go, goimports and gopls on the PATH of a GoNB kernel, which
// has no prelude and no other hook. Through it, cells find cityvec's packages with no import
// line and no network, and skip the steps that would make each of them slow.
//
// It is built from the unpacked library, and imports only the standard library so that it starts
// at once. Its layout on disk is made by package kernel.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

func main() {
	var err error
	switch name, args := filepath.Base(os.Args[0]), os.Args[1:]; {
	case name == "goimports" && len(args) == 2 && args[0] == "-w":
		err = fixImports(args[1])
	case name == "go":
		err = goCommand(args)
	case name == "gopls" && os.Getenv("CITYVEC_GOPLS") != "":
		err = become(os.Getenv("CITYVEC_GOPLS"), args)
	case name == "gopls": // a headless run completes nothing, so no gopls should compete for cores
	default:
		err = fmt.Errorf("%s: in this kernel, it serves only GoNB's own calls", name)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// template returns the path of a file in the module that every notebook starts from.
func template(name string) string { return filepath.Join(os.Getenv("CITYVEC_CELL"), name) }

func become(program string, args []string) error {
	return syscall.Exec(program, append([]string{program}, args...), os.Environ())
}
