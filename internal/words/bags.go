package words

import (
	"math"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/matrix"
)

// Bags counts words per unit. Column j of Counts is Words[j], and Words ascend.
type Bags struct {
	Words  []string
	Counts matrix.Sparse
}

// Counter gathers Bags. Its zero value is ready to use.
type Counter struct {
	codes   map[word]int32
	words   []word
	totals  []float64
	entries []matrix.Entry
}

// word keeps its kind apart so that counting need not join strings.
type word struct{ kind, text string }

// Add counts a word in a row. A word with a kind, such as "price", is spelt kind:word.
func (c *Counter) Add(row int, kind, text string, count float64) {
	code, known := c.codes[word{kind, text}]
	if !known {
		if c.codes == nil {
			c.codes = map[word]int32{}
		}
		code = int32(len(c.words))
		c.codes[word{kind, text}] = code
		c.words, c.totals = append(c.words, word{kind, text}), append(c.totals, 0)
	}
	c.totals[code] += count
	c.entries = append(c.entries, matrix.Entry{Row: int32(row), Col: code, Value: float32(count)})
}

// Bags returns the counts of the words that keep accepts, given their kind and total count.
// A nil keep accepts all.
func (c *Counter) Bags(rows int, keep func(kind string, total float64) bool) Bags {
	spelt := make([]string, len(c.words))
	var kept []int
	for code, w := range c.words {
		if keep == nil || keep(w.kind, c.totals[code]) {
			if spelt[code], kept = w.text, append(kept, code); w.kind != "" {
				spelt[code] = w.kind + ":" + w.text
			}
		}
	}
	slices.SortFunc(kept, func(a, b int) int { return strings.Compare(spelt[a], spelt[b]) })
	var bags Bags
	columns := slices.Repeat([]int32{-1}, len(c.words))
	for column, code := range kept {
		bags.Words, columns[code] = append(bags.Words, spelt[code]), int32(column)
	}
	entries := make([]matrix.Entry, 0, len(c.entries))
	for _, e := range c.entries {
		if e.Col = columns[e.Col]; e.Col >= 0 {
			entries = append(entries, e)
		}
	}
	bags.Counts = matrix.NewSparse(rows, len(kept), entries)
	return bags
}

// OfTexts counts the Tokens of each text, keeping words that occur at least minCount times in all.
func OfTexts(texts []string, minCount int) Bags {
	var c Counter
	for i, text := range texts {
		for _, token := range Tokens(text) {
			c.Add(i, "", token, 1)
		}
	}
	return c.Bags(len(texts), func(_ string, total float64) bool { return total >= float64(minCount) })
}

// Rarity is ln((1+n)/(1+df)) + 1, for a word that df of n rows have.
func Rarity(n int, df float32) float32 { return float32(math.Log(float64(1+n)/float64(1+df)) + 1) }

// IDF returns each column's Rarity.
func IDF(counts matrix.Sparse) []float32 {
	idf := make([]float32, counts.Cols)
	for _, column := range counts.Columns {
		idf[column]++
	}
	for j, df := range idf {
		idf[j] = Rarity(counts.Rows, df)
	}
	return idf
}

// TFIDF returns count × idf with rows of unit length. With the counts' own IDF it is scikit-learn's default.
func TFIDF(counts matrix.Sparse, idf []float32) matrix.Sparse {
	return linalg.UnitSparseRows(counts.Map(func(_, col int, count float32) float32 { return count * idf[col] }))
}
