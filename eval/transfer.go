package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/folds"
	"github.com/cityvec/cityvec/internal/lists"
)

// Transfer fits a probe on one city's labels and scores it on another's. The two must have been
// joined by datasets.Merge and embedded together. R² is measured against the second city's own mean,
// which the probe never sees, so it can be far below 0; a note names the labels that do not carry over.
func Transfer(ctx context.Context, vectors *embedding.Embedding, merged *datasets.City, from, to string, opts ...Option) (*Scores, error) {
	s, err := newSettings(opts)
	if err != nil {
		return nil, err
	}
	if merged == nil || from == to {
		return nil, errors.New("a transfer needs a merged city and the names of two different parts of it")
	}
	ids, _ := merged.Centres(datasets.Circle)
	ids = append(ids, lists.Map(merged.Regions, func(region datasets.Area) string { return region.ID })...)
	for _, name := range []string{from, to} {
		if !slices.ContainsFunc(ids, func(id string) bool { return belongs(id, name) }) {
			return nil, fmt.Errorf("%q is not a part of %s: name two of the cities that were given to datasets.Merge", name, merged.Name)
		}
	}
	s.protocols, s.from, s.to = []Protocol{Transferred}, from, to
	scores, err := probe(ctx, vectors, merged, s)
	if err == nil {
		scores.explainTransfer(from, to)
	}
	return scores, err
}

func (s *Scores) explainTransfer(from, to string) {
	sheet := s.Sheets[0]
	guess := sheet.Row(MeanControl).Targets
	var failed []string
	for i, target := range s.Targets {
		metric := R2
		if target.isClass() {
			metric = Accuracy
		}
		if score := sheet.Rows[0].Targets[i].Value(metric); score <= 0 || guess != nil && score <= guess[i].Value(metric) {
			failed = append(failed, target.Name)
		}
	}
	if failed != nil {
		s.note("What the probe (%s) learnt in %s does not carry over to %s for %s: it does no better than one guess for every %s. "+
			"Vectors are comparable between cities only through inputs that the cities share.", sheet.Model, from, to, strings.Join(failed, ", "), s.Level)
	}
	if guess != nil {
		s.note("The controls are fitted in %s too. R² is 0 for the mean of %s itself, so theirs fall below 0 where the cities differ.", from, to)
	}
}

func belongs(id, city string) bool { return strings.HasPrefix(id, city+"/") }

func (st *study) transferFold(units []int) (fold folds.Fold) {
	for _, unit := range units {
		if belongs(st.ids[unit], st.from) {
			fold.Train = append(fold.Train, unit)
		} else if belongs(st.ids[unit], st.to) {
			fold.Test = append(fold.Test, unit)
		}
	}
	return fold
}
