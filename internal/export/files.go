package export

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// IDsPath names the file that holds the ids of an array's rows.
func IDsPath(path string) string { return path + ".ids.csv" }

// SidecarPath names the file that holds the provenance of a format that has no place for it.
func SidecarPath(path string) string { return path + ".provenance.json" }

// File writes one file atomically.
func File(path string, write func(io.Writer) error) error {
	var files batch
	defer files.discard()
	files.add(path, write)
	return files.commit()
}

// batch holds files back until all are complete, so that a failure changes none.
type batch struct {
	pending []*renameio.PendingFile
	sums    []string
	err     error
}

func (b *batch) add(path string, write func(io.Writer) error) {
	if b.err == nil {
		if err := b.stage(path, write); err != nil {
			b.err = fmt.Errorf("%s cannot be written: %w", path, err)
		}
	}
}

func (b *batch) stage(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := CheckPath(path); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	b.pending = append(b.pending, file)
	hash := sha256.New()
	buffered := bufio.NewWriterSize(io.MultiWriter(file, hash), 1<<16)
	if err := write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	b.sums = append(b.sums, hex.EncodeToString(hash.Sum(nil)))
	return file.Sync()
}

// CheckPath refuses a path that plainly cannot become a file.
func CheckPath(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is a folder or a device: name a file")
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s: create it first", filepath.Dir(path))
	}
	return nil
}

// commit puts the sidecar in place first. If the process dies before the rest follow, its
// checksums give the mismatch away.
func (b *batch) commit() error {
	for _, file := range slices.Backward(b.pending) {
		if b.err == nil {
			b.err = file.CloseAtomicallyReplace()
		}
	}
	return b.err
}

func (b *batch) discard() {
	for _, file := range b.pending {
		_ = file.Cleanup() // it does nothing to a file that was committed
	}
}

type sidecar struct {
	About  jsontext.Value `json:"cityvec"`
	SHA256 []string       `json:"sha256"` // of the file, then of its ids
}

func (b *batch) addSidecar(path string, about []byte) {
	b.add(SidecarPath(path), func(w io.Writer) error {
		return json.MarshalWrite(w, sidecar{about, b.sums}, jsontext.WithIndent("  "))
	})
}

// ErrStale means that a sidecar describes something else than what the file now holds.
var ErrStale = errors.New("it has changed since its provenance was saved")

// readSidecar returns the provenance that lies beside a file, or nil if there is none.
func readSidecar(path string) ([]byte, error) {
	content, err := os.ReadFile(SidecarPath(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var side sidecar
	files := []string{path, IDsPath(path)}
	if json.Unmarshal(content, &side) != nil || len(side.SHA256) == 0 || len(side.SHA256) > len(files) {
		return nil, ErrStale
	}
	for i, sum := range side.SHA256 {
		if actual, err := Checksum(files[i]); err != nil {
			return nil, err
		} else if actual != sum {
			return nil, ErrStale
		}
	}
	return side.About, nil
}

// Checksum returns a file's SHA-256 in hexadecimal.
func Checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
