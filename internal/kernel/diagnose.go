package kernel

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/store"
)

// Diagnose says what notebooks have and lack. It installs nothing.
func Diagnose() []backend.Finding {
	const setUp = "`cityvec lab` and `cityvec run` set it up"
	own := backend.Finding{Topic: "Own Jupyter", State: "has no cityvec kernel; `cityvec kernel install` adds it"}
	if file, err := Installed(); err != nil {
		own.State = err.Error()
	} else if file != "" {
		own.State = file
	}
	return []backend.Finding{
		program("Go", "go", "cells need it: install version 1.21 or later from https://go.dev/dl"),
		program("Python", "python3", "Jupyter needs it: install version 3.9 or later"),
		program("C compiler", cmp.Or(os.Getenv("CC"), "cc"), "install one, so that cells can use XLA and a GPU"),
		ready("Jupyter", filepath.Join(store.Venv(), "jupyter.ready"), setUp),
		ready("Kernel", libraryPath("ready"), setUp),
		own,
	}
}

func program(topic, name, advice string) backend.Finding {
	path, err := exec.LookPath(name)
	if err != nil {
		return backend.Finding{Topic: topic, State: "not found", Advice: advice}
	}
	return backend.Finding{Topic: topic, State: path}
}

func ready(topic, stamp, advice string) backend.Finding {
	if _, err := os.Stat(stamp); err != nil {
		return backend.Finding{Topic: topic, State: "not set up", Advice: advice}
	}
	return backend.Finding{Topic: topic, State: filepath.Dir(stamp)}
}
