package datasets

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/table"
)

// field is a column to write.
type field struct {
	name  string
	value func(row int) string
}

func textField(name string, value func(int) string) field { return field{name, value} }

func numberField(name string, value func(int) float64) field {
	return field{name, func(i int) string { return formatNumber(value(i), 64) }}
}

func formatNumber(v float64, bits int) string {
	if math.IsNaN(v) {
		return ""
	}
	return strconv.FormatFloat(v, 'f', -1, bits)
}

// unlessZero leaves a rating blank when there is none.
func unlessZero(v float64) float64 {
	if v == 0 {
		return math.NaN()
	}
	return v
}

func positionFields(at func(int) orb.Point) []field {
	return []field{numberField("lon", func(i int) float64 { return at(i)[0] }), numberField("lat", func(i int) float64 { return at(i)[1] })}
}

func featureFields(rows int, vector func(int) []float32) (fields []field) {
	width := 0
	for i := range rows {
		width = max(width, len(vector(i)))
	}
	for k, name := range table.Numbered(width) {
		fields = append(fields, field{name, func(i int) string {
			if len(vector(i)) == 0 {
				return ""
			}
			return formatNumber(float64(vector(i)[k]), 32)
		}})
	}
	return fields
}

// labelFields writes the labels of ids, and returns what city.yaml must say about them.
func (w *saver) labelFields(labels Table, ids []string) (fields []field, source Source) {
	rows := newIDSet("", labels.IDs)
	for _, column := range labels.Columns {
		if source.Simulated = source.Simulated || column.Simulated && !w.Synthetic; len(column.Classes) > 0 {
			source.Classes = append(source.Classes, column.Name)
		}
		fields = append(fields, field{column.Name, func(i int) string {
			switch row := rows.row(ids[i]); {
			case row < 0 || math.IsNaN(column.Values[row]):
				return ""
			case len(column.Classes) > 0:
				return column.Classes[int(column.Values[row])]
			default:
				return formatNumber(column.Values[row], 64)
			}
		}})
	}
	return fields, source
}

func (w *saver) saveResidences() {
	homes := w.Residences
	var labels []field
	labels, w.files.Residences = w.labelFields(w.ResidenceValues, lists.Each(homes, residenceID))
	w.table(layerResidences+".csv", len(homes), slices.Concat(
		[]field{textField("id", func(i int) string { return homes[i].ID })},
		positionFields(func(i int) orb.Point { return homes[i].Point }),
		[]field{textField("text", func(i int) string { return homes[i].Text })},
		labels, featureFields(len(homes), func(i int) []float32 { return homes[i].Features })))
}

// saveTargets keeps simulated labels apart from observed ones, since a file is one or the other,
// and classes apart from numbers, so that targets.csv holds only numbers.
func (w *saver) saveTargets() {
	files := map[string][]Column{}
	for _, column := range w.Targets.Columns {
		name := layerTargets
		if len(column.Classes) > 0 {
			name += "_classes"
		}
		if column.Simulated && !w.Synthetic {
			name += "_simulated"
		}
		files[name+".csv"] = append(files[name+".csv"], column)
	}
	ids := w.Targets.IDs
	for _, name := range slices.Sorted(maps.Keys(files)) {
		labels, source := w.labelFields(Table{ids, files[name]}, ids)
		w.table(name, len(ids), append([]field{textField("id", func(i int) string { return ids[i] })}, labels...))
		if source.File = name; len(ids) > 0 {
			w.files.Targets = append(w.files.Targets, source)
		}
	}
}

func (w *saver) savePOIs() {
	pois, ids := w.POIs, poiIDs(w.POIs)
	if len(pois) > 0 { // a column named id would clash with that of the regions in other tools' joins
		w.files.POIs.Columns = map[string]string{roleOwnID.name: "poi_id"}
	}
	w.table(layerPOIs+".csv", len(pois), append(positionFields(func(i int) orb.Point { return pois[i].Point }),
		textField("poi_id", func(i int) string { return ids[i] }),
		textField("name", func(i int) string { return pois[i].Name }),
		textField("category", func(i int) string { return strings.Join(pois[i].Categories, "|") }),
		numberField("rating", func(i int) float64 { return unlessZero(pois[i].Rating) }),
		textField("price", func(i int) string { return pois[i].Price })))
	var reviews []Review
	var reviewed []string
	for i, poi := range pois {
		reviews, reviewed = append(reviews, poi.Reviews...), append(reviewed, slices.Repeat(ids[i:i+1], len(poi.Reviews))...)
	}
	w.table(layerReviews+".csv", len(reviews), append([]field{
		textField("poi", func(i int) string { return reviewed[i] }),
		numberField("rating", func(i int) float64 { return unlessZero(reviews[i].Rating) }),
		textField("text", func(i int) string { return reviews[i].Text }),
	}, featureFields(len(reviews), func(i int) []float32 { return reviews[i].Features })...))
}

