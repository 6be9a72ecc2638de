package embedding

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/matrix"
)

// New pairs vectors with their ids: row i belongs to ids[i]. It copies neither. The ids must be
// distinct and the values finite.
func New(level datasets.Level, ids []string, vectors matrix.Dense) (*Embedding, error) {
	e := &Embedding{IDs: ids, Level: level, Dense: vectors, Provenance: Provenance{Version: cityvec.Version}}
	if err := e.check(); err != nil {
		return nil, err
	}
	return e, nil
}

// checkShape is the part of check that keeps calls from panicking, and takes no time.
func (e *Embedding) checkShape() error {
	switch {
	case e == nil || e.Rows <= 0 || e.Cols <= 0:
		return errors.New("there are no vectors")
	case len(e.Values) != e.Rows*e.Cols:
		return fmt.Errorf("%d values do not make %d vectors of width %d", len(e.Values), e.Rows, e.Cols)
	case len(e.IDs) != e.Rows:
		return fmt.Errorf("there are %d ids for %d vectors: give one id for each", len(e.IDs), e.Rows)
	}
	for _, block := range e.Blocks {
		if block.From < 0 || block.From > block.To || block.To > e.Cols {
			return fmt.Errorf("the block %q spans columns %d to %d of only %d", block.Name, block.From, block.To, e.Cols)
		}
	}
	return checkLevel(e.Level)
}

func (e *Embedding) check() error {
	if err := e.checkShape(); err != nil {
		return err
	}
	for i, id := range e.IDs {
		if !(matrix.Dense{Values: e.Row(i)}).Finite() {
			return fmt.Errorf("the vector of %q has a missing or infinite value: leave out units that have no vector", id)
		}
	}
	return checkIDs(e.IDs)
}

func checkIDs(ids []string) error {
	rows := make(map[string]int, len(ids))
	for i, id := range ids {
		if id == "" {
			return fmt.Errorf("row %d has no id", i+1)
		}
		if first, seen := rows[id]; seen {
			return fmt.Errorf("rows %d and %d both have the id %q: keep one row for each", first+1, i+1, id)
		}
		rows[id] = i
	}
	return nil
}

// levels goes from fine to coarse.
var levels = []datasets.Level{datasets.Circle, datasets.Region, datasets.District}

func checkLevel(level datasets.Level) error {
	if !slices.Contains(levels, level) {
		return fmt.Errorf("the level %q is not circle, region or district", level)
	}
	return nil
}

// String says what the vectors are and how they were made.
func (e *Embedding) String() string {
	if e == nil {
		return "no embedding"
	}
	p := e.Provenance
	text := fmt.Sprintf("%s: %d %ss × %d", cmp.Or(p.Method, "vectors"), e.Rows, e.Level, e.Cols)
	if p.City != "" {
		text += ", " + p.City
	}
	if p.Synthetic {
		text += " (synthetic data)"
	}
	if p.Recipe != "" {
		text += ", " + p.Recipe + " recipe"
	}
	if p.Backend != "" {
		text += fmt.Sprintf(", seed %d, on %s", p.Seed, p.Backend)
	}
	return strings.Join(append([]string{text}, p.Notes...), "\n  ")
}
