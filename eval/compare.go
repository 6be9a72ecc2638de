package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/store"
)

// Compare trains each method with several [Seeds] and scores all on the same folds, beside the
// controls. Only units that every method embeds are scored. Each score has a 95% confidence interval,
// which covers the choice of units and of seeds, and each row has its paired gain over the first
// (or see [Against]). Methods see the city without its labels.
//
// [Finished] enters vectors that exist already, and [Named] tells two settings of one method apart.
func Compare(ctx context.Context, city *datasets.City, methods []embedding.Method, opts ...Option) (*Scores, error) {
	return compare(ctx, city, methods, len(methods), opts)
}

// Finished is a method that returns the given vectors, whatever the seed.
func Finished(name string, vectors *embedding.Embedding) embedding.Method {
	return finished{name, vectors}
}

type finished struct {
	name    string
	vectors *embedding.Embedding
}

func (f finished) Name() string { return f.name }

func (f finished) Embed(context.Context, *datasets.City, uint64) (*embedding.Embedding, error) {
	return f.vectors, nil
}

// Named gives a method another name.
func Named(name string, method embedding.Method) embedding.Method {
	switch m := method.(type) {
	case nil:
		return nil
	case finished:
		return finished{name, m.vectors}
	}
	return named{method, name}
}

type named struct {
	embedding.Method
	name string
}

func (n named) Name() string { return n.name }

// entrant is a method's vectors, by seed.
type entrant struct {
	name   string
	runs   []*embedding.Embedding
	placed []placed
}

// compare shows the untrained control for the first few methods.
func compare(ctx context.Context, city *datasets.City, methods []embedding.Method, untrained int, opts []Option) (*Scores, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	if city, err = city.Tidy(); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkNames(methods, s.reference), checkLabels(city, s)); err != nil {
		return nil, err
	}
	entrants, err := train(ctx, city, methods, s.seeds)
	if err != nil {
		return nil, err
	}
	st, err := newStudy(city, slices.Concat(lists.Map(entrants, func(e entrant) []placed { return e.placed })...), s)
	if err != nil {
		return nil, err
	}
	plans, err := st.plans(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := st.contenders(ctx, entrants, untrained)
	if err != nil {
		return nil, err
	}
	reference := cmp.Or(s.reference, rows[0].name)
	if err := among("row", []string{reference}, lists.Map(rows, func(c contender) string { return c.name })...); err != nil {
		return nil, err
	}
	scores, err := st.score(ctx, plans, rows, reference)
	if err != nil {
		return nil, err
	}
	scores.Seeds = slices.Max(lists.Map(entrants, func(e entrant) int { return len(e.runs) }))
	return scores, nil
}

// checkNames and checkLabels find mistakes before any training.
func checkNames(methods []embedding.Method, reference string) error {
	if len(methods) == 0 || slices.Contains(methods, nil) {
		return errors.New("a method is missing: give at least one, and no nil")
	}
	names := slices.Clone(controlNames)
	for _, method := range methods {
		if name := method.Name(); name == "" || slices.Contains(names, name) {
			return fmt.Errorf("%q cannot name a row, because it is blank or taken: give each method its own name with eval.Named", name)
		}
		names = append(names, method.Name())
	}
	if reference == "" {
		return nil
	}
	for _, method := range methods {
		names = append(names, untrainedName(method.Name()))
	}
	return among("row", []string{reference}, names...)
}

func checkLabels(city *datasets.City, s settings) error {
	_, err := chooseLabels(city, datasets.Region, s)
	return err
}

func untrainedName(method string) string { return method + ", " + UntrainedControl }

func train(ctx context.Context, city *datasets.City, methods []embedding.Method, seeds int) ([]entrant, error) {
	inputs, entrants := city.Unlabelled(), make([]entrant, len(methods))
	ctx, note := store.NotingOnce(ctx)
	count := newCounter("Methods", "runs", seeds*len(methods))
	for i, method := range methods {
		e := &entrants[i]
		e.name = method.Name()
		for seed := range seeds {
			if _, fixed := method.(finished); seed == 0 || !fixed {
				if err := e.run(ctx, method, inputs, uint64(seed)); err != nil {
					return nil, fmt.Errorf("%s: %w", e.name, err)
				}
				note(e.runs[seed].Provenance.Notes...)
			}
			count.add(ctx, 1)
		}
	}
	return entrants, nil
}

func (e *entrant) run(ctx context.Context, method embedding.Method, city *datasets.City, seed uint64) error {
	vectors, err := method.Embed(ctx, city, seed)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	x, err := placeVectors(city, vectors)
	e.runs, e.placed = append(e.runs, vectors), append(e.placed, x)
	return err
}

// contenders returns the entrants' rows, then the controls.
func (st *study) contenders(ctx context.Context, entrants []entrant, untrained int) (rows []contender, err error) {
	for _, e := range entrants {
		row := contender{name: e.name}
		for _, x := range e.placed {
			aligned, err := st.align(x)
			if err != nil {
				return nil, err
			}
			row.seeds = append(row.seeds, aligned)
		}
		st.origin.credit(e.runs[0])
		rows = append(rows, row)
	}
	if st.noControls {
		return rows, nil
	}
	controls, err := st.controls(ctx)
	if err != nil {
		return nil, err
	}
	for _, e := range entrants[:untrained] {
		before, err := st.untrained(untrainedName(e.name), e.runs)
		if err != nil {
			return nil, err
		}
		controls = append(controls, before...)
	}
	return append(rows, controls...), nil
}
