package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cityvec/cityvec/progress"
)

func emptyStore(t *testing.T) { t.Setenv("CITYVEC_HOME", t.TempDir()) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func stored(t *testing.T) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(Dir())
	check(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func age(t *testing.T, key Key, by time.Duration) {
	t.Helper()
	check(t, os.Chtimes(key.path(), time.Time{}, time.Now().Add(-by)))
}

func TestDigestsTellContentsApart(t *testing.T) {
	type private struct{ a, b string }
	zero, seen := 0, map[string]any{}
	for _, value := range []any{
		nil, 0, 1, 1.0, false, true, "", "1", &zero, (*int)(nil),
		[]string{"ab", "c"}, []string{"a", "bc"}, []string{"c", "ab"}, private{"ab", "c"}, private{"a", "bc"},
		[]float32{1, 2}, []float32{1, 2.0000002}, [][]int{{1}, {2}}, [][]int{{1, 2}, {}}, [][2]float64{{1, 2}}, [][2]float64{{1, 3}},
		map[string]int{"a": 1, "b": 2}, map[string]int{"a": 2, "b": 1},
	} {
		if other, taken := seen[Digest(value)]; taken {
			t.Errorf("%#v and %#v share a digest", value, other)
		}
		seen[Digest(value)] = value
	}
}

func TestDigestsIgnoreHowContentIsHeld(t *testing.T) {
	up, down, a, b := map[int]int{}, map[int]int{}, 7, 7
	for i := range 100 {
		up[i], down[99-i] = i, 99-i
	}
	for _, pair := range [][2]any{{up, down}, {&a, &b}, {[]int(nil), []int{}}, {[]int{1, 2, 3}[:2], []int{1, 2}}} {
		if Digest(pair[0]) != Digest(pair[1]) {
			t.Errorf("%v has two digests", pair[0])
		}
	}
}

func TestMemoKeepsResultsButNotFailures(t *testing.T) {
	emptyStore(t)
	calls, failure := 0, errors.New("failed")
	for _, want := range []int{1, 2, 2} {
		got, err := Memo(t.Context(), NewKey("count", 1), func() (int, error) {
			if calls++; calls == 1 {
				return calls, failure
			}
			return calls, nil
		})
		if got != want || errors.Is(err, failure) != (want == 1) {
			t.Errorf("got %d and %v, want %d", got, err, want)
		}
	}
}

func TestAnyDamageIsAMiss(t *testing.T) {
	emptyStore(t)
	key, other := Key("a"), Key("b")
	Put(t.Context(), key, []float32{1, 2, 3})
	whole, err := os.ReadFile(key.path())
	check(t, err)
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1 << (i % 8)
		for _, damaged := range [][]byte{whole[:i], flipped, make([]byte, i)} {
			check(t, os.WriteFile(key.path(), damaged, 0o600))
			if got, found := Get[[]float32](key); found {
				t.Fatalf("%x was read as %v", damaged, got)
			}
		}
	}
	check(t, errors.Join(os.WriteFile(key.path(), whole, 0o600), os.WriteFile(other.path(), whole, 0o600)))
	_, intact := Get[[]float32](key)
	_, misnamed := Get[[]float32](other)
	_, mistyped := Get[string](key)
	if !intact || misnamed || mistyped {
		t.Errorf("found intact: %v, under another name: %v, as another type: %v", intact, misnamed, mistyped)
	}
}

func TestTheCapEvictsWhatWasUsedLongestAgo(t *testing.T) {
	emptyStore(t)
	t.Setenv("CITYVEC_STORE_MB", "1")
	for i, key := range []Key{"a", "b", "c"} {
		Put(t.Context(), key, make([]byte, 300_000))
		age(t, key, time.Duration(3-i)*time.Minute)
	}
	Get[[]byte]("a")
	Put(t.Context(), "d", make([]byte, 300_000))
	Put(t.Context(), "too large", make([]byte, 2<<20))
	if got := stored(t); !slices.Equal(got, []string{"a", "c", "d"}) {
		t.Errorf("the store holds %q", got)
	}
}

func TestPartialFilesGoOnceTheirWriterMustBeDead(t *testing.T) {
	emptyStore(t)
	Put(t.Context(), "old", 1)
	stale, live := Key(partialPrefix+"1"), Key(partialPrefix+"2")
	check(t, errors.Join(os.WriteFile(stale.path(), []byte("x"), 0o600), os.WriteFile(live.path(), []byte("x"), 0o600)))
	age(t, stale, 24*time.Hour)
	age(t, "old", 24*time.Hour)
	Put(t.Context(), "new", 2)
	if got := stored(t); !slices.Equal(got, []string{string(live), "new", "old"}) {
		t.Errorf("the store holds %q", got)
	}
}

func TestAStoreThatCannotBeWrittenCostsOneNote(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o400))
	t.Setenv("CITYVEC_HOME", file) // unlike a folder's permissions, this also stops root
	warnOnce = sync.Once{}
	var notes string
	ctx := progress.WithHook(t.Context(), func(e progress.Event) { notes += e.Note })
	for want := range 2 {
		if got, err := Memo(ctx, "key", func() (int, error) { return want, nil }); got != want || err != nil {
			t.Errorf("got %d and %v", got, err)
		}
	}
	if strings.Count(notes, "cannot be stored") != 1 {
		t.Errorf("the notes are %q", notes)
	}
}

func TestReadersSeeOnlyWholeEntriesWhileOthersWrite(t *testing.T) {
	emptyStore(t)
	var group sync.WaitGroup
	for writer := range byte(4) {
		group.Go(func() {
			for range 20 {
				Put(t.Context(), "key", bytes.Repeat([]byte{writer}, 100_000))
				if got, found := Get[[]byte]("key"); !found || bytes.Count(got, got[:1]) != 100_000 {
					t.Error("an entry was missing or mixed")
				}
			}
		})
	}
	group.Wait()
}
