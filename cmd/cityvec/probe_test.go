package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/internal/testkit"
)

// The judge prints, under each protocol's name, a header of targets and a row for the neighbours and one for the vectors.
func TestProbeAgreesWithScikitLearnOnChicago(t *testing.T) {
	testkit.FreshStore(t)
	city, vectors := testkit.Shared(t, "cities", "chicago"), testkit.Shared(t, "cities", "chicago", "authors", "dist_mob.csv")
	judged, err := exec.Command(testkit.Python(t, "geopandas", "sklearn"), "-B", testkit.Root("bench", "score.py"), city, vectors).Output()
	sections := strings.Split(strings.TrimSpace(string(judged)), "\n\n")
	if err != nil || len(sections) != 4 {
		t.Fatalf("%v: %s", err, judged)
	}
	for _, section := range sections[1:] {
		lines := strings.Split(section, "\n")
		flags, printed := probeFlags{protocol: lines[0], json: true}, new(bytes.Buffer)
		scores, err := flags.run(t.Context(), city, vectors)
		if err != nil {
			t.Fatal(err)
		}
		var report struct {
			R2       map[string]float64
			Coverage struct{ Scored int }
			Rows     []struct{ R2 map[string]float64 }
		}
		if err := flags.print(printed, scores); err != nil || json.Unmarshal(printed.Bytes(), &report) != nil {
			t.Fatalf("%v: %s", err, printed)
		}
		if report.Coverage.Scored != 1294 {
			t.Errorf("scored %d of the 1294 regions that have a vector", report.Coverage.Scored)
		}
		for i, target := range strings.Fields(lines[1])[:6] {
			for line, got := range map[string]float64{lines[2]: report.Rows[2].R2[target], lines[3]: report.R2[target]} {
				cells := strings.Fields(line)
				if want, _ := strconv.ParseFloat(cells[len(cells)-7+i], 64); math.Abs(got-want) > 0.005 {
					t.Errorf("%s, %s, %s: got %.4f, want %.3f", lines[0], cells[0], target, got, want)
				}
			}
		}
	}
}

func TestProbeNamesWhatIsWrongWithItsArguments(t *testing.T) {
	for cause, flags := range map[string]probeFlags{"sum for counts": {districts: "all"}, "absent.csv": {targets: "absent.csv"}, "vectors.csv": {}} {
		if _, err := flags.run(t.Context(), "demo", "vectors.csv"); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error about %s", err, cause)
		}
	}
}
