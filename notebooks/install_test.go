package notebooks_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	library "github.com/cityvec/cityvec"
	"github.com/cityvec/cityvec/internal/kernel"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/internal/testkit"
)

func in(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	return cmd
}

// It clones the last commit, so it does not see changes that are not yet committed.
func TestInstallingFromAClone(t *testing.T) {
	if _, err := os.Stat(testkit.Root(".git")); err != nil {
		testkit.Unavailable(t, "this is not a git checkout")
	}
	succeed(t, cityvec(t, "kernel", "setup"))
	dir := t.TempDir()
	succeed(t, in(dir, "git", "clone", "--quiet", "--depth=1", "file://"+testkit.Root(), "cityvec"))
	clone := filepath.Join(dir, "cityvec")

	t.Run("another module follows the manual", func(t *testing.T) {
		_, section, _ := strings.Cut(read(t, testkit.Root("docs", "notebooks.md")), "## From another Go module")
		blocks := regexp.MustCompile("(?s)```go\n(.*?)```.*?```sh\n(.*?)```").FindStringSubmatch(section)
		study := filepath.Join(dir, "study")
		must(t, os.Mkdir(study, 0o755))
		must(t, os.WriteFile(filepath.Join(study, "main.go"), []byte(blocks[1]), 0o644))
		contains(t, succeed(t, in(study, "sh", "-ec", blocks[2])), "R²")
	})

	t.Run("the release works without the clone", func(t *testing.T) {
		release := "cityvec_" + library.Version + "_" + runtime.GOOS + "_" + runtime.GOARCH
		succeed(t, in(clone, "make", "dist"))
		succeed(t, in(dir, "tar", "-xzf", filepath.Join(clone, "dist", release+".tar.gz")))
		must(t, os.RemoveAll(clone))

		home := filepath.Join(dir, "my $HOME")
		must(t, os.Mkdir(home, 0o755))
		must(t, os.Symlink(store.Venv(), filepath.Join(home, "venv"))) // spares a second download of Jupyter
		t.Setenv("CITYVEC_HOME", home)
		t.Setenv("CITYVEC_TOOLS", "")
		t.Setenv("GOTOOLCHAIN", "local")
		t.Setenv("GOEXPERIMENT", "")
		path := newNotebook(t, fourLines)
		succeed(t, in(filepath.Dir(path), filepath.Join(dir, release, "cityvec"), "run", filepath.Base(path)))
		contains(t, read(t, strings.TrimSuffix(path, "ipynb")+"html"), "Training loss", "<table")
	})
}

func TestKernelInstallLeavesOtherKernelsAlone(t *testing.T) {
	data := t.TempDir()
	t.Setenv("JUPYTER_DATA_DIR", data)
	const gonb = `{"argv": ["gonb"], "display_name": "Go (gonb)", "language": "go"}`
	theirs := filepath.Join(data, "kernels", "gonb", "kernel.json")
	must(t, os.MkdirAll(filepath.Dir(theirs), 0o755))
	must(t, os.WriteFile(theirs, []byte(gonb), 0o644))
	succeed(t, cityvec(t, "kernel", "setup"))
	succeed(t, cityvec(t, "kernel", "install"))

	// Plain Jupyter, with none of the settings that `cityvec run` or make would give it.
	path := newNotebook(t, `%%
nb.Show(len(datasets.Demo(1, 60).Regions), runtime.Version())`)
	jupyter := exec.Command(kernel.Python(), "-m", "nbconvert", "--to=notebook", "--execute", "--inplace", path)
	jupyter.Env = append(os.Environ(), "GOTOOLCHAIN=local", "GOEXPERIMENT=", "CITYVEC_TOOLS=")
	succeed(t, jupyter)
	contains(t, outputs(t, path)[0], "[60]", "simd")

	contains(t, succeed(t, cityvec(t, "kernel", "uninstall")), "removed")
	if left, _ := os.ReadDir(filepath.Join(data, "kernels")); len(left) != 1 || read(t, theirs) != gonb {
		t.Errorf("left %v", left)
	}
	contains(t, succeed(t, cityvec(t, "kernel", "uninstall")), "was not installed")
}
