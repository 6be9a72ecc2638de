package plotting_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/plotting"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// small returns a synthetic city, and each region's position as a stand-in for trained vectors.
func small() (*datasets.City, *embedding.Embedding) {
	city := datasets.Demo(1, 60)
	ids, centres := city.Centres(datasets.Region)
	positions := matrix.Dense{Rows: len(ids), Cols: 2}
	for _, centre := range centres {
		positions.Values = append(positions.Values, float32(centre.Lon()-centres[0].Lon()), float32(centre.Lat()-centres[0].Lat()))
	}
	vectors := must(embedding.New(datasets.Region, ids, positions))
	vectors.Blocks = []embedding.Block{{Name: "east", From: 0, To: 1}, {Name: "north", From: 1, To: 2}}
	vectors.Provenance = embedding.Provenance{Method: "position", City: city.Name, Synthetic: true}
	return city, vectors
}

func ExampleMap() {
	city, _ := small()
	figure := must(plotting.Map(city, "income", plotting.Legend("dollars a year"), plotting.Size(240, 200)))
	fmt.Println(figure)
	folder := must(os.MkdirTemp("", "figures"))
	defer os.RemoveAll(folder)
	fmt.Println(figure.Save(filepath.Join(folder, "income.pdf")))
	// Output:
	// Figure: income. Synthetic city: the data is made up.
	// <nil>
}

func ExampleBeside() {
	city, vectors := small()
	both := must(plotting.Beside(must(plotting.Map(city, "income")), must(plotting.Map(city, vectors))))
	fmt.Println(must(both.With(plotting.Title("Income beside the vectors"))))
	// Output:
	// Figure: Income beside the vectors. Synthetic city: the data is made up. Similar vectors have similar colours, made from three principal components.
}

func ExampleGrid() {
	city, _ := small()
	var histograms []*plotting.Figure
	for _, target := range city.Targets.Columns[:4] {
		histograms = append(histograms, must(plotting.Histogram(target.Values, plotting.Title(target.Name), plotting.Of(city))))
	}
	fmt.Println(must(must(plotting.Grid(2, histograms...)).With(plotting.Title("Four targets"))))
	// Output:
	// Figure: Four targets. Synthetic city: the data is made up.
}

func ExampleExplore() {
	city, vectors := small()
	fmt.Println(must(plotting.Explore(city, vectors)))
	// Output:
	// Figure: position vectors. Synthetic city: the data is made up. Similar vectors have similar colours, made from three principal components.
}

func ExampleView() {
	city, _ := small()
	for _, display := range must(plotting.View(city)) {
		fmt.Printf("%T\n", display)
	}
	// Output:
	// *plotting.Table
	// *plotting.Figure
}

func ExampleTable() {
	table := plotting.Table{Corner: "city", Columns: []string{"R²"}, Rows: []plotting.Row{
		{Label: "上海", Cells: []plotting.Cell{plotting.Number(0.6123, 2).PlusMinus(0.031)}},
		{Label: "R&D park", Cells: []plotting.Cell{plotting.Number(-0.05, 2)}},
	}}
	fmt.Print(table.String(), table.CSV(), table.Markdown(), table.LaTeX())
	// Output:
	// city               R²
	// ─────────────────────
	// 上海      0.61 ± 0.03
	// R&D park        −0.05
	// ─────────────────────
	// city,R²,R² sd
	// 上海,0.6123,0.031
	// R&D park,-0.05,
	// | city | R² |
	// | --- | ---: |
	// | 上海 | 0.61 ± 0.03 |
	// | R\&D park | −0.05 |
	// \begin{table}
	// \centering\small\setlength{\tabcolsep}{4pt}
	// \begin{tabular}{lr}
	// \toprule
	// city & R$^2$ \\
	// \midrule
	// 上海 & 0.61 {\scriptsize $\pm$ 0.03} \\
	// R\&D park & $-$0.05 \\
	// \bottomrule
	// \end{tabular}
	// \end{table}
}

func ExampleScoreTable() {
	city, vectors := small()
	scores := must(eval.Probe(context.Background(), vectors, city))
	table := must(plotting.ScoreTable(scores, plotting.Under(eval.Blocks), plotting.Only("income", "median_age")))
	fmt.Println(table.Title, table.Columns)
	for _, row := range table.Rows {
		fmt.Println(row.Group+":", row.Label)
	}
	// Output:
	// demo: R² [income median_age mean]
	// blocks protocol (ridge; 5 folds of spatial blocks, pooled): position
	// controls: mean
	// controls: neighbouring labels
	// controls: raw features
}

func ExampleScoreBars() {
	city, vectors := small()
	scores := must(eval.Probe(context.Background(), vectors, city, eval.Under(eval.Blocks)))
	fmt.Println(must(plotting.ScoreBars(scores, plotting.MeanOnly())))
	// Output:
	// Figure: demo: mean R². Synthetic city: the data is made up. Protocol blocks: ridge; 5 folds of spatial blocks, pooled. Grey bars are controls.
}

func ExamplePublished() {
	fmt.Print(must(plotting.Published("M3G, Table 3", `
		training | Chicago | New York
		one city | .613    | .524
		both     | .627    | .518`)))
	// Output:
	// training  Chicago  New York
	// ───────────────────────────
	// published: M3G, Table 3:
	// one city    0.613     0.524
	// both        0.627     0.518
	// ───────────────────────────
	// Published numbers are copied from their source, not computed here.
}

func ExampleStack() {
	city, vectors := small()
	ours := must(plotting.ScoreTable(must(eval.Probe(context.Background(), vectors, city, eval.Under(eval.Ridge)))))
	theirs := must(plotting.Published("M3G, Table 1 (Chicago)", "model | Income \n DIST+MOB | .630 ± .038"))
	both := must(plotting.Stack(ours, theirs))
	last := both.Rows[len(both.Rows)-1]
	fmt.Println(last.Group, "|", last.Label, "|", both.Columns[0], last.Cells[0])
	// Output:
	// published: M3G, Table 1 (Chicago) | DIST+MOB | income 0.630 ± 0.038
}

func ExampleInventory() {
	city, _ := small()
	fmt.Println(must(plotting.Inventory(city)).Columns)
	// Output:
	// [regions districts residences POIs reviews photos flows flows per region]
}
