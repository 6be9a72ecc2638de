package encoders

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/store"
)

// digestFiles hashes each file's content, giving "" for one that is too large or cannot be read.
// While the files' sizes and times stay the same, they are not read again.
func digestFiles(ctx context.Context, paths []string, maxBytes int64) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	stamps := make([][3]int64, len(paths))
	settled := true
	for i, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamps[i] = [3]int64{info.Size(), info.ModTime().UnixNano(), int64(info.Mode())}
			// A file this young could change again within one tick of its file system's clock.
			settled = settled && time.Since(info.ModTime()).Abs() > 2*time.Second
		}
	}
	folder, _ := os.Getwd() // paths may be relative
	key := store.NewKey("digests", folder, paths, stamps, maxBytes)
	known, _ := store.Get[[]string](key)
	digests := make([]string, len(paths))
	copy(digests, known)
	parallel.For(len(paths), func(i int) {
		if digests[i] == "" && ctx.Err() == nil { // a failure to read may have passed
			digests[i] = digestFile(paths[i], maxBytes)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if settled && !slices.Equal(digests, known) {
		store.Put(ctx, key, digests)
	}
	return digests, nil
}

func digestTogether(paths ...string) string {
	digests, _ := digestFiles(context.Background(), paths, math.MaxInt64) // only cancelling makes it fail
	return store.Digest(digests)
}

func digestFile(path string, maxBytes int64) string {
	file, size, err := openRegular(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	if size > maxBytes {
		return ""
	}
	return digestContent(file)
}

func digestContent(content io.Reader) string {
	hash := sha256.New()
	if _, err := io.Copy(hash, content); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// openRegular refuses folders, and pipes and devices, which might never end.
func openRegular(path string) (file *os.File, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, errors.Unwrap(err)
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("it is not a file")
	}
	file, err = os.Open(path)
	return file, info.Size(), errors.Unwrap(err)
}