// poiIDs returns ids that tell the POIs apart, where they have any or their reviews need one.
func poiIDs(pois []POI) []string {
	ids, taken := make([]string, len(pois)), map[string]bool{"": true}
	for i, poi := range pois {
		if ids[i] = poi.ID; poi.ID != "" || len(poi.Reviews) > 0 {
			for taken[ids[i]] {
				ids[i] += "#" + strconv.Itoa(i+1)
			}
			taken[ids[i]] = true
		}
	}
	return ids
}

func (w *saver) savePhotos() {
	photos, written := w.Photos, map[string]bool{}
	paths := lists.Each(photos, func(photo *Photo) string {
		if len(photo.Image) == 0 {
			return photo.Path
		}
		name := fmt.Sprintf("images/%.12x.jpg", sha256.Sum256(photo.Image))
		if bytes.HasPrefix(photo.Image, []byte("\x89PNG")) {
			name = strings.TrimSuffix(name, "jpg") + "png"
		}
		if !written[name] && w.err == nil {
			written[name], w.err = true, os.MkdirAll(filepath.Join(w.folder, "images"), 0o777)
			w.create(name, func(file io.Writer) error {
				_, err := file.Write(photo.Image)
				return err
			})
		}
		return name
	})
	layer, features := layerPhotos, featureFields(len(photos), func(i int) []float32 { return photos[i].Features })
	if len(features) > 0 {
		layer = layerPhotoFeatures
	}
	w.table(layer+".csv", len(photos), slices.Concat(positionFields(func(i int) orb.Point { return photos[i].Point }), []field{
		textField("residence", func(i int) string { return photos[i].Residence }),
		textField("region", func(i int) string { return photos[i].Region }),
		textField("path", func(i int) string { return paths[i] }),
	}, features))
}

func (w *saver) saveLinks(name string, links Links) {
	w.table(name, links.Len(), []field{
		textField("from", func(k int) string { return links.IDs[links.From[k]] }),
		textField("to", func(k int) string { return links.IDs[links.To[k]] }),
		textField("weight", func(k int) string { return formatNumber(float64(links.Weight[k]), 32) }),
	})
}

// saveFurtherLayers numbers their files, because a layer's name need not be fit for one.
func (w *saver) saveFurtherLayers() {
	add := func(name string, class Class, rows int) string {
		file := fmt.Sprintf("layer_%d.csv", len(w.files.Layers)+1)
		if rows > 0 {
			w.files.Layers = append(w.files.Layers, Source{File: file, Name: name, Class: class})
		}
		return file
	}
	for _, layer := range w.PointLayers {
		items := layer.Items
		content := featureFields(len(items), func(i int) []float32 { return items[i].Features })
		if len(content) == 0 {
			content = []field{textField("word", func(i int) string { return items[i].Word }), numberField("count", func(i int) float64 { return items[i].Count })}
		}
		var position []field // none for a layer known only by region, whose items are not at (0, 0)
		if slices.ContainsFunc(items, func(item Item) bool { return item.Region == "" || item.Point != orb.Point{} }) {
			position = positionFields(func(i int) orb.Point { return items[i].Point })
		}
		w.table(add(layer.Name, Points, len(items)), len(items), slices.Concat(position,
			[]field{textField("region", func(i int) string { return items[i].Region })}, content))
	}
	for _, layer := range w.LinkLayers {
		class := Directed
		if layer.Reciprocal {
			class = Reciprocal
		}
		w.saveLinks(add(layer.Name, class, layer.Len()), layer.Links)
	}
}
