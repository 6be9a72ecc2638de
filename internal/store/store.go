// Package store keeps the results of slow calls on disk, because every notebook cell is a new
// process. It is only a cache: an entry that is missing or damaged is computed again, and a store
// that cannot be written costs time and nothing else.
package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/cityvec/cityvec/progress"
)

// Home returns the folder that holds the store and downloads: CITYVEC_HOME, or else cityvec in
// the user's cache folder.
func Home() string {
	if home := os.Getenv("CITYVEC_HOME"); home != "" {
		return home
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return ".cityvec"
	}
	return filepath.Join(cache, "cityvec")
}

// Dir returns the folder of stored runs.
func Dir() string { return filepath.Join(Home(), "runs") }

// Key names one stored result.
type Key string

// NewKey names the result of a kind of call on the given inputs, by this version of the library.
// The inputs must cover all that the result depends on: data, options, seed and backend.
func NewKey(kind string, inputs ...any) Key {
	return Key(kind + "-" + Digest(sourceDigest(), inputs))
}

// Memo returns the result stored under key, or computes and stores it. Only exported fields are
// kept, as encoding/gob has it.
func Memo[T any](ctx context.Context, key Key, compute func() (T, error)) (T, error) {
	if result, found := Get[T](key); found {
		return result, nil
	}
	result, err := compute()
	if err == nil {
		Put(ctx, key, result)
	}
	return result, err
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Get returns the result stored under key, if there is an undamaged one.
func Get[T any](key Key) (result T, found bool) {
	payload, found := GetBytes(key)
	if !found || gob.NewDecoder(bytes.NewReader(payload)).Decode(&result) != nil {
		return *new(T), false
	}
	return result, true
}

// GetBytes is Get for what PutBytes stored.
func GetBytes(key Key) (payload []byte, found bool) {
	entry, err := os.ReadFile(key.path())
	end := len(entry) - crc32.Size
	if err != nil || end < 0 || binary.LittleEndian.Uint32(entry[end:]) != key.checksum(entry[:end]) {
		return nil, false
	}
	_ = os.Chtimes(key.path(), time.Time{}, time.Now()) // eviction goes by last use
	return entry[:end], true
}

// Put stores a result. The first failure in a process is reported as a note.
func Put(ctx context.Context, key Key, result any) {
	var payload bytes.Buffer
	if err := gob.NewEncoder(&payload).Encode(result); err != nil {
		warn(ctx, err)
		return
	}
	PutBytes(ctx, key, payload.Bytes())
}

// PutBytes is Put for a result that is encoded already.
func PutBytes(ctx context.Context, key Key, payload []byte) {
	if err := write(key, payload); err != nil {
		warn(ctx, err)
	}
}

var warnOnce sync.Once

func warn(ctx context.Context, err error) {
	warnOnce.Do(func() {
		progress.Report(ctx, progress.Event{Note: fmt.Sprintf("results cannot be stored, so each run will compute them again: %v", err)})
	})
}

// Delete removes an entry that is no longer needed, such as a finished run's checkpoint.
func Delete(key Key) { _ = os.Remove(key.path()) }

func write(key Key, payload []byte) error {
	if err := makeRoom(int64(len(payload) + crc32.Size)); err != nil {
		return err
	}
	// No fsync: after a power cut the checksum rejects what did not reach the disk.
	partial, err := os.CreateTemp(Dir(), partialPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = partial.Write(payload)
	if err := cmp.Or(err, binary.Write(partial, binary.LittleEndian, key.checksum(payload)), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), key.path())
}

func (k Key) path() string { return filepath.Join(Dir(), string(k)) }

// checksum covers the key too, so that an entry under another's name counts as damaged.
func (k Key) checksum(payload []byte) uint32 {
	return crc32.Update(crc32.Checksum([]byte(k), castagnoli), castagnoli, payload)
}
