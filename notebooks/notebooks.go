// Package notebooks holds the walkthroughs and the papers' experiments, for `cityvec new`.
//
// Its tests run every notebook here on a real kernel, at the reduced sizes of nb.Sized. A
// notebook that downloads cities names them in its metadata, as "cityvec": {"cities": [...]}, so
// that it is skipped where they cannot be reached. So is one whose pretrained model cannot be.
package notebooks

import (
	"embed"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/cityvec/cityvec/datasets"
)

//go:embed *.ipynb riverton
var files embed.FS

// CopyTo writes the notebooks, their sample files and a commented my-city/city.yaml under dir. A
// file that is already there is kept as it is.
func CopyTo(dir string) (written, kept []string, err error) {
	contents := map[string][]byte{"my-city/city.yaml": []byte(datasets.SettingsTemplate)}
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error { // embedded files are always readable
		if !entry.IsDir() {
			contents[name], _ = files.ReadFile(name)
		}
		return nil
	})
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		target := filepath.Join(dir, name)
		if _, err := os.Lstat(target); err == nil {
			kept = append(kept, target)
			continue
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return written, kept, err
		}
		if err := renameio.WriteFile(target, contents[name], 0o644); err != nil {
			return written, kept, err
		}
		written = append(written, target)
	}
	return written, kept, nil
}
