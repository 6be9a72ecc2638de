package encoders

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/encoders/internal/checkpoint"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/progress"
)

// deadHub puts a server that has nothing in Hugging Face's place, and counts its requests.
func deadHub(t *testing.T) *atomic.Int64 {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.NotFound(w, r)
	}))
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL)
	return &requests
}

// edited returns a folder with a model in which one file has changed. If change returns nil, the file is gone.
func edited(t *testing.T, model Model, file string, change func([]byte) []byte) Model {
	from, to := must(checkpoint.Find(t.Context(), string(model))), t.TempDir()
	for _, path := range from.Paths() {
		name := must(filepath.Rel(string(from), path))
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(to, name)), 0o700))
		if name != file {
			must(0, os.Symlink(path, filepath.Join(to, name)))
		} else if content := change(must(os.ReadFile(path))); content != nil {
			must(0, os.WriteFile(filepath.Join(to, name), content, 0o600))
		}
	}
	return Model(to)
}

func replacing(old, replacement string) func([]byte) []byte {
	return func(content []byte) []byte { return bytes.Replace(content, []byte(old), []byte(replacement), 1) }
}

func TestABadModelIsAnErrorThatNamesTheCause(t *testing.T) {
	const weights, missing = "model.safetensors", "encoder.layer.3.output.dense.weight"
	gone := func([]byte) []byte { return nil }
	for cause, opts := range map[string][]Option{
		"lacks the weight " + missing:   {Using(edited(t, MiniLM, weights, replacing(missing, strings.ToUpper(missing))))},
		"cannot be read; get the model": {Using(edited(t, MiniLM, weights, func(b []byte) []byte { return b[:1<<20] }))},
		"is damaged":                    {Using(edited(t, MiniLM, weights, func([]byte) []byte { return []byte("version https://git-lfs") }))},
		"neither model.safetensors":     {Using(edited(t, MiniLM, weights, gone))},
		"neither tokenizer.json":        {Using(edited(t, MiniLM, "tokenizer.json", gone))},
		"has shape [1536 384]":          {Using(edited(t, MiniLM, "config.json", replacing("1536", "1000")))},
		"config.json cannot be read":    {Using(edited(t, MiniLM, "config.json", replacing("{", "")))},
		"Dense module":                  {Using(edited(t, MiniLM, "modules.json", replacing("models.Normalize", "models.Dense")))},
		"cannot read texts":             {Using(ResNet18)},
		"has no config.json":            {Using(Model(t.TempDir()))},
		"no such folder":                {Using("./my/model")},
		"3 to 512 tokens":               {MaxTokens(600)},
		"tuned weights lack":            {Tuned(map[string]matrix.Dense{"text/other": {}})},
	} {
		_, err := EncodeTexts(t.Context(), []string{"park"}, opts...)
		wantError(t, err, cause)
	}
	const statistic = "embedder.normalization.running_var"
	for cause, opt := range map[string]Option{
		"lacks the weight embedder." + statistic: Using(edited(t, ResNet18, weights, replacing(statistic, strings.ToUpper(statistic)))),
		"no preprocessor_config.json":            Using(edited(t, ResNet18, "preprocessor_config.json", gone)),
		"cannot read photos":                     Using(MiniLM),
		"32 to 1024 pixels":                      Pixels(8),
	} {
		_, err := EncodePhotos(t.Context(), []datasets.Photo{{Image: picture(1)}}, opt)
		wantError(t, err, cause)
	}
}

func TestAFetchedModelNeedsNoNetwork(t *testing.T) {
	must(0, Fetch(t.Context()))
	testkit.FreshStore(t)
	requests := deadHub(t)
	must(EncodeTexts(t.Context(), []string{"park"}))
	if requests.Load() > 0 {
		t.Errorf("made %d requests", requests.Load())
	}
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	wantError(t, Fetch(t.Context(), "nobody/nothing"), `"nobody/nothing"`, "cannot be downloaded")
}

func TestADownloadShowsProgressAndLandsInTheHome(t *testing.T) {
	seen := make(chan struct{}, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", filepath.Base(r.URL.Path))
		switch {
		case strings.HasPrefix(r.URL.Path, "/api/"):
			must(w.Write([]byte(`{"sha": "abc", "siblings": [{"rfilename": "config.json"}, {"rfilename": "model.safetensors", "size": 2000}]}`)))
		case r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, ".safetensors"):
			must(w.Write(make([]byte, 1000)))
			w.(http.Flusher).Flush()
			select {
			case <-seen:
			case <-time.After(10 * time.Second):
				t.Error("half a download was never reported")
			}
			must(w.Write(make([]byte, 1000)))
		}
	}))
	defer server.Close()
	home := t.TempDir()
	for name, value := range map[string]string{"HF_ENDPOINT": server.URL, "HF_HUB_CACHE": "", "HF_HOME": "", "CITYVEC_HOME": home} {
		t.Setenv(name, value)
	}
	var last progress.Event
	must(0, Fetch(progress.WithHook(t.Context(), func(e progress.Event) {
		if last = e; e.Done == 1000 && e.Total == 2000 {
			seen <- struct{}{}
		}
	}), "some/model"))
	if files := must(filepath.Glob(home + "/models/*/snapshots/abc/*")); len(files) != 2 || last.Done != 2000 {
		t.Errorf("downloaded %v, ending with %+v", files, last)
	}
}

func TestAFoldersDigestFollowsItsContent(t *testing.T) {
	a, b := edited(t, MiniLM, "", nil), edited(t, MiniLM, "", nil)
	changed := edited(t, MiniLM, "sentence_bert_config.json", replacing("256", "128"))
	if a.Digest() != b.Digest() || a.Digest() == changed.Digest() || MiniLM.Digest() == BERT.Digest() {
		t.Error(a.Digest(), b.Digest(), changed.Digest(), MiniLM.Digest(), BERT.Digest())
	}
}
