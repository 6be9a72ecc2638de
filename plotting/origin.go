package plotting

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
)

// from starts the settings of a result's figure or table with the caveats that it must carry.
func from(origin eval.Origin, targets ...eval.Target) settings {
	notes := caveats(origin.Synthetic)
	var simulated []string
	for _, target := range targets {
		if target.Simulated && !origin.Synthetic {
			simulated = append(simulated, target.Name)
		}
	}
	if simulated != nil {
		notes = append(notes, simulatedNote(strings.Join(simulated, ", ")))
	}
	return settings{notes: append(notes, lists.Map(origin.Notes, sentence)...)}
}

func (s settings) headed(format string, values ...any) settings {
	s.title = fmt.Sprintf(format, values...)
	return s
}

// sentence ends a note with a full stop, so that several can run on.
func sentence(note string) string {
	if note == "" || strings.HasSuffix(note, ".") {
		return note
	}
	return note + "."
}

func provenanceOf(origin eval.Origin) []string {
	return distinct(lists.Map(origin.Provenance, describe))
}

// describe puts all that is known of how vectors were made on one line.
func describe(p embedding.Provenance) string {
	var facts []string
	add := func(name, value string) {
		if value != "" {
			facts = append(facts, name+" "+value)
		}
	}
	add("method", p.Method)
	add("recipe", p.Recipe)
	add("city", p.City)
	add("inputs", p.Inputs)
	add("options", strings.Join(lists.Map(slices.Sorted(maps.Keys(p.Options)), func(name string) string { return name + "=" + p.Options[name] }), ", "))
	add("seed", fmt.Sprint(p.Seed))
	add("cityvec", p.Version)
	add("backend", p.Backend)
	return sentence(strings.Join(append(facts, p.Notes...), "; "))
}

func coverageNote(c eval.Coverage, origin eval.Origin) string {
	var gaps []string
	for _, gap := range []struct {
		n    int
		what string
	}{{c.NoVector, "with no vector"}, {c.NoLabel, "with no label"}, {c.UnknownVectors, "vectors with an unknown id"}, {c.UnknownLabels, "labels with an unknown id"}} {
		if gap.n > 0 {
			gaps = append(gaps, decimal(float64(gap.n), 0)+" "+gap.what)
		}
	}
	note := "Scored on " + count(c.Scored, string(origin.Level))
	if gaps != nil {
		note += "; left out: " + strings.Join(gaps, ", ")
	}
	return note + "."
}

func errNoResult(what, source string) error {
	return fmt.Errorf("there are no %s to show: get them from %s, and check its error", what, source)
}
