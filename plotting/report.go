package plotting

import (
	"errors"
	"math"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/lists"
)

// reportOf prefers what Load recorded, which also knows the files and the rows that were dropped.
func reportOf(city *datasets.City) (datasets.Report, error) {
	switch {
	case city == nil:
		return datasets.Report{}, errNoCity
	case len(city.Report.Layers) > 0:
		return city.Report, nil
	}
	return city.Check()
}

func reportTable(report datasets.Report) *Table {
	t := Table{Corner: "layer", Columns: []string{"file", "read", "joined", "outside", "dropped", "areas covered"}}
	for _, layer := range report.Layers {
		covered := Cell{}
		if column, err := report.Coverage.Column(layer.Name); err == nil {
			covered = whole(len(sorted(present(column.Values))))
		}
		dropped := whole(layer.DroppedRows())
		dropped.Bold = layer.DroppedRows() > 0
		t.Rows = append(t.Rows, Row{Label: layer.Name, Cells: []Cell{
			{Text: layer.File}, whole(layer.Read), whole(layer.Joined), whole(layer.Outside), dropped, covered,
		}})
	}
	s := settings{title: report.City, notes: slices.Concat(caveats(report.Synthetic), report.Findings())}
	return s.table(t.withoutEmptyColumns())
}

// present treats an amount of zero as missing.
func present(amounts []float64) []float64 {
	return lists.Map(amounts, func(v float64) float64 {
		if v > 0 {
			return v
		}
		return math.NaN()
	})
}

// Coverage maps how much of each layer lies in each region, or in each district of a city with no
// regions. Areas with none are grey. [Only] picks layers.
func Coverage(city *datasets.City, options ...Option) (*Figure, error) {
	report, err := reportOf(city)
	if err != nil {
		return nil, err
	}
	s := settings{title: city.Name + ": records in each area", logColour: true, level: datasets.Region}
	if len(city.Regions) == 0 {
		s.level = datasets.District
	}
	if len(report.Coverage.Columns) == 0 {
		return nil, errors.New("the city has no layer that lies in its areas")
	}
	s.notes = caveats(city.Synthetic)
	s = s.with(options)
	u, columns, err := s.joined(city, report.Coverage)
	if err != nil {
		return nil, err
	}
	if len(columns) == 1 && s.colourLabel == "" {
		s.colourLabel = columns[0].Name
	}
	for i := range columns {
		columns[i].Values = present(columns[i].Values)
	}
	figures, err := s.columnMaps(u, columns)
	if err != nil {
		return nil, err
	}
	return s.panels(thumbnails(figures))
}

// thumbnails shrinks several maps that are meant for a glance.
func thumbnails(figures []*Figure) []*Figure {
	if len(figures) > 1 {
		for _, f := range figures {
			f.width, f.height = thumbnailWidth, min(150, f.height*thumbnailWidth/f.width)
		}
	}
	return figures
}

// Inventory counts what each of several cities holds.
func Inventory(cities ...*datasets.City) (*Table, error) {
	if len(cities) == 0 || slices.Contains(cities, nil) {
		return nil, errNoCity
	}
	s := settings{title: "What the cities hold"}
	t := Table{Corner: "city", Columns: []string{"regions", "districts", "residences", "POIs", "reviews", "photos", "flows", "flows per region"}}
	for _, city := range cities {
		pois, reviews := float64(len(city.POIs)), 0
		for _, poi := range city.POIs {
			reviews += len(poi.Reviews)
		}
		for _, c := range city.POICounts {
			pois += c.Count
		}
		amounts := []float64{float64(len(city.Regions)), float64(len(city.Districts)), float64(len(city.Residences)), pois,
			float64(reviews), float64(len(city.Photos)), float64(city.Flows.Len()), float64(city.Flows.Len()) / float64(len(city.Regions))}
		t.Rows = append(t.Rows, Row{Label: city.Name, Cells: lists.Map(present(amounts), func(v float64) Cell { return Number(v, 0) })})
		if city.Synthetic {
			s.notes = append(s.notes, city.Name+" is synthetic: its data is made up.")
		}
		if len(city.POICounts) > 0 {
			s.notes = append(s.notes, countedPOIsNote)
		}
	}
	return s.table(t.withoutEmptyColumns()), nil
}
