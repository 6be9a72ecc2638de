package store

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	defaultCapMB  = 4096
	partialPrefix = ".partial-"
	abandoned     = time.Hour // the age at which a partial file's writer must have been killed
)

// makeRoom removes the entries used longest ago until size more bytes fit under the cap.
func makeRoom(size int64) error {
	capMB := int64(defaultCapMB)
	if setting := os.Getenv("CITYVEC_STORE_MB"); setting != "" {
		var err error
		if capMB, err = strconv.ParseInt(setting, 10, 32); err != nil {
			return fmt.Errorf("CITYVEC_STORE_MB is %q, not a whole number of megabytes", setting)
		}
	}
	if size > capMB<<20 {
		return fmt.Errorf("a result of %.1f MB exceeds the cap of %d MB; raise CITYVEC_STORE_MB", float64(size)/(1<<20), capMB)
	}
	if err := os.MkdirAll(Dir(), 0o700); err != nil {
		return err
	}
	listing, err := os.ReadDir(Dir())
	if err != nil {
		return err
	}
	var entries []fs.FileInfo
	for _, file := range listing {
		switch info, err := file.Info(); {
		case err != nil: // another kernel has just evicted it
		case strings.HasPrefix(file.Name(), partialPrefix) && time.Since(info.ModTime()) > abandoned:
			Delete(Key(file.Name()))
		default:
			entries = append(entries, info)
			size += info.Size()
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, entry := range entries {
		if size <= capMB<<20 {
			break
		}
		Delete(Key(entry.Name()))
		size -= entry.Size()
	}
	return nil
}
