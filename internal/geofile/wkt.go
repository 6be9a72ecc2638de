package geofile

import (
	"encoding/hex"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/paulmach/orb"
)

var errNotWKT = errors.New("it is not a whole geometry in WKT, such as POINT (-87.6 41.9): if a spreadsheet cut it short, save the shapes in another format")

// ParseShape reads the geometry in a table's cell: WKT, or WKB in hexadecimal, as databases export
// it. Heights and measures are dropped, an empty geometry is nil, and coordinates stay as they are.
func ParseShape(text string) (orb.Geometry, error) {
	if binary, err := hex.DecodeString(strings.TrimPrefix(text, `\x`)); err == nil {
		return parseWKB(binary)
	}
	if prefix, rest, found := strings.Cut(text, ";"); found && strings.HasPrefix(strings.ToUpper(prefix), "SRID=") {
		text = rest
	}
	r := wkt{text: text}
	shape, err := r.geometry()
	if err == nil && strings.TrimSpace(r.text) != "" {
		return nil, errNotWKT
	}
	return shape, err
}

type wkt struct {
	text  string
	depth int
}

// word returns the next word or number, or "" if punctuation comes first.
func (r *wkt) word() string {
	r.text = strings.TrimSpace(r.text)
	end := 0
	for end < len(r.text) && r.text[end] > ' ' && r.text[end] != ',' && r.text[end] != '(' && r.text[end] != ')' {
		end++
	}
	word := r.text[:end]
	r.text = r.text[end:]
	return word
}

func (r *wkt) skip(punctuation string) (found bool) {
	r.text, found = strings.CutPrefix(strings.TrimSpace(r.text), punctuation)
	return found
}

// list calls item for each entry up to the bracket that closes the one just skipped.
func (r *wkt) list(item func() error) error {
	if r.depth++; r.depth > maxNesting {
		return errTooDeep
	}
	for more := true; more; more = r.skip(",") {
		if err := item(); err != nil {
			return err
		}
	}
	if r.depth--; !r.skip(")") {
		return errNotWKT
	}
	return nil
}

func (r *wkt) geometry() (orb.Geometry, error) {
	kind, next := strings.TrimRight(strings.ToUpper(r.word()), "ZM"), strings.ToUpper(r.word())
	if next == "Z" || next == "M" || next == "ZM" {
		next = strings.ToUpper(r.word())
	}
	switch {
	case next == "EMPTY":
		return nil, nil
	case kind == "" || next != "":
		return nil, errNotWKT
	case kind == "GEOMETRYCOLLECTION" && r.skip("("):
		var members []orb.Geometry
		err := r.list(func() error {
			member, err := r.geometry()
			members = append(members, member)
			return err
		})
		return collect(members), err
	case depths[strings.ToLower(kind)] == 0 && r.skip("("):
		return nest{}.geometry(kind) // which refuses it by name
	}
	n, err := r.coordinates()
	if err != nil {
		return nil, err
	}
	if kind == "POINT" && len(n.points) == 1 {
		n = position(n.points[0])
	} else if kind == "MULTIPOINT" && n.depth == 3 { // each point has brackets of its own
		var points []orb.Point
		for _, part := range n.parts {
			points = append(points, part.points...)
		}
		n = line(points)
	}
	return n.geometry(kind)
}

func (r *wkt) coordinates() (n nest, err error) {
	if r.skip("(") {
		err = r.list(func() error {
			child, err := r.coordinates()
			if err != nil {
				return err
			}
			return n.add(child)
		})
		return n, err
	}
	var at orb.Point
	for i := range 5 {
		word := r.word()
		switch {
		case i == 0 && strings.EqualFold(word, "EMPTY"):
			return n, nil
		case word == "" && i >= 2:
			return position(at), nil
		case word == "":
			return n, errNotWKT
		case i < 2:
			if at[i], err = strconv.ParseFloat(word, 64); err != nil || math.IsNaN(at[i]-at[i]) {
				return n, errNullVertex
			}
		}
	}
	return n, errNotWKT
}
