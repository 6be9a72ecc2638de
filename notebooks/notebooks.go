// Package notebooks holds the walkthroughs and the papers' experiments, for `cityvec new`.
//
// Its tests run every notebook here on a real kernel, at the reduced sizes of nb.Sized. A
// notebook that downloads cities names them in its metadata, as "cityvec": {"cities": [...]}, so
// that it is skipped where they cannot be reached.
package notebooks

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

//go:embed *.ipynb my-city/city.yaml
var files embed.FS

// CopyTo writes the notebooks and a commented my-city/city.yaml under dir. A file that is already
// there is kept as it is.
func CopyTo(dir string) (written, kept []string, err error) {
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error {
		target := filepath.Join(dir, name)
		if entry.IsDir() {
			return os.MkdirAll(target, 0o755)
		}
		if _, err := os.Lstat(target); err == nil {
			kept = append(kept, target)
			return nil
		}
		content, _ := files.ReadFile(name) // embedded files are always readable
		if err := renameio.WriteFile(target, content, 0o644); err != nil {
			return err
		}
		written = append(written, target)
		return nil
	})
	return written, kept, err
}
