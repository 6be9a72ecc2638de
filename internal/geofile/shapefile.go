package geofile

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paulmach/orb"
)

// bundle is the files of a folder or a zip, among which are the parts of a shapefile.
type bundle struct {
	names []string
	read  func(i int) ([]byte, error)
}

// part returns the file that goes with a .shp, whatever its letter case, or nil if there is none.
func (b bundle) part(shp, extension string) ([]byte, error) {
	wanted := stem(shp) + extension
	i := slices.Index(b.names, wanted)
	if i < 0 {
		i = slices.IndexFunc(b.names, func(name string) bool { return strings.EqualFold(name, wanted) })
	}
	if i < 0 {
		return nil, nil
	}
	return b.read(i)
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func (l *Layer) readShapefile(options Options) error {
	if strings.EqualFold(filepath.Ext(l.path), ".zip") {
		return l.readZip(options)
	}
	if _, err := os.Stat(l.path); err != nil {
		return err
	}
	folder := filepath.Dir(l.path)
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	b := bundle{read: func(i int) ([]byte, error) { return readFile(filepath.Join(folder, entries[i].Name())) }}
	for _, entry := range entries {
		b.names = append(b.names, entry.Name())
	}
	return l.readBundle(b, filepath.Base(l.path), options)
}

func (l *Layer) readZip(options Options) error {
	archive, err := zip.OpenReader(l.path)
	if errors.Is(err, zip.ErrFormat) {
		return errors.New("it is cut short or not a zip file: download or pack it again")
	} else if err != nil {
		return err
	}
	defer archive.Close()
	b := bundle{read: func(i int) ([]byte, error) { return Unzip(archive.File[i]) }}
	var layers []string
	for _, member := range archive.File {
		b.names = append(b.names, member.Name)
		isResourceFork := strings.HasPrefix(path.Base(member.Name), "._") // which macOS adds
		if strings.EqualFold(path.Ext(member.Name), ".shp") && !isResourceFork {
			layers = append(layers, stem(member.Name))
		}
	}
	layer, err := chooseLayer(layers, options.Layer)
	if err != nil {
		return err
	}
	return l.readBundle(b, layer+".shp", options)
}

// Unzip returns the content of a zip's member, unless it unpacks past the limits.
func Unzip(member *zip.File) ([]byte, error) {
	if member.UncompressedSize64 > min(maxBytes, max(minExpanded, maxExpansion*member.CompressedSize64)) {
		return nil, fmt.Errorf("%s unpacks past the limit of %d times its size or %d GiB: unpack it yourself", member.Name, maxExpansion, maxBytes>>30)
	}
	packed, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer packed.Close()
	return io.ReadAll(packed) // which fails if there is more than was declared
}

// chooseLayer takes the only layer, or the one that is named, with or without its folder.
func chooseLayer(layers []string, wanted string) (string, error) {
	if slices.Contains(layers, wanted) {
		return wanted, nil
	}
	fitting := slices.DeleteFunc(slices.Clone(layers), func(layer string) bool {
		return wanted != "" && !strings.EqualFold(path.Base(layer), strings.TrimSuffix(wanted, ".shp"))
	})
	listed := strings.Join(layers[:min(len(layers), 12)], ", ")
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case len(layers) == 0:
		return "", errors.New("it holds no shapefile or layer of shapes")
	case len(fitting) == 0:
		return "", fmt.Errorf("it has no layer %q, only: %s", wanted, listed)
	}
	return "", fmt.Errorf("it holds several layers (%s): choose one, as in layer: %s", listed, fitting[0])
}

func (l *Layer) readBundle(b bundle, name string, options Options) error {
	parts := map[string][]byte{}
	for _, extension := range []string{".shp", ".shx", ".dbf", ".prj", ".cpg"} {
		var err error
		if parts[extension], err = b.part(name, extension); err != nil {
			return err
		}
	}
	if parts[".dbf"] == nil {
		return fmt.Errorf("%s.dbf, which holds its ids, is missing: keep the .shp, .dbf, .prj and .cpg files together", stem(name))
	}
	l.crs = string(parts[".prj"])
	return l.parseShapefile(parts[".shp"], parts[".shx"], parts[".dbf"], cmp.Or(options.Encoding, codePage(string(parts[".cpg"]))))
}

func (l *Layer) parseShapefile(shp, shx, dbf []byte, encoding string) error {
	attributes, err := parseDBF(dbf, encoding)
	if err != nil {
		return err
	}
	records, err := shapeRecords(shp, shx)
	if err != nil {
		return err
	}
	if len(records) != len(attributes.records) {
		return fmt.Errorf("it has %d shapes but %d rows in its .dbf file: they do not belong together, so export it again", len(records), len(attributes.records))
	}
	return l.readAttributes(attributes, func(i int) (orb.Geometry, error) { return parseShapeRecord(records[i]) })
}

// ReadDBF reads the attributes of a shapefile that has come without its shapes.
func ReadDBF(path string) (*Layer, error) {
	return readWith(func(l *Layer, _ Options) error {
		content, err := readFile(path)
		if err != nil {
			return err
		}
		attributes, err := parseDBF(content, "")
		if err != nil {
			return err
		}
		return l.readAttributes(attributes, func(int) (orb.Geometry, error) { return nil, nil })
	}, path, Options{})
}

func (l *Layer) readAttributes(attributes *dbf, shape func(record int) (orb.Geometry, error)) error {
	l.Columns = attributes.names
	for i, record := range attributes.records {
		if record[0] == '*' { // deleted in an editor
			continue
		}
		row, rowErr := attributes.row(record)
		geometry, shapeErr := shape(i)
		if err := cmp.Or(rowErr, shapeErr); err != nil {
			return featureError{err}
		}
		l.Rows, l.Geometries = append(l.Rows, row), append(l.Geometries, geometry)
	}
	return nil
}
