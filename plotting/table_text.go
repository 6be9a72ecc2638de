package plotting

import (
	"encoding/csv"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/cityvec/cityvec/internal/export"
	"github.com/cityvec/cityvec/internal/lists"
)

// String lays the table out for a terminal.
func (t *Table) String() string {
	t = t.squared()
	grid := [][]string{lists.Map(t.header(), oneLine)}
	for _, row := range t.Rows {
		grid = append(grid, lists.Map(append([]string{row.Label}, lists.Map(row.Cells, Cell.String)...), oneLine))
	}
	lines := aligned(grid, t.numeric())
	rule := strings.Repeat("─", slices.Max(lists.Map(lines, terminalWidth)))
	out := append(distinct([]string{oneLine(t.Title)}), lines[0], rule)
	for i, row := range t.Rows {
		if t.opens(i) && i > 0 {
			out = append(out, "")
		}
		if t.opens(i) && row.Group != "" {
			out = append(out, oneLine(row.Group)+":")
		}
		out = append(out, lines[1+i])
	}
	return strings.Join(slices.Concat(out, []string{rule}, lists.Map(t.smallPrint(), oneLine)), "\n") + "\n"
}

func aligned(grid [][]string, right []bool) []string {
	widths := make([]int, len(right))
	for _, row := range grid {
		for c, text := range row {
			widths[c] = max(widths[c], terminalWidth(text))
		}
	}
	return lists.Map(grid, func(row []string) string {
		var line strings.Builder
		for c, text := range row {
			if padding := strings.Repeat(" ", widths[c]-terminalWidth(text)); right[c] {
				line.WriteString(padding + text + "  ")
			} else {
				line.WriteString(text + padding + "  ")
			}
		}
		return strings.TrimRight(line.String(), " ")
	})
}

func terminalWidth(text string) (columns int) {
	for _, char := range text {
		columns++
		if kind := width.LookupRune(char).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns++
		}
	}
	return columns
}

func oneLine(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsControl(char) {
			return ' '
		}
		return char
	}, text)
}

// CSV returns a plain grid with unrounded numbers. Deviations, intervals, groups, notes and
// provenance get columns of their own, so that each row stands alone.
func (t *Table) CSV() string {
	t = t.squared()
	records := make([][]string, 1+len(t.Rows))
	add := func(heading string, always bool, value func(Row) string) {
		values := lists.Map(t.Rows, value)
		if !always && strings.Join(values, "") == "" {
			return
		}
		for i, text := range append([]string{export.Guard(heading)}, values...) {
			records[i] = append(records[i], text)
		}
	}
	add(t.Corner, true, func(r Row) string { return export.Guard(r.Label) })
	for c, heading := range t.Columns {
		add(heading, true, func(r Row) string { return export.Guard(r.Cells[c].Text) + exact(r.Cells[c].Value()) })
		add(heading+" sd", false, func(r Row) string { return exactIf(r.Cells[c].spread > 0, r.Cells[c].spread) })
		add(heading+" low", false, func(r Row) string { return exactIf(r.Cells[c].low < r.Cells[c].high, r.Cells[c].low) })
		add(heading+" high", false, func(r Row) string { return exactIf(r.Cells[c].low < r.Cells[c].high, r.Cells[c].high) })
	}
	add("group", false, func(r Row) string { return export.Guard(r.Group) })
	add("table", false, func(Row) string { return export.Guard(t.Title) })
	add("notes", false, func(Row) string { return export.Guard(strings.Join(distinct(t.Notes), " ")) })
	add("provenance", false, func(Row) string { return export.Guard(strings.Join(distinct(t.Provenance), " ")) })
	var out strings.Builder
	_ = csv.NewWriter(&out).WriteAll(records) // a Builder cannot fail
	return out.String()
}

func exactIf(present bool, v float64) string {
	if !present {
		return ""
	}
	return exact(v)
}

// Markdown returns the table as GitHub reads it.
func (t *Table) Markdown() string {
	t = t.squared()
	var out strings.Builder
	line := func(cells []string) { out.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	if t.Title != "" {
		out.WriteString(emphasised("**", t.Title) + "\n\n")
	}
	line(lists.Map(t.header(), escapeMarkdown))
	line(lists.Map(t.numeric(), func(right bool) string {
		if right {
			return "---:"
		}
		return "---"
	}))
	for i, row := range t.Rows {
		if t.opens(i) {
			line(append([]string{emphasised("*", row.Group)}, make([]string, len(t.Columns))...))
		}
		line(append([]string{escapeMarkdown(row.Label)}, lists.Map(row.Cells, func(c Cell) string {
			if c.Bold {
				return emphasised("**", c.String())
			}
			return escapeMarkdown(c.String())
		})...))
	}
	for _, note := range t.smallPrint() {
		out.WriteString("\n<sub>" + escapeMarkdown(note) + "</sub>\n")
	}
	return out.String()
}

func emphasised(mark, text string) string {
	if text = strings.TrimSpace(escapeMarkdown(text)); text == "" {
		return ""
	}
	return mark + text + mark
}

func escapeMarkdown(text string) string {
	var out strings.Builder
	for _, char := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>|~$&#", char) {
			out.WriteByte('\\')
		}
		out.WriteRune(char)
	}
	return out.String()
}
