package embedding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/cityvec/cityvec/internal/charset"
	"github.com/cityvec/cityvec/internal/table"
)

func (e *Embedding) readTable(path string) error {
	rows, err := table.Open(context.Background(), path, table.Options{})
	if err != nil {
		return err
	}
	defer rows.Close()
	id := idColumn(rows.Columns)
	columns, ignored := vectorColumns(rows, id)
	isValue := func(column int) bool {
		_, err := strconv.ParseFloat(strings.Replace(rows.Columns[column], ",", ".", 1), 64)
		return err == nil && strings.ContainsAny(rows.Columns[column], ".,")
	}
	switch {
	case len(columns) == 0:
		return fmt.Errorf("%s has no columns of vectors: it needs a header such as id,e0,e1", path)
	case slices.ContainsFunc(columns, isValue):
		return fmt.Errorf("%s starts with numbers: put a header such as id,e0,e1 above them", path)
	case id == 0 && isNumbered(rows.Columns, id) && rows.IsNamed(id):
		return fmt.Errorf("%s has no column of ids: add one named id", path)
	case len(ignored) > 0:
		e.Provenance = e.Provenance.noting("columns that are not part of the vectors: " + strings.Join(ignored, ", "))
	}
	var vector []float32
	seen, empty := map[string]int{}, 0
	for rows.Next() {
		name := rows.Name(id)
		if first, repeated := seen[name]; repeated {
			rows.Fail(id, fmt.Errorf("the id is also that of %s: keep one row for each", rows.WhereIs(first)))
		}
		seen[name] = rows.At()
		if vector = readVector(rows, columns, vector[:0]); len(vector) == 0 {
			empty++
		} else {
			rows.Fail(-1, e.addRow(name, vector))
		}
	}
	if empty > 0 {
		e.Provenance = e.Provenance.noting(fmt.Sprintf("%d rows with no vector were left out", empty))
	}
	e.dropTotals()
	return rows.Err()
}

func (e *Embedding) addRow(id string, vector []float32) error {
	if e.Rows > 0 && len(vector) != e.Cols {
		return fmt.Errorf("its vector has %d values, and those above have %d", len(vector), e.Cols)
	}
	e.IDs, e.Values, e.Rows, e.Cols = append(e.IDs, id), append(e.Values, vector...), e.Rows+1, len(vector)
	return nil
}

// readVector returns nothing for a row in which every value is missing.
func readVector(rows *table.Reader, columns []int, vector []float32) []float32 {
	if cell := rows.Cell(columns[0]); len(columns) == 1 && strings.ContainsAny(cell, "|[") {
		vector, err := parseList(strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune("|[], \r\n", r) }), vector)
		rows.Fail(columns[0], err)
		return vector
	}
	gap := -1
	for _, column := range columns {
		if v := rows.Number(column); math.IsNaN(v) {
			gap = column
		} else {
			vector = append(vector, float32(v))
		}
	}
	if gap >= 0 && len(vector) > 0 {
		rows.Fail(gap, errors.New("part of the vector is missing: fill it in, or remove the row"))
	}
	return vector
}

func parseList(fields []string, vector []float32) ([]float32, error) {
	for _, field := range fields {
		v, err := strconv.ParseFloat(field, 32)
		if err != nil {
			return nil, fmt.Errorf("%.30q is not a number", field)
		}
		vector = append(vector, float32(v))
	}
	return vector, nil
}

func idColumn(header []string) int {
	for _, names := range []string{"id", "geoid geoid10 geoid20 regionid"} {
		found := slices.IndexFunc(header, func(name string) bool {
			return slices.Contains(strings.Fields(names), strings.ToLower(strings.NewReplacer("_", "", " ", "").Replace(name)))
		})
		if found >= 0 {
			return found
		}
	}
	return 0
}

// series splits a name such as dim_12 into its stem and its number, which is -1 if it has none.
func series(name string) (stem string, number int) {
	stem = strings.TrimRight(name, "0123456789")
	number, err := strconv.Atoi(name[len(stem):])
	if err != nil {
		return stem, -1
	}
	return strings.ToLower(stem), number
}

// isNumbered reports whether a column is one of a series, as e0 is and a lone pop2020 is not.
func isNumbered(header []string, column int) bool {
	stem, number := series(header[column])
	for _, neighbour := range []int{column - 1, column + 1} {
		if neighbour >= 0 && neighbour < len(header) {
			if otherStem, other := series(header[neighbour]); otherStem == stem && min(number, other) >= 0 {
				return true
			}
		}
	}
	return number == 0
}

// vectorColumns takes the numbered columns, or if there are none, a column of lists or else all.
func vectorColumns(rows *table.Reader, id int) (columns []int, ignored []string) {
	header := rows.Columns
	isList := func(column int) bool {
		return slices.Contains([]string{"embedding", "embeddings", "vector", "features"}, strings.ToLower(header[column]))
	}
	var named []int
	for column := range header {
		if column != id && rows.IsNamed(column) {
			named = append(named, column)
		}
	}
	for _, fits := range []func(int) bool{func(column int) bool { return isNumbered(header, column) }, isList} {
		if !slices.ContainsFunc(named, fits) {
			continue
		}
		for _, column := range named {
			if fits(column) {
				columns = append(columns, column)
			} else {
				ignored = append(ignored, header[column])
			}
		}
		slices.SortStableFunc(columns, func(a, b int) int { // some tools sort them as e0, e1, e10
			stemA, numberA := series(header[a])
			stemB, numberB := series(header[b])
			return cmp.Or(strings.Compare(stemA, stemB), numberA-numberB)
		})
		return columns, ignored
	}
	return named, nil
}

// readWordVectors reads a line with the numbers of rows and columns, then an id and a vector a line.
func (e *Embedding) readWordVectors(path string) error {
	text, err := os.ReadFile(path)
	if err == nil {
		text, err = charset.Decode(text, "")
	}
	if err != nil {
		return err
	}
	header, body, _ := strings.Cut(string(text), "\n")
	var rows, cols int
	if _, err := fmt.Sscan(header, &rows, &cols); err != nil {
		return fmt.Errorf("%s does not start with its numbers of rows and columns, as word2vec's text format does", path)
	}
	for i, line := range strings.Split(body, "\n") {
		if fields := strings.Fields(line); len(fields) > 0 {
			vector, err := parseList(fields[1:], nil)
			if err = cmp.Or(err, e.addRow(fields[0], vector)); err != nil {
				return fmt.Errorf("%s, line %d: %w", path, i+2, err)
			}
		}
	}
	if e.Rows != rows || e.Cols != cols {
		return fmt.Errorf("%s announces %d × %d values but holds %d × %d: it may have been cut short", path, rows, cols, e.Rows, e.Cols)
	}
	return nil
}
