package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/progress"
)

// runEmbed runs the command, and returns its notes and whether any training began.
func runEmbed(t *testing.T, args ...string) (notes []string, trained bool, err error) {
	t.Helper()
	command := embedCommand()
	command.SetArgs(args)
	command.SetOut(io.Discard)
	command.SetErr(io.Discard)
	err = command.ExecuteContext(progress.WithHook(t.Context(), func(e progress.Event) {
		if trained = trained || e.Unit == "epochs"; e.Note != "" {
			notes = append(notes, e.Note)
		}
	}))
	return notes, trained, err
}

// smallCity saves a city that needs no pretrained model: its photos have features, and it has no texts.
func smallCity(t *testing.T) (*datasets.City, string) {
	t.Helper()
	testkit.FreshStore(t)
	t.Setenv("CITYVEC_BACKEND", "go") // which compiles at once
	city, folder := datasets.Demo(1, 30), filepath.Join(t.TempDir(), "town")
	city.POIs, city.POICounts = nil, nil
	for k := range city.Photos {
		city.Photos[k].Image = nil
	}
	for i := range city.Residences {
		city.Residences[i].Text = ""
	}
	if err := city.Save(folder); err != nil {
		t.Fatal(err)
	}
	return city, folder
}

func TestEmbedWritesWhatTheFlagsAskFor(t *testing.T) {
	city, folder := smallCity(t)
	start := filepath.Join(t.TempDir(), "start.csv")
	for _, c := range []struct {
		out, flags string
		level      datasets.Level
		width      int
	}{
		{start, "--recipe paper --epochs 1 --edges=", datasets.Region, 200},
		{"a.cityvec", "--recipe paper --epochs 1 --edges dist --level district --start " + start, datasets.District, 400},
		{"b.cityvec", "--method curegraph --recipe paper --epochs 0 --variant e --level region", datasets.Region, 128},
		{"narrow.csv", "--epochs 1 --width 24", datasets.Region, 24},
		{"c.csv", "--method urban2vec --epochs 1", datasets.Region, 200},
		{"d.csv", "--method gae --epochs 1 --edges dist,mob --level district", datasets.District, 200},
		{"e.csv", "--method line --epochs 1 --level circle", datasets.Circle, 128},
		{"f.csv", "--method node2vec --epochs 1 --variant untrained", datasets.Region, 200},
		{"g.csv", "--method gat --epochs 1", datasets.Circle, 128},
		{"h.csv", "--method mvgjr --epochs 1 --recipe paper", datasets.Region, 200},
		{"i.csv", "--method musecl --epochs 1 --level circle", datasets.Circle, 128},
	} {
		if c.out != start {
			c.out = filepath.Join(t.TempDir(), c.out)
		}
		if _, _, err := runEmbed(t, append(strings.Fields(c.flags), folder, "--seed", "3", "-o", c.out)...); err != nil {
			t.Fatalf("%s: %v", c.flags, err)
		}
		got, err := embedding.Load(c.out)
		if err != nil {
			t.Fatal(err)
		}
		ids, _ := city.Centres(c.level)
		if got.Level != c.level || got.Cols != c.width || got.Provenance.Seed != 3 || !slices.Contains(ids, got.IDs[0]) {
			t.Errorf("%s: got %v, with ids like %q", c.flags, got, got.IDs[0])
		}
	}
}

func TestEmbedRefusesBeforeTraining(t *testing.T) {
	_, folder := smallCity(t)
	t.Chdir(t.TempDir())
	for flags, cause := range map[string]string{
		"--method gae --epochs 1":                    `"out" not set`,
		"-o v.txt":                                   "end its name in",
		"-o absent/v.csv":                            "absent",
		"-o v.csv --method word2vec":                 "curegraph",
		"-o v.csv --recipe best":                     "give paper or default",
		"-o v.csv --level tract":                     "not circle, region or district",
		"-o v.csv --level circle":                    "finer",
		"-o v.csv --edges roads":                     `no edge layer "roads"`,
		"-o v.csv --epochs -1":                       "epochs",
		"-o v.csv --start absent.csv":                "absent.csv",
		"-o v.csv --method curegraph --edges dist":   "--edges has no effect",
		"-o v.csv --method curegraph --start in.csv": "--start has no effect",
		"-o v.csv --method line --start in.csv":      "--start has no effect",
		"-o v.csv --method mvgjr --edges mob":        "--edges has no effect",
	} {
		if _, trained, err := runEmbed(t, append(strings.Fields(flags), folder)...); err == nil || !strings.Contains(err.Error(), cause) || trained {
			t.Errorf("%s: trained %v, and got %v; want an error about %s", flags, trained, err, cause)
		}
	}
}

func TestEmbedGivesEachNoteOnceWhetherOrNotItTrains(t *testing.T) {
	city, folder := smallCity(t)
	a, b := city.Regions[0].ID, city.Regions[1].ID
	start, out := filepath.Join(t.TempDir(), "start.csv"), filepath.Join(t.TempDir(), "v.csv")
	flows, _ := filepath.Glob(filepath.Join(folder, "flows.*"))
	if len(flows) != 1 || os.Remove(flows[0]) != nil ||
		os.WriteFile(filepath.Join(folder, "flows.csv"), []byte("from,to,weight\n"+strings.Repeat(a+","+b+",2\n", 30)+b+","+a+",\n"), 0o600) != nil ||
		os.WriteFile(start, []byte("id,e0,e1\n"+a+",1,2\n"), 0o600) != nil {
		t.Fatal("cannot write the inputs")
	}
	for _, fresh := range []bool{true, false} {
		notes, trained, err := runEmbed(t, folder, "-o", out, "--recipe", "paper", "--epochs", "1", "--start", start)
		if err != nil || trained != fresh {
			t.Fatalf("trained %v, want %v: %v", trained, fresh, err)
		}
		for _, part := range []string{"dropped", "have a starting vector"} {
			if all := strings.Join(notes, "\n"); strings.Count(all, part) != 1 {
				t.Errorf("want %q once, in:\n%s", part, all)
			}
		}
	}
}
