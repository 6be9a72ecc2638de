package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cityvec/cityvec/internal/lists"
)

// Published makes a table of other people's numbers, labelled as published, from lines whose cells
// are parted by "|". The first line holds the headings, and a cell may be "0.63 ± 0.04":
//
//	plotting.Published("M3G, Table 3", `
//		training | Chicago | New York
//		one city | .613    | .524
//		both     | .627    | .518`)
//
// A Markdown table can be pasted as it is. [Stack] sets the result under our own scores.
func Published(source, text string, options ...Option) (*Table, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("published numbers need a source, such as the paper and its table")
	}
	var t Table
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.Trim(line, "|-: \t") == "" {
			continue
		}
		if strings.HasPrefix(line, "|") && (t.Columns == nil && strings.HasSuffix(line, "|") || t.Columns != nil) {
			line = strings.TrimSuffix(line[1:], "|")
		}
		cells := lists.Map(strings.Split(line, "|"), strings.TrimSpace)
		switch {
		case t.Columns == nil:
			t.Corner, t.Columns = cells[0], cells[1:]
		case len(cells) != 1+len(t.Columns):
			return nil, fmt.Errorf("row %q has %s, but the headings have %d: part cells with |", cells[0], count(len(cells), "cell"), 1+len(t.Columns))
		default:
			t.Rows = append(t.Rows, Row{Group: "published: " + source, Label: cells[0], Cells: lists.Map(cells[1:], parseCell)})
		}
	}
	if len(t.Rows) == 0 || len(t.Columns) == 0 {
		return nil, errors.New("a published table needs a line of headings and a line of numbers, with cells parted by |")
	}
	t.Notes = []string{"Published numbers are copied from their source, not computed here."}
	return settings{}.with(options).table(t), nil
}

// parseCell keeps as many decimals as were written, and anything but a plain number as text.
func parseCell(text string) Cell {
	first, second, hasSpread := strings.Cut(strings.NewReplacer("+-", "±", "−", "-").Replace(text), "±")
	value, decimals, ok := parseNumber(first)
	spread, spreadDecimals, spreadOK := parseNumber(second)
	if !ok || hasSpread && !spreadOK {
		return Cell{Text: text}
	}
	return Number(value, max(decimals, spreadDecimals)).PlusMinus(spread)
}

func parseNumber(text string) (value float64, decimals int, ok bool) {
	text = strings.TrimSpace(text)
	plain := strings.ReplaceAll(text, ",", "")
	value, err := strconv.ParseFloat(plain, 64)
	_, fraction, _ := strings.Cut(plain, ".")
	thousands := plain == text || strings.Replace(decimal(value, len(fraction)), "−", "-", 1) == text
	return value, len(fraction), err == nil && thousands && strings.Trim(plain, "+-.0123456789") == ""
}

// Stack sets tables one under another, matching their columns by heading in any letter case. The
// result has the first table's title, and the notes and provenance of all.
func Stack(tables ...*Table) (*Table, error) {
	if len(tables) == 0 || slices.Contains(tables, nil) {
		return nil, errors.New("a table to stack is missing: check the error of the call that made it")
	}
	stack := Table{Title: tables[0].Title, Corner: tables[0].Corner}
	for k, t := range lists.Map(tables, (*Table).squared) {
		places, shared := stack.placeColumns(t.Columns)
		if k > 0 && !shared {
			return nil, fmt.Errorf("table %d shares no heading with those above it: give it some of %s",
				k+1, strings.Join(stack.Columns[:len(stack.Columns)-len(t.Columns)], ", "))
		}
		for _, row := range t.Rows {
			placed := Row{Group: row.Group, Label: row.Label, Cells: make([]Cell, len(stack.Columns))}
			if t.Title != stack.Title && t.Title != "" {
				placed.Group = strings.Join(distinct([]string{t.Title, row.Group}), ": ")
			}
			for c, cell := range row.Cells {
				placed.Cells[places[c]] = cell
			}
			stack.Rows = append(stack.Rows, placed)
		}
		stack.Corner = cmp.Or(stack.Corner, t.Corner)
		stack.Notes, stack.Provenance = distinct(append(stack.Notes, t.Notes...)), distinct(append(stack.Provenance, t.Provenance...))
	}
	return stack.squared(), nil
}

// placeColumns finds or adds a column for each heading, and says whether it found any.
func (t *Table) placeColumns(headings []string) (places []int, shared bool) {
	for _, heading := range headings {
		at := slices.IndexFunc(t.Columns, func(known string) bool { return strings.EqualFold(known, heading) })
		if at < 0 || slices.Contains(places, at) {
			at, t.Columns = len(t.Columns), append(t.Columns, heading)
		} else {
			shared = true
		}
		places = append(places, at)
	}
	return places, shared
}
