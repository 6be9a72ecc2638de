package plotting

import (
	"fmt"
	"strings"

	"github.com/cityvec/cityvec/internal/lists"
)

var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`, "`", `\textasciigrave{}`, `"`, `\texttt{"}`, `-`, `-{}`,
	"−", `$-$`, "–", `--`, "±", `$\pm$`, "²", `$^2$`, "×", `$\times$`, "≤", `$\le$`, "≥", `$\ge$`, "→", `$\to$`,
	"α", `$\alpha$`, "β", `$\beta$`, "η", `$\eta$`, "λ", `$\lambda$`, "τ", `$\tau$`, "Δ", `$\Delta$`,
)

func escapeLaTeX(text string) string {
	return strings.ReplaceAll(latexEscapes.Replace(oneLine(text)), "-{} ", "- ")
}

// LaTeX returns a table environment that needs the booktabs package. Notes are printed under the
// table, and provenance goes in comments above it.
func (t *Table) LaTeX() string {
	t = t.squared()
	var out strings.Builder
	line := func(cells []string) { out.WriteString(strings.Join(cells, " & ") + ` \\` + "\n") }
	for _, fact := range distinct(t.Provenance) {
		out.WriteString("% " + oneLine(fact) + "\n")
	}
	out.WriteString("\\begin{table}\n\\centering\\small\\setlength{\\tabcolsep}{4pt}\n")
	if t.Title != "" {
		fmt.Fprintf(&out, "\\caption{%s}\n", escapeLaTeX(t.Title))
	}
	fmt.Fprintf(&out, "\\begin{tabular}{%s}\n\\toprule\n", strings.Join(lists.Map(t.numeric(), func(right bool) string {
		if right {
			return "r"
		}
		return "l"
	}), ""))
	line(lists.Map(t.header(), escapeLaTeX))
	for i, row := range t.Rows {
		if i == 0 || t.opens(i) {
			out.WriteString("\\midrule\n")
		}
		if t.opens(i) && row.Group != "" {
			line([]string{fmt.Sprintf(`\multicolumn{%d}{l}{\emph{%s}}`, 1+len(t.Columns), escapeLaTeX(row.Group))})
		}
		line(append([]string{escapeLaTeX(row.Label)}, lists.Map(row.Cells, Cell.latex)...))
	}
	out.WriteString("\\bottomrule\n\\end{tabular}\n")
	if len(t.Notes) > 0 {
		fmt.Fprintf(&out, "\\par\\smallskip{\\footnotesize %s\\par}\n", escapeLaTeX(strings.Join(distinct(t.Notes), " ")))
	}
	return out.String() + "\\end{table}\n"
}

func (c Cell) latex() string {
	main, aside := c.parts()
	if main = escapeLaTeX(main); c.Bold {
		main = `\textbf{` + main + "}"
	}
	if aside == "" {
		return main
	}
	if c.low < c.high { // on a line of its own, or few tables would fit a page
		return `\begin{tabular}[t]{@{}r@{}}` + main + `\\{\scriptsize ` + escapeLaTeX(aside) + `}\end{tabular}`
	}
	return main + ` {\scriptsize ` + escapeLaTeX(aside) + "}"
}
