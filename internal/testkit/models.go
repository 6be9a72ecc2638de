package testkit

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// ShareModels keeps downloaded models where Python keeps them, so that they outlast a test's store.
func ShareModels() {
	home, err := os.UserHomeDir()
	if err == nil && os.Getenv("HF_HUB_CACHE")+os.Getenv("HF_HOME") == "" {
		_ = os.Setenv("HF_HUB_CACHE", filepath.Join(home, ".cache", "huggingface", "hub")) // the name is valid
	}
}

// SkipIfModelUnreachable treats a failure as Unavailable does, if its message is that of a pretrained model
// that cannot be reached.
func SkipIfModelUnreachable(t testing.TB, failure string) {
	t.Helper()
	if reason := regexp.MustCompile(`model "[^"]+": .*cannot be downloaded.*`).FindString(failure); reason != "" {
		Unavailable(t, reason)
	}
}
