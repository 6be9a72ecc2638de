package plotting

import (
	"fmt"
	"html"
	"strings"

	"github.com/cityvec/cityvec/internal/lists"
)

// Styles are inline and colours inherited, because JupyterLab strips style sheets from notebooks
// that are not yet trusted, and the same table must read on light and dark themes.
const (
	cellCSS     = "padding:3px 10px;max-width:none;vertical-align:baseline;"
	plainRow    = `<tr style="background:none">`
	heavyRule   = "1.5px solid rgba(128,128,128,0.9);"
	lightRule   = "1px solid rgba(128,128,128,0.45);"
	quietColour = "color:#858585;"
)

// HTML returns the table as a fragment of a page.
func (t *Table) HTML() string {
	t = t.squared()
	var out strings.Builder
	out.WriteString(`<div class="tex2jax_ignore mathjax_ignore" style="margin:6px 0 12px;overflow-x:auto">` + "\n")
	if t.Title != "" {
		fmt.Fprintf(&out, `<div style="font-weight:600;margin-bottom:5px">%s</div>`+"\n", escapeHTML(t.Title))
	}
	align := lists.Map(t.numeric(), func(right bool) string {
		if right {
			return cellCSS + "text-align:right;white-space:nowrap"
		}
		return cellCSS + "text-align:left"
	})
	fmt.Fprintf(&out, `<table style="border-collapse:collapse;table-layout:auto;margin:0;font-size:13px;border-top:%sborder-bottom:%[1]s">`+
		"\n<thead>"+plainRow, heavyRule)
	for c, heading := range t.header() {
		fmt.Fprintf(&out, `<th scope="col" style="%s;white-space:normal;border-bottom:%s">%s</th>`, align[c], lightRule, escapeHTML(heading))
	}
	out.WriteString("</tr></thead>\n<tbody>\n")
	for i, row := range t.Rows {
		if t.opens(i) {
			fmt.Fprintf(&out, plainRow+`<td colspan="%d" style="%s;font-style:italic;%sborder-top:%s">%s</td></tr>`+"\n",
				len(align), align[0], quietColour, lightRule, escapeHTML(row.Group))
		}
		fmt.Fprintf(&out, plainRow+`<td style="%s">%s</td>`, align[0], escapeHTML(row.Label))
		for c, cell := range row.Cells {
			fmt.Fprintf(&out, `<td style="%s">%s</td>`, align[1+c], cell.html())
		}
		out.WriteString("</tr>\n")
	}
	out.WriteString("</tbody></table>\n")
	for _, note := range distinct(t.Notes) {
		fmt.Fprintf(&out, `<div style="font-size:12px;margin-top:3px;max-width:60em">%s</div>`+"\n", escapeHTML(note))
	}
	if len(t.Provenance) > 0 {
		fmt.Fprintf(&out, `<details style="font-size:12px;margin-top:3px;%s"><summary>Provenance</summary>%s</details>`+"\n",
			quietColour, strings.Join(lists.Map(distinct(t.Provenance), escapeHTML), "<br>"))
	}
	return out.String() + "</div>"
}

func (c Cell) html() string {
	main, aside := c.parts()
	if main = escapeHTML(main); c.Bold {
		main = "<b>" + main + "</b>"
	}
	if aside == "" {
		return main
	}
	gap := " "
	if c.low < c.high {
		gap = "<br>"
	}
	return main + gap + `<span style="font-size:11px;` + quietColour + `">` + aside + "</span>"
}

// escapeHTML also isolates dollar signs, between which a notebook would otherwise typeset mathematics.
func escapeHTML(text string) string {
	return strings.ReplaceAll(html.EscapeString(text), "$", "<span>$</span>")
}

func htmlPage(title, body string) string {
	return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<title>` + html.EscapeString(title) + `</title></head>
<body style="font-family:system-ui,sans-serif;margin:16px">
` + body + "\n</body></html>\n"
}
