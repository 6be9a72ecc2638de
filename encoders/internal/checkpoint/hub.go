package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/gomlx/go-huggingface/hub"

	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/progress"
)

// Local returns the folder that name stands for, if it stands for one.
func Local(name string) (Folder, bool) {
	if rest, found := strings.CutPrefix(name, "~/"); found {
		home, _ := os.UserHomeDir()
		name = filepath.Join(home, rest)
	}
	info, err := os.Stat(name)
	return Folder(name), err == nil && info.IsDir()
}

// Find returns the folder of a model, after downloading what is missing of it. Name is a folder,
// or a Hugging Face name with an optional "@revision". A model that is here needs no network.
func Find(ctx context.Context, name string) (Folder, error) {
	if folder, found := Local(name); found {
		if !folder.Has(Config) {
			return "", fmt.Errorf("the folder has no %s; name the folder that save_pretrained wrote", Config)
		}
		return folder, nil
	}
	if hubName, _ := regexp.MatchString(`^\w[\w.-]*(/\w[\w.-]*)?(@\w[\w.-]*)?$`, name); !hubName {
		return "", errors.New("there is no such folder, and it is not a Hugging Face name such as google-bert/bert-base-uncased")
	}
	id, revision, pinned := strings.Cut(name, "@")
	repo := hub.New(id).WithCacheDir(cacheDir()).WithProgressBar(false)
	if pinned {
		repo.WithRevision(revision)
	}
	folder, err := download(ctx, repo)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", fmt.Errorf("it is not a folder and cannot be downloaded (check the name and the network, or run `cityvec fetch` while online): %w", err)
	}
	return folder, nil
}

// cacheDir shares Python's downloads where the user has said where those are.
func cacheDir() string {
	if dir := os.Getenv("HF_HUB_CACHE"); dir != "" {
		return dir
	}
	if home := os.Getenv("HF_HOME"); home != "" {
		return filepath.Join(home, "hub")
	}
	return filepath.Join(store.Home(), "models")
}

func download(ctx context.Context, repo *hub.Repo) (Folder, error) {
	if err := await(ctx, func() error { return repo.DownloadInfo(false) }, func() {}); err != nil {
		return "", err
	}
	if !repo.HasFile(Config) {
		return "", fmt.Errorf("it has no %s", Config)
	}
	cache, err := repo.CacheDir()
	if err != nil {
		return "", err
	}
	files := needed(repo.HasFile)
	event := progress.Event{Task: "Downloading " + repo.ID, Total: weightBytes(repo.Info(), files[len(files)-1]), Unit: "bytes"}
	var paths []string
	err = await(ctx, func() (err error) {
		paths, err = repo.DownloadFilesCtx(ctx, files...)
		return err
	}, func() {
		// The client has no hook for progress, so watch its unfinished files grow.
		event.Done = max(event.Done, partialBytes(cache))
		event.Total = max(event.Total, event.Done+1)
		progress.Report(ctx, event)
	})
	if event.Done > 0 {
		event.Done = event.Total
		progress.Report(ctx, event)
	}
	if err != nil {
		return "", err
	}
	return Folder(filepath.Dir(paths[0])), nil
}

// await runs work, which may be deaf to ctx, and calls tick meanwhile.
func await(ctx context.Context, work func() error, tick func()) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	for ticks := time.Tick(200 * time.Millisecond); ; {
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
			tick()
		}
	}
}

func weightBytes(info *hub.RepoInfo, file string) int {
	for _, sibling := range info.Siblings {
		if sibling.Name == file && sibling.Size > 0 {
			return int(sibling.Size)
		}
	}
	return 4 * int(info.SafeTensors.Total)
}

func partialBytes(cache string) (size int) {
	blobs, _ := os.ReadDir(filepath.Join(cache, "blobs"))
	for _, blob := range blobs {
		if info, err := blob.Info(); err == nil && strings.HasSuffix(blob.Name(), ".part") {
			size += int(info.Size())
		}
	}
	return size
}
