package encoders

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"os"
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
	read := func() ([]string, error) {
		digests := make([]string, len(paths))
		parallel.For(len(paths), func(i int) {
			if ctx.Err() == nil {
				digests[i] = digestFile(paths[i], maxBytes)
			}
		})
		return digests, ctx.Err()
	}
	if !settled {
		return read()
	}
	folder, _ := os.Getwd() // paths may be relative
	return store.Memo(ctx, store.NewKey("digests", folder, paths, stamps, maxBytes), read)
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
