package eval

import (
	"fmt"
	"slices"

	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/matrix"
)

// widest is the most columns that can be decomposed in seconds.
const widest = 4096

// study joins embeddings and labels at the coarsest of their levels. Its units are those that have
// a vector in every embedding, numbered from 0 in order of id.
type study struct {
	settings
	city     *datasets.City
	origin   Origin
	coverage Coverage
	finest   datasets.Level // of the vectors and labels, before any pooling

	units   []int // each unit's row among the city's units of the level
	ids     []string
	points  []orb.Point // nil without geometry
	centres []orb.Point // of all the city's units
	targets []target
}

// placed is a matrix whose rows are tied to a city's units.
type placed struct {
	placement
	matrix.Dense
}

func placeVectors(city *datasets.City, vectors *embedding.Embedding) (placed, error) {
	ids, x, err := inOrder(vectors)
	if err != nil {
		return placed{}, err
	}
	if x.Cols > widest {
		return placed{}, fmt.Errorf("the vectors have %d columns, and at most %d can be probed: reduce them first", x.Cols, widest)
	}
	// A file that states no level loads as regions, so that level is only a guess.
	where, err := place(city, ids, vectors.Level, vectors.Level == datasets.Circle || vectors.Level == datasets.District)
	if err != nil {
		return placed{}, fmt.Errorf("the vectors do not fit the city: %w", err)
	}
	return placed{where, x}, nil
}

// studyOf prepares the study of one embedding, and returns its vectors by unit.
func studyOf(vectors *embedding.Embedding, city *datasets.City, s settings) (*study, matrix.Dense, error) {
	city, err := city.Tidy()
	if err != nil {
		return nil, matrix.Dense{}, err
	}
	x, err := placeVectors(city, vectors)
	if err != nil {
		return nil, matrix.Dense{}, err
	}
	st, err := newStudy(city, []placed{x}, s)
	if err != nil {
		return nil, matrix.Dense{}, err
	}
	st.origin.credit(vectors)
	rows, err := st.align(x)
	return st, rows, err
}

// newStudy takes a tidy city.
func newStudy(city *datasets.City, embeddings []placed, s settings) (*study, error) {
	labels, err := chooseLabels(city, embeddings[0].level, s)
	if err != nil {
		return nil, err
	}
	levels := []datasets.Level{labels.level}
	for _, x := range embeddings {
		levels = append(levels, x.level)
	}
	if s.byDistrict {
		levels = append(levels, datasets.District)
	}
	st := &study{settings: s, city: city, finest: slices.MinFunc(levels, byCoarseness)}
	st.origin = Origin{City: city.Name, Level: slices.MaxFunc(levels, byCoarseness), Synthetic: city.Synthetic}
	if err := st.chooseUnits(embeddings); err != nil {
		return nil, err
	}
	return st, st.joinLabels(labels)
}

func (st *study) chooseUnits(embeddings []placed) error {
	level := st.origin.Level
	ids, centres := st.city.Centres(level)
	st.units, st.centres = lists.Indices(len(ids)), centres
	for _, x := range embeddings {
		members, err := x.gather(st.city, level)
		if err != nil {
			return err
		}
		counts := members.RowSums()
		st.units = slices.DeleteFunc(st.units, func(unit int) bool { return counts[unit] == 0 })
		st.coverage.UnknownVectors = max(st.coverage.UnknownVectors, x.unknown)
		if x.level != level {
			st.origin.note("The vector of a %s is the mean of its %ss'.", level, x.level)
		}
	}
	if len(st.units) == 0 {
		return fmt.Errorf("no %s of %s has a vector in every embedding", level, st.city.Name)
	}
	st.coverage.Units, st.coverage.NoVector = len(ids), len(ids)-len(st.units)
	if st.ids = lists.Take(ids, st.units); centres != nil {
		st.points = lists.Take(centres, st.units)
	}
	return nil
}

// align returns one row per unit, averaging rows of a finer level. It may share x's memory.
func (st *study) align(x placed) (matrix.Dense, error) {
	if x.level == st.origin.Level {
		return takeRows(x.Dense, lists.Take(x.rows, st.units)), nil
	}
	members, err := x.gather(st.city, st.origin.Level)
	if err != nil {
		return matrix.Dense{}, err
	}
	return members.Shares().Times(x.Dense).Take(st.units), nil
}

// takeRows takes distinct rows, and copies nothing when they are all of x's, in order.
func takeRows(x matrix.Dense, rows []int) matrix.Dense {
	if len(rows) == x.Rows && slices.IsSorted(rows) {
		return x
	}
	return x.Take(rows)
}

func (o *Origin) credit(vectors *embedding.Embedding) {
	o.Provenance = append(o.Provenance, vectors.Provenance)
	o.Synthetic = o.Synthetic || vectors.Provenance.Synthetic
}

func (o *Origin) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(o.Notes, note) {
		o.Notes = append(o.Notes, note)
	}
}

// originOf describes vectors that are explored without their city.
func originOf(vectors *embedding.Embedding) Origin {
	origin := Origin{City: vectors.Provenance.City, Level: vectors.Level}
	origin.credit(vectors)
	return origin
}
