package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/testkit"
)

// transcript lists the rows that are not blank, then the line of the error if there is one.
func transcript(next func() (row, error)) (lines []string) {
	for {
		r, err := next()
		if at, failed := errors.AsType[lineError](err); failed {
			return append(lines, fmt.Sprint("error at ", at.line))
		} else if err != nil {
			return lines
		}
		if width(r.cells) > 0 {
			lines = append(lines, fmt.Sprintf("%d %q", r.at, lists.Map(r.cells, strings.TrimSpace)))
		}
	}
}

func TestRecordsAgreeWithEncodingCSV(t *testing.T) {
	pieces := []string{"a", "é", " ", ",", ",", "\t", "\n", "\n", "\r\n", "\r", `,"x,""y""",`, ",\"two\r\n\nlines\"\n", `"`, strings.Repeat("long", 500)}
	testkit.Property(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 10, 80).Draw(t, "pieces"), "")
		separator := rapid.SampledFrom([]rune(",\t")).Draw(t, "separator")
		judge := newCSV(strings.NewReader(text), separator)
		want := transcript(func() (row, error) {
			cells, err := judge.Read()
			if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
				return row{}, lineError{syntax.StartLine, err}
			} else if err != nil {
				return row{}, io.EOF
			}
			line, _ := judge.FieldPos(0)
			return row{cells, line}, nil
		})
		if got := transcript(newRecords(bufio.NewReader(strings.NewReader(text)), separator).next); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestShortDecimalsAgreeWithParseFloat(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		cell := rapid.OneOf(rapid.StringMatching(`-?[0-9]{0,9}\.?[0-9]{0,14}`), rapid.StringMatching(`[-+.e/:0-9]{1,5}`)).Draw(t, "cell")
		want, err := strconv.ParseFloat(cell, 64)
		if got, isShort := shortDecimal(cell); isShort && (err != nil || got != want) {
			t.Fatalf("got %v, want %v (%v)", got, want, err)
		}
	})
}

func TestAppendMakesRoomForTheRestOfTheFile(t *testing.T) {
	const rows = 300_000
	path := filepath.Join(t.TempDir(), "long.csv")
	if err := os.WriteFile(path, []byte("a,b\n"+strings.Repeat("1.5,some text\n", rows)), 0o666); err != nil {
		t.Fatal(err)
	}
	r, err := Open(t.Context(), path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var values []float64
	for r.Next() {
		values = Append(r, values, r.Number(0))
	}
	if spare := float64(cap(values))/rows - 1; len(values) != rows || spare > 0.25 {
		t.Errorf("there is room for %d values, and %d were read", cap(values), len(values))
	}
}

func TestAppendDoesNotTrustAStartThatPacksWell(t *testing.T) {
	var packed bytes.Buffer
	text := gzip.NewWriter(&packed)
	fmt.Fprint(text, "a,b\n", strings.Repeat("1.5,some text\n", 100_000))
	for range 40_000 {
		fmt.Fprintf(text, "2,%s\n", rand.Text())
	}
	path := filepath.Join(t.TempDir(), "uneven.csv.gz")
	if err := errors.Join(text.Close(), os.WriteFile(path, packed.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	r, err := Open(t.Context(), path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var records [][256]byte
	for r.Next() {
		records = Append(r, records, [256]byte{})
	}
	if room := cap(records) * 256 >> 20; len(records) != 140_000 || room > 256 {
		t.Errorf("%d records took %d MiB", len(records), room)
	}
}
