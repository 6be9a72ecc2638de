package plotting

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/eval"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/m3g"
)

// Display is a *Figure, a *Table or an *Explorer. A Figure has a PNG method, and the others an HTML method.
type Display interface {
	Save(path string) error
	String() string
}

// View returns the natural tables and figures for any of cityvec's results, the main table first.
// For a value of another type it returns none, and no error.
func View(value any) ([]Display, error) {
	var v view
	switch value := value.(type) {
	case *Explorer:
		v.displays = value.inNotebook()
	case *Figure, *Table:
		v.add(value.(Display), nil)
	case *datasets.City:
		v.city(value)
	case datasets.Report:
		v.add(reportTable(value), nil)
	case datasets.Table:
		v.add(labelTable(value), nil)
	case *m3g.Multigraph:
		v.add(multigraphTable(value))
	case *m3g.ImageSpace:
		v.add(AmidPhotos(value, nil))
	case *curegraph.Circles:
		v.add(circlesTable(value))
	case *embedding.Embedding:
		if v.add(vectorTable(value)) && slices.ContainsFunc(value.Losses, func(c embedding.Curve) bool { return len(c.Losses) > 0 }) {
			v.add(Loss(value.Losses, Of(&datasets.City{Synthetic: value.Provenance.Synthetic})))
		}
	case []embedding.Curve:
		v.add(Loss(value))
	case *eval.Scores:
		if v.add(ScoreTable(value)) && hasGains(value) {
			v.add(ScoreTable(value, Gains()))
		}
	case *eval.Predictions:
		v.add(predictionTable(value))
	case *eval.Breakdown:
		v.add(breakdownTable(value))
	case *eval.Clusters:
		if v.add(clusterTable(value)) && value.Inertia != nil {
			v.add(Elbow(value))
		}
	case *eval.Attribution:
		v.add(shapleyTable(value))
	case *eval.Matches:
		v.add(matchTable(value))
	case *eval.Correlation:
		v.add(Correlation(value))
	}
	if v.err != nil {
		return nil, v.err
	}
	return v.displays, nil
}

type view struct {
	displays []Display
	err      error
}

// add reports whether there was no error.
func (v *view) add(display Display, err error) bool {
	v.displays, v.err = append(v.displays, display), err
	return err == nil
}

func (v *view) city(city *datasets.City) {
	report, err := reportOf(city)
	if v.add(reportTable(report), err) && len(report.Coverage.Columns) > 0 && (units{areas: backdropOf(city)}).located() {
		v.add(Coverage(city))
	}
}

func vectorTable(vectors *embedding.Embedding) (*Table, error) {
	if err := checkVectors(vectors); err != nil {
		return nil, err
	}
	p := vectors.Provenance
	t := Table{Corner: "method", Columns: []string{"city", string(vectors.Level) + "s", "width", "recipe", "backend", "blocks", "variants"}, Provenance: []string{describe(p)}}
	t.Rows = []Row{{Label: p.Method, Cells: []Cell{
		{Text: p.City}, whole(vectors.Rows), whole(vectors.Cols), {Text: p.Recipe}, {Text: p.Backend},
		{Text: joined(lists.Map(vectors.Blocks, func(b embedding.Block) string { return b.Name })...)}, {Text: joined(slices.Sorted(maps.Keys(vectors.Variants))...)},
	}}}
	return settings{notes: slices.Concat(caveats(p.Synthetic), p.Notes)}.table(t.withoutEmptyColumns()), nil
}

// labelTable summarises each column.
func labelTable(labels datasets.Table) *Table {
	t := Table{Corner: "column", Columns: []string{"known", "missing", "least", "median", "greatest", "classes"}}
	for _, column := range labels.Columns {
		known := sorted(column.Values)
		cells := []Cell{whole(len(known)), whole(len(column.Values) - len(known)), {}, {}, {}, {}}
		if column.Classes != nil {
			cells[5] = whole(len(column.Classes))
		} else if len(known) > 0 {
			for k, share := range []float64{0, 0.5, 1} {
				cells[2+k] = Number(quantile(known, share), digitsFor(known...))
			}
		}
		t.Rows = append(t.Rows, Row{Label: column.Name, Cells: cells})
	}
	return settings{title: fmt.Sprint("A table of ", count(len(labels.IDs), "row")), notes: caveats(false, labels.Columns...)}.table(t.withoutEmptyColumns())
}
