package geofile

import (
	"errors"
	"slices"
	"strings"

	"github.com/paulmach/orb"
)

func (r *geoJSON) geometry() (orb.Geometry, error) {
	o, err := r.object()
	if err != nil {
		return nil, err
	}
	return o.shape()
}

func (o object) shape() (orb.Geometry, error) {
	switch {
	case strings.EqualFold(o.kind, "GeometryCollection"):
		return collect(o.members), nil
	case strings.EqualFold(o.kind, "Feature") || o.kind == "" && o.coordinates.depth == 0:
		return o.geometry, nil
	}
	return o.coordinates.geometry(o.kind)
}

// coordinates reads nested arrays of positions, dropping heights and measures.
func (r *geoJSON) coordinates() (n nest, err error) {
	var at orb.Point
	numbers := 0
	err = r.each('[', ']', func() error {
		if r.PeekKind() == '[' {
			child, err := r.coordinates()
			if err != nil {
				return err
			}
			if n.depth == 0 && child.depth == 1 {
				n.points = r.scratch[:0]
			}
			return n.add(child)
		}
		token, err := r.ReadToken()
		switch numbers++; {
		case err != nil || numbers > 2:
			return err
		case token.Kind() != '0':
			return errNullVertex
		}
		at[numbers-1], err = token.Float()
		return err
	})
	if n.depth == 2 {
		r.scratch, n.points = n.points, slices.Clone(n.points)
	}
	switch {
	case err != nil || numbers == 0:
		return n, err
	case numbers == 1 || n.depth > 0:
		return n, errors.New("a position needs two numbers, longitude and latitude")
	}
	return position(at), nil
}
