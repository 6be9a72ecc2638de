package datasets

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/paulmach/orb/geojson"

	"github.com/cityvec/cityvec/internal/export"
	"github.com/cityvec/cityvec/internal/lists"
)

// Save writes the city as a city folder, which Load reads back. The folder must be new or empty,
// and appears whole or not at all. Photos on disk stay where they are, and a POI that has reviews
// but no id is given one.
func (c *City) Save(folder string) error {
	city, err := c.Tidy()
	if err != nil {
		return err
	}
	if city.Overlaid {
		return fmt.Errorf("the cities merged into %s overlap, which a folder cannot hold: save each on its own", city.Name)
	}
	if folder, err = filepath.Abs(folder); err != nil {
		return err
	}
	if entries, _ := os.ReadDir(folder); len(entries) > 0 {
		return fmt.Errorf("%s is not empty: save the city to a new folder", folder)
	}
	if err := os.MkdirAll(filepath.Dir(folder), 0o777); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(folder), ".partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	w := &saver{City: city, folder: filepath.Join(scratch, "city"), files: Files{Name: city.Name, Synthetic: city.Synthetic}}
	if w.err = os.Mkdir(w.folder, 0o777); w.saveLayers() != nil {
		return w.err
	}
	if info, err := os.Stat(folder); err == nil && info.IsDir() {
		_ = os.Remove(folder) // only an empty one goes, and Rename reports any other
	}
	return os.Rename(w.folder, folder)
}

// saver writes a tidy city, and keeps its first error.
type saver struct {
	*City
	folder string
	files  Files
	err    error
}

func (w *saver) saveLayers() error {
	w.files.Regions, w.files.Districts = w.saveAreas(layerRegions, w.Regions), w.saveAreas(layerDistricts, w.Districts)
	w.saveResidences()
	w.savePOIs()
	w.table(layerCounts+".csv", len(w.POICounts), []field{
		textField("id", func(i int) string { return w.POICounts[i].Region }),
		textField("category", func(i int) string { return w.POICounts[i].Category }),
		numberField("count", func(i int) float64 { return w.POICounts[i].Count }),
	})
	w.savePhotos()
	w.saveLinks(layerFlows+".csv.gz", w.Flows)
	w.saveFurtherLayers()
	w.saveTargets()
	w.create(settingsFile, func(file io.Writer) error { return yaml.NewEncoder(file).Encode(w.files) })
	return w.err
}

func (w *saver) create(name string, write func(io.Writer) error) {
	if w.err != nil {
		return
	}
	file, err := os.Create(filepath.Join(w.folder, name))
	if err != nil {
		w.err = err
		return
	}
	buffer := bufio.NewWriterSize(file, 1<<16)
	if strings.HasSuffix(name, ".gz") {
		packed, _ := gzip.NewWriterLevel(buffer, gzip.BestSpeed) // the level is valid
		err = cmp.Or(write(packed), packed.Close())
	} else {
		err = write(buffer)
	}
	w.err = cmp.Or(err, buffer.Flush(), file.Close())
}

// table writes a CSV file, unless it would have no rows.
func (w *saver) table(name string, rows int, fields []field) {
	if rows == 0 {
		return
	}
	w.create(name, func(file io.Writer) error {
		out, cells := csv.NewWriter(file), lists.Each(fields, func(f *field) string { return export.Guard(f.name) })
		if err := checkSortedIDs(sorted(cells, func(a, b *string) int { return strings.Compare(*a, *b) })); err != nil {
			return errors.New("two columns of " + name + " would have one name: rename the label")
		}
		err := out.Write(cells)
		for i := 0; i < rows && err == nil; i++ {
			for k, f := range fields {
				cells[k] = export.Guard(f.value(i))
			}
			err = out.Write(cells)
		}
		out.Flush()
		return cmp.Or(err, out.Error())
	})
}

func (w *saver) saveAreas(layer string, areas []Area) (source Source) {
	if len(areas) > 0 && areas[0].City != "" {
		source.Columns = map[string]string{roleCity.name: "city"}
	}
	if !hasShapes(areas) {
		w.table(layer+".csv", len(areas), []field{
			textField("id", func(i int) string { return areas[i].ID }),
			textField("name", func(i int) string { return areas[i].Name }),
			textField("city", func(i int) string { return areas[i].City }),
		})
		return source
	}
	collection := geojson.NewFeatureCollection()
	for _, area := range areas {
		feature := geojson.NewFeature(area.Shape)
		for key, value := range map[string]string{"id": area.ID, "name": area.Name, "city": area.City} {
			if value != "" {
				feature.Properties[key] = value
			}
		}
		collection.Append(feature)
	}
	w.create(layer+".geojson", func(file io.Writer) error { return json.NewEncoder(file).Encode(collection) })
	return source
}
