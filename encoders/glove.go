package encoders

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
	"github.com/cityvec/cityvec/progress"
)

// GloVe is the path of a text file of word vectors, with a word and its numbers on each line. The
// text files of word2vec and fastText, which begin with a line of two counts, serve too.
type GloVe string

// Digest stands for the file's content in a key of the run store.
func (g GloVe) Digest() string { return digestTogether(string(g)) }

// Vectors returns one row per word, and which words the file has as they are or in lower case.
// The others' rows are zero.
func (g GloVe) Vectors(ctx context.Context, words []string) (vectors matrix.Dense, found []bool, err error) {
	wanted := slices.Clone(words)
	for _, word := range words {
		wanted = append(wanted, strings.ToLower(word))
	}
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)
	table, err := store.Memo(ctx, store.NewKey("glove", g.Digest(), wanted), func() (wordTable, error) { return g.read(ctx, wanted) })
	if err != nil {
		return matrix.Dense{}, nil, fmt.Errorf("word vectors %s: %w", g, err)
	}
	vectors, found = matrix.NewDense(len(words), table.Width), make([]bool, len(words))
	for i, word := range words {
		vector := table.Vectors[word]
		if vector == nil {
			vector = table.Vectors[strings.ToLower(word)]
		}
		found[i] = copy(vectors.Row(i), vector) > 0
	}
	return vectors, found, nil
}

type wordTable struct {
	Width   int
	Vectors map[string][]float32
}

// read parses only the lines of the wanted words, which are sorted, because a file has millions.
func (g GloVe) read(ctx context.Context, wanted []string) (wordTable, error) {
	table := wordTable{Vectors: map[string][]float32{}}
	file, size, err := openRegular(string(g))
	if err != nil {
		return table, err
	}
	defer file.Close()
	event := progress.Event{Task: "Reading word vectors", Total: int(size), Unit: "bytes"}
	defer func() { event.Done = event.Total; progress.Report(ctx, event) }()
	lines := bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, 1<<20)
	for number := 1; lines.Scan() && ctx.Err() == nil; number++ {
		line := lines.Bytes()
		if event.Done += len(line); number%10_000 == 0 {
			progress.Report(ctx, event)
		}
		word := line[:max(0, bytes.IndexAny(line, " \t"))]
		if _, isWanted := slices.BinarySearch(wanted, string(word)); isWanted || table.Width == 0 {
			if err := table.add(string(line), number == 1); err != nil {
				return table, fmt.Errorf("line %d %w; the file must be unzipped text with a word and its numbers on each line", number, err)
			}
		}
	}
	if err := cmp.Or(ctx.Err(), lines.Err()); err != nil {
		return table, err
	}
	if table.Width == 0 {
		return table, errors.New("the file holds no vectors")
	}
	return table, nil
}

func (t *wordTable) add(line string, first bool) error {
	fields := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	if len(fields) == 0 || first && len(fields) == 2 && strings.Trim(line, "0123456789 \t") == "" {
		return nil
	}
	if t.Width == 0 {
		t.Width = max(1, len(fields)-1)
	}
	// A few words of the largest GloVe file hold spaces, as in "at name@domain.com".
	extra := len(fields) - 1 - t.Width
	if extra < 0 || extra > 0 && isNumber(fields[extra]) {
		return fmt.Errorf("has %d numbers, not %d", len(fields)-1, t.Width)
	}
	word, vector := strings.Join(fields[:1+extra], " "), make([]float32, t.Width)
	for i, field := range fields[1+extra:] {
		if !isNumber(field) {
			return fmt.Errorf("has %.20q in place of a number", field)
		}
		value, _ := strconv.ParseFloat(field, 32)
		vector[i] = float32(value)
	}
	if t.Vectors[word] == nil {
		t.Vectors[word] = vector
	}
	return nil
}

func isNumber(field string) bool {
	value, err := strconv.ParseFloat(field, 32)
	return err == nil && !math.IsNaN(value-value)
}
