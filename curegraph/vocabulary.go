package curegraph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/words"
	"github.com/cityvec/cityvec/matrix"
)

// vocabulary returns the counts of the model's words: at most limit of them, the most widespread,
// and none that is in under minRows rows unless all are. It also lists the words that it left out.
func (r *run) vocabulary(name string, bags words.Bags, minRows, limit int) (counts matrix.Sparse, others []string) {
	r.keep(name, func() matrix.Dense { return textRow(strings.Join(widespread(bags, minRows, limit), "\xff")) })
	return restricted(bags, strings.Split(r.weights.text(name), "\xff")) // a byte that UTF-8 never has
}

// restricted returns the counts of the known words, in their order, and lists the others.
func restricted(bags words.Bags, known []string) (counts matrix.Sparse, others []string) {
	columns := make(map[string]int32, len(known))
	for j, word := range known {
		columns[word] = int32(j)
	}
	var entries []matrix.Entry
	for j, word := range bags.Words {
		if column, found := columns[word]; found {
			entries = append(entries, matrix.Entry{Row: int32(j), Col: column, Value: 1})
		} else {
			others = append(others, word)
		}
	}
	return product(bags.Counts, matrix.NewSparse(len(bags.Words), len(known), entries)), others
}

// widespread lists words from the most to the least widespread.
func widespread(bags words.Bags, minRows, limit int) (kept []string) {
	rows, order := make([]int, len(bags.Words)), lists.Indices(len(bags.Words))
	for _, column := range bags.Counts.Columns {
		rows[column]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rows[b], rows[a]) })
	for _, j := range order[:min(limit, len(order))] {
		if rows[j] >= min(minRows, rows[order[0]]) {
			kept = append(kept, bags.Words[j])
		}
	}
	return kept
}

// tfidf weighs counts by the rarity of each word in the city that trained the model.
func (r *run) tfidf(name string, counts matrix.Sparse) matrix.Sparse {
	return words.TFIDF(counts, r.keep(name, func() matrix.Dense { return asRow(words.IDF(counts)) }).Values)
}
