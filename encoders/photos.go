package encoders

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/photofile"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

// PhotoFeatures is the result of EncodePhotos.
type PhotoFeatures struct {
	Features matrix.Dense // one row per usable photo
	Used     []int        // for each row, the photo's index in the input, ascending
	Skipped  []string     // for each other photo, where it was listed and what is wrong with it
	Notes    []string     // what was reported: the first five of Skipped, and their count
}

// EncodePhotos returns the features of every usable photo. A photo that has Features keeps them.
// One that is missing or damaged is left out and reported, in the result and as a note.
func EncodePhotos(ctx context.Context, photos []datasets.Photo, opts ...Option) (PhotoFeatures, error) {
	s := photoSettings(opts)
	items, err := eachPhoto(ctx, photos, s.key("photos"), func(known *cache, digests []string, missing []int) error {
		b, err := loadPhoto(ctx, s)
		if err == nil {
			err = b.encode(ctx, known, photos, digests, missing, s.view)
		}
		if err != nil {
			return s.model.failure(err)
		}
		return nil
	})
	if err != nil {
		return PhotoFeatures{}, err
	}
	result := sortOut(ctx, photos, items)
	if len(result.Used) == 0 {
		return result, nil
	}
	first := result.Used[0]
	result.Features = matrix.NewDense(len(result.Used), len(items[first].Values))
	for row, i := range result.Used {
		if width := len(items[i].Values); width != result.Features.Cols {
			return PhotoFeatures{}, fmt.Errorf("%s has %d features but %s has %d; give all photos as images, or all as features of one model",
				describe(photos, first), result.Features.Cols, describe(photos, i), width)
		}
		copy(result.Features.Row(row), items[i].Values)
	}
	return result, nil
}

func photoSettings(opts []Option) settings {
	s := newSettings(photoPrefix, opts)
	s.model = cmp.Or(s.model, ResNet18)
	return s
}

// PhotoDigests returns a hash of each photo's content, whatever its place or path, for keys of the
// run store. A file that cannot be read has "". Unchanged files are not read again.
func PhotoDigests(ctx context.Context, photos []datasets.Photo) ([]string, error) {
	digests, err := digestImages(ctx, photos)
	for i := range digests {
		if features := photos[i].Features; len(features) > 0 {
			digests[i] = store.Digest(features)
		}
	}
	return digests, err
}

// digestImages leaves "" for the photos that have features.
func digestImages(ctx context.Context, photos []datasets.Photo) ([]string, error) {
	digests := make([]string, len(photos))
	var paths []string
	var onDisk []int
	for i, photo := range photos {
		switch {
		case len(photo.Features) > 0:
		case len(photo.Image) > 0:
			digests[i] = digestContent(bytes.NewReader(photo.Image))
		default:
			paths, onDisk = append(paths, photo.Path), append(onDisk, i)
		}
	}
	files, err := digestFiles(ctx, paths, photofile.MaxBytes)
	if err != nil {
		return nil, err
	}
	for j, i := range onDisk {
		digests[i] = files[j]
	}
	return digests, nil
}

// eachPhoto returns a result for each photo: its own features, what is stored under key, or else
// what compute adds to the cache.
func eachPhoto(ctx context.Context, photos []datasets.Photo, key store.Key, compute func(known *cache, digests []string, missing []int) error) ([]encoded, error) {
	items := make([]encoded, len(photos))
	digests, err := digestImages(ctx, photos)
	if err != nil {
		return nil, err
	}
	known, missing := openCache(key, digests)
	if missing = slices.DeleteFunc(missing, func(i int) bool { return digests[i] == "" }); len(missing) > 0 {
		if err := compute(known, digests, missing); err != nil {
			return nil, err
		}
	}
	for i, digest := range digests {
		switch {
		case len(photos[i].Features) > 0:
			items[i].Values = photos[i].Features
		case digest != "":
			items[i] = known.items[digest]
		default:
			_, err := readPhoto(photos[i])
			items[i].Problem = cmp.Or(err, errChanged).Error()
		}
	}
	return items, nil
}

// encode fills the cache with the missing photos. All batches have one shape, so there is one
// compilation, and a photo's features do not depend on the others.
func (b *PhotoBackbone) encode(ctx context.Context, known *cache, photos []datasets.Photo, digests []string, missing []int, view View) error {
	r, err := b.start(ctx)
	if err != nil {
		return err
	}
	defer r.close()
	rows := 2
	if r.GPU() {
		rows = 32
	}
	return known.fill(ctx, "Encoding", "photos", digests, slices.Collect(slices.Chunk(missing, rows)), func(batch []int) ([]encoded, error) {
		items, values := make([]encoded, len(batch)), make([]float32, rows*b.recipe.Size())
		for j, i := range batch {
			image, problem, err := decodeUnchanged(photos, i, digests[i])
			if err != nil {
				return nil, err
			}
			if items[j].Problem = problem; problem == "" {
				b.recipe.Fill(values[j*b.recipe.Size():], image, view.Flip, view.Degrees)
			}
		}
		features, err := r.run(b.tensor(values))
		if err != nil {
			return nil, err
		}
		for j := range items {
			if items[j].Problem == "" {
				items[j].Values = features.Row(j)
			}
		}
		return items, nil
	})
}
