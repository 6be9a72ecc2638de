package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/internal/store"
)

// Load returns a tidy city from a folder, or else by its name in the catalogue. The name "demo" is
// a small synthetic city. Its Report says what was read, joined and dropped.
//
// A folder holds files named after their layers, such as regions.geojson and pois.csv, and may
// hold a city.yaml that names others. The result is stored by the files' content, so loading them
// again is quick and any edit is noticed.
func Load(ctx context.Context, nameOrFolder string, options ...Option) (*City, error) {
	info, err := os.Stat(nameOrFolder)
	switch {
	case err == nil && info.IsDir():
		return loadFolder(ctx, nameOrFolder, options)
	case nameOrFolder == "demo" && len(options) > 0:
		return nil, errors.New("the demo city has no files for options to change: use WithRegions, or Save it and load that folder")
	case nameOrFolder == "demo":
		return Demo(1, 300), nil
	case err == nil && filepath.Ext(nameOrFolder) != "":
		return nil, fmt.Errorf("%s is a file: give the folder that holds the city's files", nameOrFolder)
	}
	return loadNamed(ctx, nameOrFolder, options)
}

// Read is Load for files that lie anywhere. It reads only those named, and takes relative paths
// from the working directory.
func Read(ctx context.Context, files Files, options ...Option) (*City, error) {
	files = files.with(options)
	files.Name = cmp.Or(files.Name, "city")
	return readStored(ctx, ".", files)
}

// Option changes what Load reads.
type Option func(*Files)

// With replaces the layers for which files has a source, and adds its further layers. As in
// city.yaml, relative paths start at the city's folder.
func With(files Files) Option {
	return func(f *Files) {
		f.Name, f.Synthetic = cmp.Or(files.Name, f.Name), f.Synthetic || files.Synthetic
		for i, given := range files.fixed() {
			if !isZero(*given.Source) {
				*f.fixed()[i].Source = *given.Source
			}
		}
		if len(files.Targets) > 0 {
			f.Targets = slices.Clone(files.Targets)
		}
		f.Layers = append(f.Layers, files.Layers...)
	}
}

// OnTiles replaces the regions by squares of that many metres that cover them. Layers that are
// known only by region id cannot follow, and are reported as dropped.
func OnTiles(metres float64) Option {
	return func(f *Files) { f.Regions.Tiles, f.Regions.Hexagons = metres, 0 }
}

// OnHexagons is OnTiles for hexagons whose centres are that many metres apart.
func OnHexagons(metres float64) Option {
	return func(f *Files) { f.Regions.Tiles, f.Regions.Hexagons = 0, metres }
}

func (f Files) with(options []Option) Files {
	f.Targets, f.Layers = slices.Clone(f.Targets), slices.Clone(f.Layers)
	option.Apply(&f, options)
	return f
}

func loadFolder(ctx context.Context, path string, options []Option) (*City, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	f := folder{path, entries}
	files, err := f.settings()
	if err != nil {
		return nil, err
	}
	files = files.with(options)
	if err := f.discover(&files); err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	files.Name = cmp.Or(files.Name, filepath.Base(absolute))
	city, err := readStored(ctx, path, files)
	if unread := f.unread(&files); err == nil && len(unread) > 0 {
		city.Report.Notes = append(city.Report.Notes, "files that no layer uses: "+some(unread))
	}
	return city, err
}

func readStored(ctx context.Context, root string, files Files) (*City, error) {
	if err := files.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(files.Name, root), err)
	}
	before, err := takeStock(ctx, root, &files)
	if err != nil {
		return nil, err
	}
	content, err := before.digests(ctx)
	if err != nil {
		return nil, err
	}
	key := store.NewKey("city", files, before.root, root, content)
	city := getCity(key)
	if city == nil {
		if city, err = unlessCancelled(ctx, func() (*City, error) { return readCity(ctx, root, &files) }); err != nil {
			return nil, err
		}
		if err := before.checkUnchanged(); err != nil {
			return nil, err
		}
		putCity(ctx, key, city)
	}
	if err := cmp.Or(ctx.Err(), city.checkPhotosExist()); err != nil {
		return nil, err
	}
	city.Report.announceDrops(ctx)
	return city, nil
}

// unlessCancelled returns as soon as the context ends, though sorting or locating a country's rows
// may take a few more seconds to notice.
func unlessCancelled(ctx context.Context, read func() (*City, error)) (*City, error) {
	var city *City
	done := make(chan error, 1)
	go func() {
		var err error
		city, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return city, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
