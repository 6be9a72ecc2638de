package datasets

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// ReadTable reads a table of labels: an id column, and columns of numbers or classes. Rows come
// in order of id. Use a city's ReadTargets to check the ids, or to say how the file is written.
func ReadTable(path string) (Table, error) {
	return new(City).readLabels(context.Background(), Source{File: path}, (*sheet).freeTable)
}

// ReadTargets reads labels for the city's regions as Load reads its targets: by id, or pooled
// from points. Dropped rows are announced through the context's progress hook.
func (c *City) ReadTargets(ctx context.Context, source Source) (Table, error) {
	return c.readLabels(ctx, source, (*sheet).readTargets)
}

func (c *City) readLabels(ctx context.Context, source Source, read func(*sheet) Table) (Table, error) {
	s := &sheet{reading: newReading(ctx, ".", &Files{Synthetic: c.Synthetic}), ctx: ctx, slot: slot{layerTargets, &source}}
	s.city, s.ledger = *c, &ledger{LayerReport: LayerReport{File: source.File}}
	if err := s.validate(); err != nil {
		return Table{}, err
	}
	defer s.close()
	labels := read(s)
	if err := s.finish(); err != nil {
		return Table{}, err
	}
	Report{City: c.Name, Layers: []LayerReport{s.ledger.LayerReport}}.announceDrops(ctx)
	return labels.tidy(nil)
}

func (s *sheet) freeTable() Table {
	if !s.open([]role{roleID}) {
		return Table{}
	}
	return s.labelsByID(nil)
}

func (s *sheet) readTargets() Table {
	if !s.open([]role{roleID}, byLonLat, byShape) {
		return Table{}
	}
	known := s.regions()
	if len(known.ids) == 0 {
		s.after(layerDistricts)
		known = s.after(layerResidences).targetIDs()
	}
	if s.Pool != "" || s.hasPositions() && !s.has(roleID) {
		return s.pooledLabels()
	}
	return s.labelsByID(known)
}

// labelsByID accepts any id if known is nil.
func (s *sheet) labelsByID(known *idSet) (t Table) {
	id := s.idColumn(roleID)
	if s.has(byLonLat...) { // where a region is, which is no label
		s.taken = slices.Concat(s.taken, roleLon.among(s.rows.Columns, s.Columns), roleLat.among(s.rows.Columns, s.Columns))
	}
	labels := s.labels(true)
	for seen := map[string]int{}; s.next(); {
		if s.ledger.Read == 1 && s.rows.Cell(id) == "Geography" {
			s.drop("it is the Census Bureau's second header")
			continue
		}
		if known == nil {
			t.IDs = append(t.IDs, s.newID(id, seen))
		} else if row := s.join(id, known); row >= 0 {
			s.once(id, known.ids[row], seen)
			t.IDs = append(t.IDs, known.ids[row])
		} else {
			continue
		}
		labels.read()
	}
	if t.Columns = labels.columns(); len(t.IDs) > 0 && len(t.Columns) == 0 {
		s.refuse("it has no column of numbers or classes among %s", s.header())
	}
	return t
}

func (s *sheet) pooledLabels() Table {
	place, how := s.placer(), cmp.Or(s.Pool, Mean)
	if !hasShapes(s.city.Regions) {
		s.refuse("%w", errNoShapes)
	}
	labels := &labelReader{sheet: s}
	if how != Number {
		s.column(roleOwnID)
		labels = s.labels(how == Mean)
	}
	var lines []int
	for s.next() {
		if _, placed := place.point(); placed {
			lines = append(lines, s.rows.At())
			labels.read()
		}
	}
	columns := labels.columns()
	if stem, _, _ := strings.Cut(filepath.Base(s.File), "."); how == Number {
		columns = []Column{{Name: cmp.Or(s.Name, stem), Simulated: s.Simulated || s.files.Synthetic}}
	} else if len(columns) == 0 {
		s.refuse("it has no column of numbers among %s: to count its points, declare pool: count", s.header())
	}
	rows := s.regionsOnMap().rows(s.ledger.spots.points)
	for i, row := range rows {
		if row < 0 {
			s.dropAt("it lies outside all regions", lines[i])
		}
	}
	s.checkSpots(true)
	s.note("its points are pooled onto the regions by their %s", how)
	pooled, err := pool(s.city.ids(Region), rows, how, columns)
	if err != nil {
		s.refuse("%w", err)
	}
	return pooled
}

// beside joins tables by id.
func beside(tables []Table) (whole Table, err error) {
	for _, t := range tables {
		whole.IDs = append(whole.IDs, t.IDs...)
	}
	slices.Sort(whole.IDs)
	whole.IDs = slices.Compact(whole.IDs)
	rows := newIDSet("", whole.IDs)
	for _, t := range tables {
		for _, column := range t.Columns {
			if _, err := whole.Column(column.Name); err == nil {
				return whole, fmt.Errorf("two files of targets have a column %q: rename one, or list each file's columns in values", column.Name)
			}
			values := missing(len(whole.IDs))
			for i, id := range t.IDs {
				values[rows.row(id)] = column.Values[i]
			}
			column.Values = values
			whole.Columns = append(whole.Columns, column)
		}
	}
	return whole, nil
}
