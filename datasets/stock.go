package datasets

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/internal/parallel"
)

// stock lists the files that a city is read from.
type stock struct {
	root  string // absolute, as the paths of photos are
	files []stocked
}

type stocked struct {
	path, stamp string
	isPhoto     bool // of which only the position is read, so its stamp stands for its content
}

// within returns the path of a file that a city folder names, perhaps in Windows's way.
func within(root, name string) string {
	if name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(root, name)
}

func takeStock(ctx context.Context, root string, files *Files) (s stock, err error) {
	if s.root, err = filepath.Abs(root); err != nil {
		return s, err
	}
	for _, slot := range files.slots() {
		for _, name := range []string{slot.File, slot.IDs} {
			if name != "" && slot.used() {
				if err := s.add(ctx, within(root, name), slot.layer == layerPhotos); err != nil {
					return s, fmt.Errorf("%s: %w", slot.layer, err)
				}
			}
		}
	}
	return s, nil
}

func (s *stock) add(ctx context.Context, path string, mayBeFolder bool) error {
	info, err := os.Stat(path)
	paths := []string{path}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	case err != nil:
	case info.IsDir() && mayBeFolder:
		paths, err = listPhotos(ctx, path)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file", path)
	case strings.EqualFold(filepath.Ext(path), ".shp"):
		paths, err = namesakes(path)
	}
	for _, path := range paths {
		s.files = append(s.files, stocked{path, stamp(path), err == nil && info.IsDir()})
	}
	return err
}

// namesakes lists the files that make a shapefile.
func namesakes(path string) (paths []string, err error) {
	entries, err := os.ReadDir(filepath.Dir(path))
	stem := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".shp")
	for _, entry := range entries {
		if ending, fits := strings.CutPrefix(strings.ToLower(entry.Name()), stem); fits && slices.Contains([]string{".shp", ".shx", ".dbf", ".prj", ".cpg"}, ending) {
			paths = append(paths, filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
	return paths, err
}

func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// digests names each file and its content.
func (s stock) digests(ctx context.Context) ([]string, error) {
	digests, errs := make([]string, len(s.files)), make([]error, len(s.files))
	parallel.For(len(s.files), func(i int) {
		content := s.files[i].stamp
		if !s.files[i].isPhoto {
			content, errs[i] = hashFile(ctx, s.files[i].path)
		}
		digests[i] = s.files[i].path + "\x00" + content
	})
	return digests, cmp.Or(errs...)
}

func hashFile(ctx context.Context, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	for err == nil {
		_, err = io.CopyN(hash, file, 1<<26)
		err = cmp.Or(ctx.Err(), err)
	}
	if !errors.Is(err, io.EOF) {
		return "", err
	}
	return string(hash.Sum(nil)), nil
}

// checkUnchanged keeps new content from being stored under the digest of the old.
func (s stock) checkUnchanged() error {
	for _, file := range s.files {
		if stamp(file.path) != file.stamp {
			return fmt.Errorf("%s changed while it was being read: try again", file.path)
		}
	}
	return nil
}
