// Package download brings files that are pinned to a commit into cityvec's folder of downloads.
// A file is there whole and checked, or not at all.
package download

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cityvec/cityvec/internal/export"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/progress"
)

const (
	origin  = "https://raw.githubusercontent.com"
	workers = 8
)

// File is one upstream file.
type File struct {
	Name     string // owner/repository/commit/path
	SHA256   string // blank where it is not known
	Optional bool   // its absence upstream is no error
}

// Dir returns the folder of downloads. It is laid out as a mirror is, so it can serve as one.
func Dir() string {
	dir := filepath.Join(store.Home(), "downloads")
	absolute, _ := filepath.Abs(dir) // which fails only without a working directory
	return cmp.Or(absolute, dir)
}

// Path returns where the file lies once it has been fetched.
func (f File) Path() string { return filepath.Join(Dir(), filepath.FromSlash(f.Name)) }

// URL returns the file's address upstream.
func (f File) URL() string { return f.under(origin) }

func (f File) under(base string) string {
	return strings.TrimSuffix(base, "/") + (&url.URL{Path: "/" + f.Name}).EscapedPath()
}

// Present reports whether the file has been fetched, and is still as it should be.
func (f File) Present() bool {
	sum, err := export.Checksum(f.Path())
	return err == nil && (f.SHA256 == "" || sum == f.SHA256)
}

// Get fetches those files that are not present, for the catalogue entry of the given name. They
// come from CITYVEC_MIRROR, a folder or a URL, if that is set, and then never from upstream.
func Get(ctx context.Context, name string, files ...File) error {
	missing := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return ctx.Err() == nil && f.Present() })
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	meter := meter{ctx: ctx, task: "Downloading " + name, total: len(missing)}
	meter.advance(0)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(missing) && running.Err() == nil; i += workers {
				if err := missing[i].fetch(running); err != nil && (!missing[i].Optional || !errors.Is(err, fs.ErrNotExist)) {
					stop(explain(name, missing[i], len(missing), err))
					return
				}
				meter.advance(1)
			}
		})
	}
	group.Wait()
	return cmp.Or(ctx.Err(), context.Cause(running))
}

func explain(name string, f File, missing int, cause error) error {
	return fmt.Errorf("%s needs %s (one of %d files to download): %w\n"+
		"Save that file as %s, or run `cityvec fetch %s` on a machine with a network and copy its downloads folder to %s, or set CITYVEC_MIRROR to such a copy",
		name, f.URL(), missing, cause, f.Path(), name, Dir())
}

type meter struct {
	sync.Mutex
	ctx         context.Context
	task        string
	done, total int
}

func (m *meter) advance(files int) {
	m.Lock()
	defer m.Unlock()
	if m.done += files; m.total > 0 {
		progress.Report(m.ctx, progress.Event{Task: m.task, Done: m.done, Total: m.total, Unit: "files"})
	}
}
