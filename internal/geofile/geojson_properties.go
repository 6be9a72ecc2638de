package geofile

import (
	"slices"
	"strconv"
	"strings"
)

// value returns the next value as text. Numbers keep their digits, and a list is joined by "|".
func (r *geoJSON) value() (string, error) {
	switch r.PeekKind() {
	case '{':
		raw, err := r.ReadValue()
		return string(raw), err
	case '[':
		var items []string
		err := r.each('[', ']', func() error {
			item, err := r.value()
			items = append(items, item)
			return err
		})
		return strings.Join(items, "|"), err
	}
	token, err := r.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return "", err
	}
	if token.Kind() == '0' {
		return plainNumber(token.String()), nil
	}
	return token.String(), nil
}

func (r *geoJSON) properties(o *object) error {
	o.values = make([]string, len(r.columns))
	if r.PeekKind() == '[' { // PHP and R write an empty object as []
		return r.SkipValue()
	}
	return r.each('{', '}', func() error {
		name, err := r.value()
		if err != nil {
			return err
		}
		column, known := r.columns[name]
		if !known {
			if column = len(r.columns); column == maxColumns {
				return errTooWide
			}
			r.columns[name], r.layer.Columns = column, append(r.layer.Columns, name)
			o.values = append(o.values, "")
		}
		o.values[column], err = r.value()
		return err
	})
}

// finish gives every row every column, and makes a column of the features' own ids.
func (r *geoJSON) finish() {
	l, name := r.layer, r.idColumn()
	if name != "" {
		l.Columns = append(l.Columns, name)
	}
	for i, row := range l.Rows {
		l.Rows[i] = append(row, make([]string, len(l.Columns)-len(row))...)
		if name != "" {
			l.Rows[i][len(l.Columns)-1] = r.featureIDs[i]
		}
	}
}

// idColumn names the column for the features' own ids, or is blank if there is to be none. Many
// tools fill them with row numbers, which as "id" would hide a real id such as GEOID.
func (r *geoJSON) idColumn() string {
	if !slices.ContainsFunc(r.featureIDs, func(id string) bool { return id != "" }) {
		return ""
	}
	name := "id"
	if len(r.columns) > 0 && !slices.ContainsFunc(r.featureIDs, func(id string) bool { return !isRowNumber(id) }) {
		name = "fid"
	}
	if slices.ContainsFunc(r.layer.Columns, func(column string) bool { return strings.EqualFold(column, name) }) {
		return ""
	}
	return name
}

func isRowNumber(id string) bool {
	n, err := strconv.Atoi(id)
	return err == nil && n < 1_000_000 && strconv.Itoa(n) == id
}
