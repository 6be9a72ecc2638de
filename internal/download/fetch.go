package download

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cityvec/cityvec/internal/export"
)

const (
	attempts = 4
	maxBytes = 1 << 30 // the catalogue's largest known file takes 4 MB
)

// Variables, so that tests need not wait.
var (
	firstPause = 500 * time.Millisecond // doubled after each attempt
	patience   = 30 * time.Second       // with a server that sends nothing
)

var errAltered = errors.New("what arrived does not match its checksum, so it was altered or is another file")

// final is a failure that another attempt would repeat.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

func (f File) fetch(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(f.Path()), 0o777); err != nil {
		return err
	}
	base := cmp.Or(os.Getenv("CITYVEC_MIRROR"), origin)
	if !strings.HasPrefix(base, "http://") && !strings.HasPrefix(base, "https://") {
		return f.copyFrom(base)
	}
	for attempt := 1; ; attempt++ {
		err := f.request(ctx, f.under(base))
		if _, isFinal := errors.AsType[final](err); err == nil || isFinal || attempt == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(firstPause << (attempt - 1)):
		}
	}
}

func (f File) copyFrom(mirror string) error {
	source, err := os.Open(filepath.Join(mirror, filepath.FromSlash(f.Name)))
	if err != nil {
		return fmt.Errorf("CITYVEC_MIRROR does not have it: %w", err)
	}
	defer source.Close()
	return f.keep(source)
}

func (f File) request(ctx context.Context, address string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patience, func() { cancel(fmt.Errorf("the server sent nothing for %v", patience)) })
	defer watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return final{err}
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	switch status := reply.StatusCode; {
	case status == http.StatusNotFound:
		return final{fmt.Errorf("%s answered %s: %w", request.Host, reply.Status, fs.ErrNotExist)}
	case status == http.StatusTooManyRequests || status >= 500:
		return fmt.Errorf("%s answered %s", request.Host, reply.Status)
	case status != http.StatusOK:
		return final{fmt.Errorf("%s answered %s", request.Host, reply.Status)}
	case strings.HasPrefix(reply.Header.Get("Content-Type"), "text/html"):
		return final{errors.New("a web page came in its place: the network may want you to sign in")}
	}
	return f.keep(watched{reply.Body, watchdog})
}

// keep checks content before it takes the file's name.
func (f File) keep(content io.Reader) error {
	return export.File(f.Path(), func(file io.Writer) error {
		hash := sha256.New()
		size, err := io.Copy(io.MultiWriter(file, hash), io.LimitReader(content, maxBytes+1))
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("the reply was cut off after %d bytes", size)
		case err != nil:
			return err
		case size > maxBytes:
			return final{fmt.Errorf("it is larger than the limit of %d GiB", maxBytes>>30)}
		case f.SHA256 != "" && f.SHA256 != hex.EncodeToString(hash.Sum(nil)):
			return errAltered
		}
		return nil
	})
}

// watched holds the watchdog off for as long as bytes arrive.
type watched struct {
	io.Reader
	watchdog *time.Timer
}

func (w watched) Read(p []byte) (int, error) {
	w.watchdog.Reset(patience)
	return w.Reader.Read(p)
}
