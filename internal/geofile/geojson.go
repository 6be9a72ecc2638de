package geofile

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/charset"
)

// geoJSON reads a document in one pass, whatever the order of each object's members.
type geoJSON struct {
	*jsontext.Decoder
	layer      *Layer
	text       []byte
	columns    map[string]int
	featureIDs []string
	scratch    []orb.Point // in which a ring grows, so that it is allocated only once

	line, counted int // the line that holds the byte at offset counted
}

// object is what a GeoJSON object of any type may hold.
type object struct {
	kind, id    string
	line        int
	values      []string
	geometry    orb.Geometry
	members     []orb.Geometry
	coordinates nest
	hasFeatures bool
}

func (l *Layer) readGeoJSON(options Options) error {
	raw, err := readFile(l.path)
	if err != nil {
		return err
	}
	text, err := charset.Decode(raw, options.Encoding)
	if err != nil {
		return err
	}
	return l.parseGeoJSON(text)
}

func (l *Layer) parseGeoJSON(text []byte) error {
	r := geoJSON{layer: l, text: text, columns: map[string]int{}, line: 1}
	likely := bytes.Count(text, []byte(`"Feature"`))
	l.Rows, l.Geometries, l.lines = slices.Grow(l.Rows, likely), slices.Grow(l.Geometries, likely), slices.Grow(l.lines, likely)
	r.featureIDs = make([]string, 0, likely)
	r.Decoder = jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	for {
		if err := r.document(); err != nil {
			return r.explain(err)
		}
		if len(bytes.TrimSpace(text[r.InputOffset():])) == 0 { // else there is a feature on each line
			r.finish()
			return nil
		}
	}
}

func (r *geoJSON) document() error {
	top, err := r.object()
	switch {
	case err != nil || top.hasFeatures:
		return err
	case top.kind == "" || top.kind == "Topology" || top.kind == "FeatureCollection":
		return errors.New("it is JSON, but holds no GeoJSON features: export it again as GeoJSON")
	}
	return r.addFeature(top)
}

// explain puts the line that was being read into an error.
func (r *geoJSON) explain(err error) error {
	offset := r.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, fmt.Errorf("this is not valid JSON: %w", syntax.Err)
	}
	if !utf8.Valid(r.text) {
		err = charset.ErrNotUTF8
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	r.layer.lines = append(r.layer.lines[:len(r.layer.Geometries)], r.lineAt(offset))
	return featureError{err}
}

func (r *geoJSON) lineAt(offset int64) int {
	end := min(max(int(offset), r.counted), len(r.text))
	r.line += bytes.Count(r.text[r.counted:end], []byte("\n"))
	r.counted = end
	return r.line
}

// each calls item until the array or object that comes next is closed. Null counts as empty.
func (r *geoJSON) each(open, end jsontext.Kind, item func() error) error {
	token, err := r.ReadToken()
	switch {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() != open:
		return fmt.Errorf("GeoJSON needs %q here, not %.40q", rune(open), token.String())
	case r.StackDepth() > maxNesting:
		return errTooDeep
	}
	for r.PeekKind() != end {
		if err := item(); err != nil {
			return err
		}
	}
	_, err = r.ReadToken()
	return err
}

func (r *geoJSON) object() (o object, err error) {
	err = r.each('{', '}', func() error {
		name, err := r.ReadToken()
		if err != nil {
			return err
		}
		key := name.String()
		if o.line == 0 {
			o.line = r.lineAt(r.InputOffset())
		}
		return r.member(&o, key)
	})
	return o, err
}

func (r *geoJSON) member(o *object, name string) (err error) {
	switch name {
	case "type":
		o.kind, err = r.value()
	case "id":
		o.id, err = r.value()
	case "crs":
		err = r.crs()
	case "properties":
		err = r.properties(o)
	case "coordinates":
		o.coordinates, err = r.coordinates()
	case "geometry":
		o.geometry, err = r.geometry()
	case "geometries":
		err = r.each('[', ']', func() error {
			member, err := r.geometry()
			o.members = append(o.members, member)
			return err
		})
	case "features":
		o.hasFeatures = true
		err = r.each('[', ']', func() error {
			feature, err := r.object()
			if err != nil {
				return err
			}
			return r.addFeature(feature)
		})
	default:
		err = r.SkipValue()
	}
	return err
}

func (r *geoJSON) addFeature(o object) error {
	geometry, err := o.shape()
	if err != nil {
		return err
	}
	l := r.layer
	if len(l.Columns)*len(l.Rows) > maxCells {
		return errTooWide
	}
	l.Rows, l.Geometries, l.lines = append(l.Rows, o.values), append(l.Geometries, geometry), append(l.lines, o.line)
	r.featureIDs = append(r.featureIDs, o.id)
	return nil
}

// crs reads the member that GeoJSON had until 2016, which GDAL still writes for projected data.
func (r *geoJSON) crs() error {
	raw, err := r.ReadValue()
	if err != nil || raw.Kind() == 'n' {
		return err
	}
	var system struct {
		Properties struct {
			Name string         `json:"name"`
			Code jsontext.Value `json:"code"`
		} `json:"properties"`
	}
	r.layer.crs = strings.Trim(string(raw), `"`) // what is not understood is refused by name later
	if json.Unmarshal(raw, &system) == nil && system.Properties.Name+string(system.Properties.Code) != "" {
		r.layer.crs = system.Properties.Name + strings.Trim(string(system.Properties.Code), `"`)
	}
	return nil
}
