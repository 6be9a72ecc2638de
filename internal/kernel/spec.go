package kernel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/cityvec/cityvec/internal/store"
)

// The kernel's names, in notebook metadata and in Jupyter's menus.
const (
	Name        = "cityvec"
	DisplayName = "Go (cityvec)"
)

type spec struct {
	Argv          []string          `json:"argv"`
	DisplayName   string            `json:"display_name"`
	Language      string            `json:"language"`
	InterruptMode string            `json:"interrupt_mode"`
	Env           map[string]string `json:"env"`
}

// writeSpec makes the kernel known to a Jupyter that reads the given data folder. The spec does
// not name the cityvec program, which may therefore be moved or deleted.
func (k *Kernel) writeSpec(dataDir string) error {
	env := map[string]string{}
	for _, setting := range append(k.goEnv(), "PATH="+libraryPath("bin"), "CITYVEC_CELL="+libraryPath("cell"),
		"CITYVEC_GOPLS="+k.gopls, "CITYVEC_TOOLS="+store.Tools()) {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = strings.ReplaceAll(value, "$", "$$") // Jupyter expands ${NAME}
	}
	env["PATH"] += string(os.PathListSeparator) + "${PATH}"
	content, err := json.MarshalIndent(spec{
		Argv:          []string{libraryPath("gonb"), "--kernel", "{connection_file}", "--logtostderr=false", "--log_file=" + os.DevNull, "--stderrthreshold=FATAL"},
		DisplayName:   DisplayName,
		Language:      "go",
		InterruptMode: "signal", // unlike a message, it also reaches a cell that is still compiling
		Env:           env,
	}, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(specFile(dataDir)), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(specFile(dataDir), content, 0o644)
}

func specFile(dataDir string) string { return filepath.Join(dataDir, "kernels", Name, "kernel.json") }

// userDataDir follows jupyter_core's jupyter_data_dir.
func userDataDir() string {
	home, _ := os.UserHomeDir()
	standard := filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter")
	if runtime.GOOS == "darwin" {
		standard = filepath.Join(home, "Library", "Jupyter")
	}
	return cmp.Or(os.Getenv("JUPYTER_DATA_DIR"), standard)
}

// Installed returns the file that adds the kernel to the user's own Jupyter, or "" if there is
// none. Another kernel under our name is an error, so that it is neither replaced nor removed.
func Installed() (string, error) {
	file := specFile(userDataDir())
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var found spec
	if json.Unmarshal(content, &found) != nil || found.Env["CITYVEC_CELL"] == "" {
		return "", fmt.Errorf("%s is a kernel that cityvec did not install; rename or remove its folder first", file)
	}
	return file, nil
}

// Install adds the kernel to the user's own Jupyter, and returns the file that it wrote.
func (k *Kernel) Install() (string, error) {
	if _, err := Installed(); err != nil {
		return "", err
	}
	return specFile(userDataDir()), k.writeSpec(userDataDir())
}

// Uninstall undoes Install. It returns the file that it removed, or "" if there was none.
func Uninstall() (string, error) {
	file, err := Installed()
	if file == "" {
		return "", err
	}
	return file, os.RemoveAll(filepath.Dir(file))
}
