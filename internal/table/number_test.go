package table

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/internal/testkit"
)

func TestNumbers(t *testing.T) {
	none := math.NaN()
	for _, c := range []struct {
		cell string
		mark mark
		want float64
		err  error
	}{
		{"1200", unknown, 1200, nil}, {"1.2E+3", unknown, 1200, nil}, {"$1,200", unknown, 1200, nil},
		{"1,200", point, 1200, nil}, {"1,200", comma, 1.2, nil}, {"1.200", point, 1.2, nil}, {"1.200", comma, 1200, nil},
		{"1.200", likelyPoint, 1.2, nil}, {"0,125", unknown, 0.125, nil}, {"-87,62802", unknown, -87.62802, nil},
		{"1.234,5 €", comma, 1234.5, nil}, {"1\u00a0234,5", comma, 1234.5, nil}, {"1'234.5", point, 1234.5, nil},
		{"1,234,567", unknown, 1234567, nil}, {"1.234.567", comma, 1234567, nil}, {"1,20,000", point, 120000, nil},
		{"-$5", point, -5, nil}, {"$-5", point, -5, nil}, {"(5.5)", point, -5.5, nil}, {"−5", point, -5, nil},
		{"12.5%", point, 12.5, nil}, {"４２", point, 42, nil}, {"41.25", comma, 41.25, nil},
		{"", point, none, nil}, {"NA", point, none, nil}, {"#DIV/0!", point, none, nil}, {"(X)", point, none, nil},
		{"-666666666", point, none, nil}, {"-666666666.0", unknown, none, nil}, {"-666,666,666", point, none, nil},
		{"1,200", unknown, none, errAmbiguous}, {"1.200", unknown, none, errAmbiguous}, {"1,200", likelyPoint, none, errAmbiguous},
		{"12,5", point, none, errComma}, {"inf", point, none, errInfinite}, {"1e999", point, none, errInfinite},
		{"12 km", point, none, ErrNotNumber}, {"5-", point, none, ErrNotNumber}, {"250,000+", point, none, ErrNotNumber},
		{"1,2,3", point, none, ErrNotNumber}, {"1 2", point, none, ErrNotNumber}, {"--5", point, none, ErrNotNumber},
		{"$$", point, none, ErrNotNumber}, {"2020-01-02", unknown, none, ErrNotNumber}, {"a, b", point, none, ErrNotNumber},
		{"1.234.567", point, none, errComma}, {"312.555.0100", point, none, ErrNotNumber},
	} {
		got, err := parseNumber(c.cell, c.mark)
		if !errors.Is(err, c.err) || got != c.want && !(math.IsNaN(got) && math.IsNaN(c.want)) {
			t.Errorf("%q with the mark %q gave %v, %v; want %v, %v", c.cell, c.mark, got, err, c.want, c.err)
		}
	}
}

func TestNumbersAsLocalesPrintThem(t *testing.T) {
	marks := map[string]mark{"en": point, "de": comma, "fr": comma, "en-IN": point, "de-CH": point, "sv": comma}
	testkit.Property(t, func(t *rapid.T) {
		want := float64(rapid.IntRange(-1e11, 1e11).Draw(t, "thousandths")) / 1000
		for locale, mark := range marks {
			cell := message.NewPrinter(language.MustParse(locale)).Sprintf("%.3f", want)
			if got, err := parseNumber(cell, mark); got != want {
				t.Fatalf("%q (%s) gave %v, %v", cell, locale, got, err)
			}
		}
	})
}

func FuzzNumber(f *testing.F) {
	for _, cell := range []string{"1,200", "-1.234,5 €", "(5)", "1e3", "()", ",", "1 234"} {
		f.Add(cell)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		for _, mark := range []mark{unknown, point, comma, likelyPoint} {
			got, err := parseNumber(cell, mark)
			if math.IsInf(got, 0) || err != nil && !math.IsNaN(got) {
				t.Fatalf("%q gave %v, %v", cell, got, err)
			}
			if want, plain := strconv.ParseFloat(cell, 64); plain == nil && !strings.Contains(cell, ".") && !math.IsNaN(got) && got != want {
				t.Fatalf("%q gave %v, want %v", cell, got, want)
			}
		}
	})
}
