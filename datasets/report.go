package datasets

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"
)

// Report says what was read, joined and dropped, and where the city has gaps.
type Report struct {
	City      string
	Synthetic bool
	Layers    []LayerReport
	Coverage  Table    // per region (per district in a city with none), how much each layer holds
	Empty     []string // rows of Coverage that no layer reaches
	Islands   []string // rows of Coverage that touch no other
	Notes     []string // choices made while reading, and doubts
}

// LayerReport accounts for the rows of one layer: Read = Joined + Outside + all that were dropped.
type LayerReport struct {
	Name, File string
	Read       int
	Joined     int
	Outside    int // points in no region; they stay in the city, where a living circle may reach them
	Dropped    []Drop
}

// Drop counts the rows that were left out for one reason.
type Drop struct {
	Reason string
	Rows   int
	First  string // where the first of them is
}

// DroppedRows returns the number of rows that were left out, for whatever reason.
func (l LayerReport) DroppedRows() (rows int) {
	for _, drop := range l.Dropped {
		rows += drop.Rows
	}
	return rows
}

// Title names the city, and says so if it is made up.
func (r Report) Title() string {
	if r.Synthetic {
		return r.City + " (synthetic data)"
	}
	return r.City
}

// Findings returns, as sentences, all that the counts of Layers do not say.
func (r Report) Findings() []string {
	var findings []string
	for _, layer := range r.Layers {
		for _, drop := range layer.Dropped {
			finding := fmt.Sprintf("%s: dropped %d: %s", cmp.Or(layer.File, layer.Name), drop.Rows, drop.Reason)
			if drop.First != "" {
				finding += " (first: " + drop.First + ")"
			}
			findings = append(findings, finding)
		}
	}
	if len(r.Empty) > 0 {
		findings = append(findings, fmt.Sprintf("areas with no data (%d): %s", len(r.Empty), some(r.Empty)))
	}
	if len(r.Islands) > 0 {
		findings = append(findings, fmt.Sprintf("islands, which touch no other area (%d): %s", len(r.Islands), some(r.Islands)))
	}
	return append(findings, r.Notes...)
}

// String lays the report out for a terminal.
func (r Report) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n", r.Title())
	grid := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(grid, "layer\tfile\tread\tjoined\toutside\tdropped\tareas covered")
	for _, l := range r.Layers {
		fmt.Fprintf(grid, "%s\t%s\t%d\t%d\t%d\t%d\t%s\n", l.Name, l.File, l.Read, l.Joined, l.Outside, l.DroppedRows(), r.covered(l.Name))
	}
	_ = grid.Flush() // a Builder cannot fail
	if findings := r.Findings(); len(findings) > 0 {
		fmt.Fprintf(&text, "\n%s\n", strings.Join(findings, "\n"))
	}
	return text.String()
}

func (r Report) covered(layer string) string {
	column, err := r.Coverage.Column(layer)
	if err != nil {
		return "-"
	}
	covered := 0
	for _, amount := range column.Values {
		if amount > 0 {
			covered++
		}
	}
	return fmt.Sprintf("%d of %d", covered, len(column.Values))
}

// some lists the first few names.
func some(names []string) string {
	const shown = 8
	if len(names) > shown {
		return strings.Join(names[:shown], ", ") + ", ..."
	}
	return strings.Join(names, ", ")
}
