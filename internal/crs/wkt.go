package crs

import (
	"cmp"
	"slices"
	"strings"
)

// node is KEYWORD[values and nodes], the one construct of both generations of WKT.
type node struct {
	keyword  string
	values   []string
	children []*node
}

const maxNesting = 32

// parseNode reads the inside of a node's brackets, and returns what follows them.
func parseNode(keyword, text string, depth int) (n *node, rest string, err error) {
	n = &node{keyword: strings.ToUpper(strings.TrimSpace(keyword))}
	for depth < maxNesting {
		text = strings.TrimLeft(text, ", \t\r\n")
		end := strings.IndexAny(text, `"[],`)
		switch {
		case end < 0:
			return nil, "", errMalformed
		case text[end] == '"':
			var value string
			value, text, _ = strings.Cut(text[end+1:], `"`)
			n.values = append(n.values, value)
		case text[end] == '[':
			var child *node
			if child, text, err = parseNode(text[:end], text[end+1:], depth+1); err != nil {
				return nil, "", err
			}
			n.children = append(n.children, child)
		case end == 0:
			return n, text[1:], nil
		default:
			n.values, text = append(n.values, strings.TrimSpace(text[:end])), text[end:]
		}
	}
	return nil, "", errMalformed
}

// child returns the first child with one of the keywords. A nil node is an empty one.
func (n *node) child(keywords ...string) *node {
	if all := n.all(keywords...); len(all) > 0 {
		return all[0]
	}
	return nil
}

func (n *node) all(keywords ...string) []*node {
	if n == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.children), func(c *node) bool { return !slices.Contains(keywords, c.keyword) })
}

func (n *node) text(i int) string {
	if n == nil || i >= len(n.values) {
		return ""
	}
	return n.values[i]
}

// unit returns the size of a node's unit in metres or radians, or 0 if it names none.
func (n *node) unit() float64 {
	return number(n.child("UNIT", "LENGTHUNIT", "ANGLEUNIT", "SCALEUNIT").text(1))
}

var (
	geographicKeywords = []string{"GEOGCS", "GEOGCRS", "GEODCRS", "GEOGRAPHICCRS", "GEODETICCRS", "BASEGEOGCRS", "BASEGEODCRS"}
	projectedKeywords  = []string{"PROJCS", "PROJCRS", "PROJECTEDCRS"}
	systemKeywords     = slices.Concat(geographicKeywords, projectedKeywords, []string{"BOUNDCRS"})
)

func fromWKT(text string) (definition, error) {
	keyword, inside, _ := strings.Cut(text, "[")
	root, _, err := parseNode(keyword, inside, 0)
	if err != nil {
		return definition{}, err
	}
	system := definition{name: root.text(0)}
	for root != nil && !slices.Contains(geographicKeywords, root.keyword) && !slices.Contains(projectedKeywords, root.keyword) {
		root = cmp.Or(root.child("SOURCECRS"), root).child(systemKeywords...) // the horizontal part of a compound or bound system
	}
	if root == nil {
		return system, errNotOnEarth
	}
	system.name = root.text(0)
	base := cmp.Or(root.child(geographicKeywords...), root)
	system.datum = wktDatum(base.child("DATUM", "GEODETICDATUM", "TRF", "ENSEMBLE"))
	angle := cmp.Or(base.unit(), base.child("AXIS").unit(), degree)
	if number(base.child("PRIMEM").text(1)) != 0 || !isDegree(angle) {
		return system, errAngles
	}
	if !slices.Contains(projectedKeywords, root.keyword) {
		return system, nil
	}
	return system, system.readProjection(root)
}

func wktDatum(n *node) datum {
	shape := n.child("SPHEROID", "ELLIPSOID")
	d := datum{name: n.text(0), a: number(shape.text(1)) * cmp.Or(shape.unit(), 1), flattening: number(shape.text(2))}
	if shift := n.child("TOWGS84"); shift != nil {
		for _, value := range shift.values {
			d.shift = append(d.shift, number(value))
		}
	}
	return d
}

func (d *definition) readProjection(root *node) error {
	conversion := cmp.Or(root.child("CONVERSION"), root)
	d.method, d.unit = conversion.child("METHOD", "PROJECTION").text(0), cmp.Or(root.unit(), root.child("AXIS").unit())
	if strings.Contains(root.child("EXTENSION").text(1), "+a=6378137 +b=6378137") {
		d.name += " (Web Mercator)"
	}
	for _, parameter := range conversion.all("PARAMETER") {
		d.set(parameter.text(0), number(parameter.text(1)), parameter.unit())
	}
	for _, axis := range root.all("AXIS") {
		if isReversed(axis.text(1)) {
			return errAxes
		}
	}
	if d.method == "" {
		return errMalformed
	}
	return nil
}

func isReversed(direction string) bool {
	return strings.EqualFold(direction, "west") || strings.EqualFold(direction, "south")
}
