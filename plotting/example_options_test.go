package plotting_test

import (
	"bytes"
	"context"
	"fmt"
	"image/png"
	"strings"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/plotting"
)

func ExampleFigure_PNG() {
	figure := must(plotting.Histogram([]float64{1, 2, 2, 3}, plotting.Size(228, 150)))
	picture := must(png.DecodeConfig(bytes.NewReader(must(figure.PNG()))))
	fmt.Println(picture.Width, "pixels, to show at", figure.Width())
	// Output: 480 pixels, to show at 320
}

func ExampleExplorer_HTML() {
	city, _ := small()
	fragment := must(plotting.Explore(city, "income")).HTML()
	fmt.Println(strings.Contains(fragment, "<script>"), strings.Contains(fragment, "<img"))
	// Output: true true
}

func ExampleCell() {
	cell := plotting.Number(0.6123, 2).Between(0.58, 0.649)
	table := plotting.Table{Columns: []string{"R²"}, Rows: []plotting.Row{{Label: "R&D park", Cells: []plotting.Cell{cell}}}}
	fmt.Println(cell, cell.Value(), strings.Contains(table.HTML(), "R&amp;D park"))
	// Output: 0.61 [0.58, 0.65] 0.6123 true
}

func ExampleZoom() {
	city, _ := small()
	visits := map[string]float64{city.Regions[0].ID: 3, city.Regions[1].ID: 4000}
	fmt.Println(must(plotting.Map(city, visits, plotting.At(datasets.Region), plotting.Zoom(), plotting.LogColours(),
		plotting.Title("Visits"), plotting.Note("Two regions were surveyed."))))
	// Output: Figure: Visits. Synthetic city: the data is made up. Two regions were surveyed.
}

func ExampleColourBy() {
	kind := datasets.Column{Name: "kind", Classes: []string{"old", "new"}, Values: []float64{0, 1, 1}}
	fmt.Println(must(plotting.Scatter([]float64{1, 2, 3}, []float64{0, 10, 1000}, plotting.ColourBy(kind), plotting.LogY())))
	// Output: Figure: untitled. Left out: 1 value (missing, or not above 0 on a log axis).
}

func ExampleGains() {
	city, vectors := small()
	methods := []embedding.Method{eval.Finished("position", vectors)}
	scores := must(eval.Compare(context.Background(), city, methods, eval.Targets("income"), eval.Against(eval.MeanControl)))
	fmt.Println(must(plotting.ScoreTable(scores, plotting.Gains(), plotting.Metrics(eval.MAE))).Title)
	// Output: demo: gain in MAE over "mean"
}
