package datasets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/exif"
	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/table"
)

func (s *sheet) readPhotos() (photos []Photo) {
	absolute, err := filepath.Abs(s.path())
	if err != nil {
		s.refuse("%w", err)
		return nil
	}
	if info, err := os.Stat(absolute); err == nil && info.IsDir() {
		return s.photoFolder(absolute)
	}
	if !s.open(byLonLat, byShape, []role{roleResidence}, []role{roleRegion}) {
		return nil
	}
	anchor, path := s.anchor(s.column(roleResidence)), s.column(rolePath)
	features := s.features(s.layer == layerPhotoFeatures)
	if features.empty() {
		s.need(rolePath)
	}
	for s.next() {
		photo, kept := Photo{Features: features.read(), Source: s.rows.Where()}, false
		if photo.Point, photo.Residence, photo.Region, kept = anchor.read(); !kept {
			continue
		}
		switch name := s.rows.Text(path); {
		case strings.Contains(name, "://") && photo.Features == nil:
			s.rows.Fail(path, errors.New("it is a web address: download the photo and give its path"))
		case name != "":
			photo.Path = within(filepath.Dir(absolute), s.rows.Cell(path)) // as spelt on disk
		case photo.Features == nil:
			s.drop("it has no path or features")
			continue
		}
		photos = table.Append(s.rows, photos, photo)
	}
	return photos
}

func (s *sheet) photoFolder(folder string) (photos []Photo) {
	paths, err := listPhotos(s.ctx, folder)
	toWGS84 := s.transform()
	if err != nil {
		s.refuse("%w", err)
	}
	points, errs := make([]orb.Point, len(paths)), make([]error, len(paths))
	parallel.For(len(paths), func(i int) {
		if s.ctx.Err() == nil {
			points[i], errs[i] = exifPosition(paths[i])
		}
	})
	if s.err = cmp.Or(s.err, s.ctx.Err()); s.err != nil {
		return nil
	}
	spots := &s.ledger.spots
	for i, path := range paths {
		if s.ledger.Read++; errs[i] != nil {
			s.ledger.drop(errs[i].Error(), func() string { return filepath.Base(path) })
			continue
		}
		photos = append(photos, Photo{Point: toWGS84(points[i]), Path: path, Source: path})
		spots.points = append(spots.points, toWGS84(points[i]))
	}
	spots.blame = func(cause error) error { return fmt.Errorf("%s: %w", s.path(), cause) }
	return photos
}

// listPhotos returns the pictures in a folder and below it, without hidden ones.
func listPhotos(ctx context.Context, folder string) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch hidden := path != "." && strings.HasPrefix(filepath.Base(path), "."); {
		case err != nil:
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && slices.Contains([]string{".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".heic"}, strings.ToLower(filepath.Ext(path))):
			paths = append(paths, filepath.Join(folder, path))
		}
		return cmp.Or(err, ctx.Err())
	})
	return paths, err
}

var errNoEXIF = errors.New("it is not a JPEG with a position in its EXIF data")

func exifPosition(path string) (orb.Point, error) {
	file, err := os.Open(path)
	if err != nil {
		return orb.Point{}, errors.New("it cannot be opened")
	}
	defer file.Close()
	head := make([]byte, exif.HeadBytes)
	n, _ := io.ReadFull(file, head) // a shorter file is fine
	if at, found := exif.Position(head[:n]); found {
		return at, nil
	}
	return orb.Point{}, errNoEXIF
}

// checkPhotosExist runs on every load, because photos can vanish while their table stays the same.
func (c *City) checkPhotosExist() error {
	errs := make([]error, len(c.Photos))
	parallel.Chunks(len(c.Photos), 256, func(from, to int) {
		for i, photo := range c.Photos[from:to] {
			if len(photo.Features) == 0 {
				if _, err := os.Stat(photo.Path); err != nil {
					errs[from+i] = fmt.Errorf("%s: the photo cannot be found (paths start at the table's folder): %w", photo.Source, err)
				}
			}
		}
	})
	return cmp.Or(errs...)
}
