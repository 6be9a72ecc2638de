package main

import (
	"bytes"
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/testkit"
)

func TestCheckPrintsTheReportAndDrawsTheMap(t *testing.T) {
	testkit.FreshStore(t)
	folder, picture, printed := t.TempDir(), filepath.Join(t.TempDir(), "coverage.png"), new(bytes.Buffer)
	if err := datasets.Demo(1, 12).Save(folder); err != nil {
		t.Fatal(err)
	}
	root.SetArgs([]string{"check", folder, "--json", "--map", picture})
	root.SetOut(printed)
	defer root.SetOut(nil)
	if err := root.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	var report datasets.Report
	if err := json.Unmarshal(printed.Bytes(), &report); err != nil || !report.Synthetic || report.Layers[0].Joined != 12 || len(report.Coverage.IDs) != 12 {
		t.Errorf("%v: %s", err, printed)
	}
	drawn, _ := os.ReadFile(picture)
	if _, err := png.DecodeConfig(bytes.NewReader(drawn)); err != nil {
		t.Error(err)
	}
}
