package encoders

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/photofile"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/progress"
)

// UsablePhotos returns the indices of the photos that EncodePhotos would use, and reports the
// others in the same way. It needs no model.
func UsablePhotos(ctx context.Context, photos []datasets.Photo) ([]int, error) {
	items, err := eachPhoto(ctx, photos, store.NewKey("usable-photos"), func(known *cache, digests []string, missing []int) error {
		return known.fill(ctx, "Checking", "photos", digests, slices.Collect(slices.Chunk(missing, 1)), func(batch []int) ([]encoded, error) {
			_, problem, err := decodeUnchanged(photos, batch[0], digests[batch[0]])
			return []encoded{{Problem: problem}}, err
		})
	})
	if err != nil {
		return nil, err
	}
	return sortOut(ctx, photos, items).Used, nil
}

var errChanged = errors.New("changed while it was being read; run this again")

// readPhoto returns a photo's bytes. Its errors complete the sentence "the photo ...".
func readPhoto(photo datasets.Photo) ([]byte, error) {
	if len(photo.Image) > 0 {
		return photo.Image, nil
	}
	if photo.Path == "" {
		return nil, errors.New("has neither a path nor an image")
	}
	file, size, err := openRegular(photo.Path)
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	defer file.Close()
	if size > photofile.MaxBytes {
		return nil, fmt.Errorf("has %d MB, over the limit of %d", size>>20, photofile.MaxBytes>>20)
	}
	content := make([]byte, size)
	if _, err := io.ReadFull(file, content); err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	return content, nil
}

// decodeUnchanged returns photo i, or the problem with its content. As the answer is stored under
// digest, it is an error if the content no longer has that digest.
func decodeUnchanged(photos []datasets.Photo, i int, digest string) (photo image.Image, problem string, err error) {
	content, err := readPhoto(photos[i])
	if err == nil && digestContent(bytes.NewReader(content)) != digest {
		err = errChanged
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s %w", describe(photos, i), err)
	}
	if photo, err = photofile.Decode(content); err != nil {
		problem = err.Error()
	}
	return photo, problem, nil
}

// sortOut parts the usable photos from the others, and tells the user of those.
func sortOut(ctx context.Context, photos []datasets.Photo, items []encoded) (sorted PhotoFeatures) {
	const shown = 5
	for i, item := range items {
		if item.Problem == "" {
			sorted.Used = append(sorted.Used, i)
		} else {
			sorted.Skipped = append(sorted.Skipped, describe(photos, i)+" "+item.Problem)
		}
	}
	if n := len(sorted.Skipped); n > 0 {
		sorted.Notes = append(slices.Clone(sorted.Skipped[:min(n, shown)]), fmt.Sprintf("%d of %d photos cannot be used and are left out", n, len(photos)))
	}
	for _, note := range sorted.Notes {
		progress.Report(ctx, progress.Event{Note: note})
	}
	return sorted
}

func describe(photos []datasets.Photo, i int) string {
	name := "photo " + cmp.Or(photos[i].Path, fmt.Sprint(i))
	if source := photos[i].Source; source != "" && photos[i].Path == "" {
		return source + ": the photo"
	} else if source != "" {
		return source + ": " + name
	}
	return name
}
