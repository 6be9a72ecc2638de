package testkit

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Python returns an interpreter that has the given modules, to judge our results independently.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	python := os.Getenv("CITYVEC_PEER_PYTHON")
	const check = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	if python == "" || exec.Command(python, append([]string{"-c", check}, modules...)...).Run() != nil {
		Unavailable(t, "CITYVEC_PEER_PYTHON names no Python with "+strings.Join(modules, ", "))
	}
	return python
}
