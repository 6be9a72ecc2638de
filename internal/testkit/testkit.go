// Package testkit holds what the tests of all packages share: a scratch store, the oracle's
// expected values, and the way to real cities.
package testkit

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Main runs a package's tests with an empty CITYVEC_HOME. Call it from TestMain.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "cityvec-test-")
	if err == nil {
		err = os.Setenv("CITYVEC_HOME", home)
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	m.Run()
}

// FreshStore gives the rest of a test an empty store, so that a repeated call really computes.
func FreshStore(t testing.TB) { t.Setenv("CITYVEC_HOME", t.TempDir()) }

// Root returns the path of a file in the checkout.
func Root(path ...string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", filepath.Join(path...))
}

// Shared returns the path of real data in ../shared, and treats its absence as Unavailable does.
func Shared(t testing.TB, path ...string) string {
	t.Helper()
	full := Root("..", "shared", filepath.Join(path...))
	if _, err := os.Stat(full); err != nil {
		Unavailable(t, "real data is not beside the checkout: "+err.Error())
	}
	return full
}

// Unavailable skips a test for want of something, except in CI, where every test must run.
func Unavailable(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
