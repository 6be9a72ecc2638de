package download

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/progress"
)

func TestMain(m *testing.M) {
	firstPause = time.Millisecond
	testkit.Main(m)
}

type fault func(w http.ResponseWriter, r *http.Request, content []byte)

var faults = map[string]fault{
	"cut off": func(w http.ResponseWriter, _ *http.Request, content []byte) {
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		_, _ = w.Write(content[:len(content)/2])
	},
	"altered": func(w http.ResponseWriter, _ *http.Request, content []byte) { _, _ = w.Write(append(content[1:], '!')) },
	"503":     func(w http.ResponseWriter, _ *http.Request, _ []byte) { w.WriteHeader(http.StatusServiceUnavailable) },
}

// serve puts the mirror on a loopback server whose first replies go wrong. It returns one of its
// files, and the count of requests.
func serve(t *testing.T, replies int, wrong fault) (File, *atomic.Int32) {
	mirror := testkit.Shared(t, "mirror")
	file := File{Name: "MiRuacle24/HAFusion/73fbe911901ada71bb40129e19d86dedb9b9602c/data_NY/mob-adj.npy"}
	content, err := os.ReadFile(filepath.Join(mirror, file.Name))
	if err != nil {
		t.Fatal(err)
	}
	file.SHA256 = fmt.Sprintf("%x", sha256.Sum256(content))
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if int(requests.Add(1)) <= replies {
			wrong(w, r, content[:len(content):len(content)])
		} else {
			http.FileServer(http.Dir(mirror)).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("CITYVEC_MIRROR", server.URL)
	testkit.FreshStore(t)
	return file, &requests
}

func wantNothingKept(t *testing.T, file File, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error that says %q", err, part)
		}
	}
	if left, _ := os.ReadDir(filepath.Dir(file.Path())); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func TestRetriesAndThenRefuses(t *testing.T) {
	for name, wrong := range faults {
		file, requests := serve(t, attempts-1, wrong)
		if err := Get(t.Context(), "town", file); err != nil || !file.Present() || requests.Load() != attempts {
			t.Errorf("%s: got %v after %d requests", name, err, requests.Load())
		}
		file, _ = serve(t, attempts, wrong)
		wantNothingKept(t, file, Get(t.Context(), "town", file), name, file.Path(), "cityvec fetch town", origin+"/"+file.Name)
	}
}

func TestAFileWithNoChecksumMustStillBeWhole(t *testing.T) {
	page := func(w http.ResponseWriter, _ *http.Request, _ []byte) { fmt.Fprint(w, "<html>Welcome to the library") }
	for want, wrong := range map[string]fault{"cut off": faults["cut off"], "sign in": page} {
		file, _ := serve(t, attempts, wrong)
		file.SHA256 = ""
		wantNothingKept(t, file, Get(t.Context(), "town", file), want)
	}
}

func TestFetchesOnceAndMendsADamagedCopy(t *testing.T) {
	file, requests := serve(t, 0, nil)
	var last progress.Event
	ctx := progress.WithHook(t.Context(), func(event progress.Event) { last = event })
	if err := errors.Join(Get(ctx, "town", file), Get(ctx, "town", file)); err != nil || requests.Load() != 1 || last.Done != 1 {
		t.Fatalf("got %v after %d requests, and %+v", err, requests.Load(), last)
	}
	if err := errors.Join(os.Truncate(file.Path(), 10), Get(ctx, "town", file)); err != nil || !file.Present() {
		t.Errorf("the damaged copy stayed: %v", err)
	}
}

func TestAMissingFileIsNotAskedForAgain(t *testing.T) {
	_, requests := serve(t, 0, nil)
	wantNothingKept(t, File{Name: "a/b"}, Get(t.Context(), "town", File{Name: "a/b"}), "404")
	if err := Get(t.Context(), "town", File{Name: "a/b", Optional: true}); err != nil || requests.Load() != 2 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestStopsWaitingForASilentServer(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	file, _ := serve(t, 99, func(w http.ResponseWriter, r *http.Request, content []byte) {
		_, _ = w.Write(content[:9000])
		interrupt()
		<-r.Context().Done()
	})
	wantNothingKept(t, file, Get(ctx, "town", file), context.Canceled.Error())
	defer func(was time.Duration) { patience = was }(patience)
	patience = 20 * time.Millisecond
	wantNothingKept(t, file, Get(t.Context(), "town", file), "sent nothing")
}
