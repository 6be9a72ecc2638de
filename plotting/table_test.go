package plotting

import (
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/testkit"
)

func filledWith(text string) *Table {
	return &Table{Title: text, Corner: text, Columns: []string{text}, Notes: []string{text},
		Rows: []Row{{text, text, []Cell{{Text: text, Bold: true}, Number(-1.5, 1)}}}}
}

func TestTextStaysTextInHTMLAndCSV(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{"=", "@", "+", "-x", "<b>", "a"}).Draw(t, "start") + rapid.StringOf(rapid.RuneFrom([]rune(`<>&"',$\|; a上`))).Draw(t, "rest")
		var shown strings.Builder
		for decoder := xml.NewDecoder(strings.NewReader(filledWith(text).HTML())); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatal(err)
			}
			if chars, ok := token.(xml.CharData); ok {
				shown.Write(chars)
			}
		}
		if want := strings.Repeat(text, 6) + "−1.5" + text; strings.ReplaceAll(shown.String(), "\n", "") != want {
			t.Fatalf("the page shows %q", shown.String())
		}
		for _, field := range slices.Concat(must(csv.NewReader(strings.NewReader(filledWith(text).CSV())).ReadAll())...) {
			if field != "" && field != "-1.5" && strings.Contains("=@+-", field[:1]) {
				t.Fatalf("a spreadsheet would run %q", field)
			}
		}
	})
}

func TestTextStaysTextInMarkdownAndLaTeX(t *testing.T) {
	table := filledWith("a|b <i>*c*</i> $1 & 5% \\input{x}_[y]\nz")
	if want := `| a\|b \<i\>\*c\*\</i\> \$1 \& 5% \\input{x}\_\[y\] z | **a\|b`; !strings.Contains(table.Markdown(), want) {
		t.Error(table.Markdown())
	}
	want := `a\textbar{}b \textless{}i\textgreater{}{*}c{*}\textless{}/i\textgreater{} \$1 \& 5\% \textbackslash{}input\{x\}\_{[}y{]} z & \textbf{`
	if table.Provenance = []string{"one\n\\two"}; !strings.Contains(table.LaTeX(), want) || !strings.HasPrefix(table.LaTeX(), "% one \\two\n") {
		t.Error(table.LaTeX())
	}
}

func TestCSVHoldsTheScoresExactlyWithTheirProvenance(t *testing.T) {
	scores := demo().comparison
	records := must(csv.NewReader(strings.NewReader(must(ScoreTable(scores, Metrics(eval.MAE), Under(eval.Blocks))).CSV())).ReadAll())
	field := func(row int, heading string) string { return records[1+row][slices.Index(records[0], heading)] }
	for i, row := range scores.Sheet(eval.Blocks).Rows {
		name, want := scores.Targets[1].Name, row.Targets[1][eval.MAE]
		for heading, value := range map[string]float64{name: want.Value, name + " low": want.Low, name + " high": want.High} {
			if got := must(strconv.ParseFloat(field(i, heading), 64)); got != value {
				t.Errorf("%s of %s is %v, not %v", heading, row.Name, got, value)
			}
		}
		if field(i, "method") != row.Name || strings.HasPrefix(field(i, "group"), "controls") != row.Control ||
			!strings.Contains(field(i, "provenance"), "options width=16; seed 7; cityvec v0; backend none") {
			t.Errorf("row %d is %q", i, records[1+i])
		}
	}
}

func TestBoldMarksTheBestEvenIfItIsAControl(t *testing.T) {
	row := func(name string, control bool, r2, mae float64) eval.Row {
		return eval.Row{Name: name, Control: control, Targets: []eval.Score{{eval.R2: {Value: r2}, eval.MAE: {Value: mae}}}}
	}
	scores := &eval.Scores{Targets: []eval.Target{{Name: "cases", Simulated: true}},
		Sheets: []eval.Sheet{{Rows: []eval.Row{row("ours", false, 0.5, 1.5), row("control", true, 0.6, 2.5), row("failed", true, math.NaN(), math.NaN())}}}}
	text := must(ScoreTable(scores, Metrics(eval.R2, eval.MAE))).Markdown()
	for _, want := range []string{"| ours | 0.500 | **1.500** |", "| control | **0.600** | 2.500 |", "| failed | – | – |", "Simulated, not observed: cases."} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}

func TestMeanCoversOnlyTheTargetsShown(t *testing.T) {
	scores := demo().scores
	cells := must(ScoreTable(scores, Only(scores.Targets[2].Name, scores.Targets[0].Name))).Rows[0].Cells
	own := scores.Sheets[0].Rows[0].Targets
	if a, b := own[2].Value(eval.R2), own[0].Value(eval.R2); !slices.Equal(lists.Map(cells, Cell.Value), []float64{a, b, (a + b) / 2}) {
		t.Errorf("the cells are %v", cells)
	}
}

func TestPublishedReadsTablesAsTheyAreTyped(t *testing.T) {
	want := []string{"0.326 ± 0.056", "−0.11", "143,235", "0,5", ""}
	for _, text := range []string{
		"m|a|b|c|d|e\nx|.326±.056|-.11|143235|0,5|",
		"\r\n  m | a | b | c | d | e\r\n  x | 0.326 +- 0.056 | −0.11 | 143,235 | 0,5 |  \r\n",
		"| m | a | b | c | d | e |\n|---|--:|---|---|---|---|\n| x | .326 ± .056 | -0.11 | 143,235 | 0,5 | |",
		" | a | b | c | d | e\nx | .326 ± .056 | -0.11 | 143,235 | 0,5 |",
	} {
		table := must(Published("a paper", text))
		if row := table.Rows[0]; !slices.Equal(lists.Map(row.Cells, Cell.String), want) || row.Label != "x" || row.Cells[2].Value() != 143235 || table.Columns[0] != "a" {
			t.Errorf("%q gave\n%s", text, table)
		}
	}
}
