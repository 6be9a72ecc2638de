package embedding

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Vector returns the vector of one unit. It shares the embedding's memory.
func (e *Embedding) Vector(id string) ([]float32, error) {
	if err := e.checkShape(); err != nil {
		return nil, err
	}
	row, found := slices.BinarySearch(e.IDs, id) // methods return their rows in order
	if !found {
		row = slices.Index(e.IDs, id)
	}
	if row < 0 {
		return nil, fmt.Errorf("no %s has a vector under the id %q (ids look like %q)", e.Level, id, e.IDs[0])
	}
	return e.Row(row), nil
}

// Block returns the columns of one modality. Variants that have the block are cut down likewise,
// and the others are left out.
func (e *Embedding) Block(name string) (*Embedding, error) {
	if err := e.checkShape(); err != nil {
		return nil, err
	}
	var names []string
	for _, block := range e.Blocks {
		if names = append(names, block.Name); block.Name == name {
			part := e.derive("only the block "+name, func(variant *Embedding) (*Embedding, error) { return variant.Block(name) })
			part.Dense = e.Columns(block.From, block.To)
			part.Blocks = []Block{{name, 0, part.Cols}}
			return part, nil
		}
	}
	return nil, noSuch("block", name, names)
}

// Variant returns other vectors from the same run, such as Untrained. One that has no provenance
// of its own gets that of the run.
func (e *Embedding) Variant(name string) (*Embedding, error) {
	if err := e.checkShape(); err != nil {
		return nil, err
	}
	if e.Variants[name] == nil {
		return nil, noSuch("variant", name, slices.Sorted(maps.Keys(e.Variants)))
	}
	variant := *e.Variants[name]
	if variant.Provenance.Method == "" {
		variant.Provenance = e.Provenance.noting("the variant " + name)
	}
	return &variant, nil
}

// Within returns the rows of one of the cities that datasets.Merge joined, under that city's own
// ids, so that they can be probed and drawn with it.
func (e *Embedding) Within(city string) (*Embedding, error) {
	if err := e.checkShape(); err != nil {
		return nil, err
	}
	var rows []int
	var ids []string
	cities := map[string]bool{}
	for row, id := range e.IDs {
		if own, inside := strings.CutPrefix(id, city+"/"); inside {
			rows, ids = append(rows, row), append(ids, own)
		} else if other, _, merged := strings.Cut(id, "/"); merged {
			cities[other] = true
		}
	}
	if len(rows) == 0 {
		return nil, noSuch("merged city", city, slices.Sorted(maps.Keys(cities)))
	}
	part := e.derive("trained on "+e.Provenance.City, func(variant *Embedding) (*Embedding, error) { return variant.Within(city) })
	part.IDs, part.Dense, part.Provenance.City = ids, e.Take(rows), city
	return part, nil
}

// derive starts a changed copy. Its variants are those that can undergo the same change.
func (e *Embedding) derive(note string, change func(variant *Embedding) (*Embedding, error)) *Embedding {
	derived := *e
	derived.Provenance, derived.Variants = e.Provenance.noting(note), nil
	for name, variant := range e.Variants {
		if changed, err := change(variant); err == nil {
			if derived.Variants == nil {
				derived.Variants = map[string]*Embedding{}
			}
			derived.Variants[name] = changed
		}
	}
	return &derived
}

func (p Provenance) noting(note string) Provenance {
	p.Notes = append(slices.Clip(p.Notes), note)
	return p
}

func noSuch(kind, name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("these vectors have no %s %q, nor any other", kind, name)
	}
	return fmt.Errorf("these vectors have no %s %q, only: %s", kind, name, strings.Join(known[:min(len(known), 12)], ", "))
}
