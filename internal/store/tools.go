package store

import (
	"os"
	"path/filepath"
)

// Tools returns the folder where cityvec installs what notebooks need: CITYVEC_TOOLS, or the
// .tools folder of the checkout whose bin/cityvec is running, or else Home.
func Tools() string {
	tools := os.Getenv("CITYVEC_TOOLS")
	if tools == "" {
		program, _ := os.Executable()
		tools = filepath.Join(filepath.Dir(program), "..", ".tools")
		if _, err := os.Stat(filepath.Join(tools, "..", "cmd", "cityvec")); err != nil {
			tools = Home()
		}
	}
	if absolute, err := filepath.Abs(tools); err == nil {
		return absolute
	}
	return tools
}

// Venv returns the Python environment that holds Jupyter and XLA's plugins.
func Venv() string { return filepath.Join(Tools(), "venv") }
