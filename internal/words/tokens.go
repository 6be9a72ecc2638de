// Package words turns texts and POIs into bags of words.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	segment "github.com/clipperhouse/uax29/v2/words"
)

// Tokens returns a text's words in lower case, without punctuation and English stop words.
// Chinese has no spaces, so it gives overlapping pairs of characters.
func Tokens(text string) (tokens []string) {
	var han []string
	endHan := func() {
		if len(han) == 1 {
			tokens = append(tokens, han[0])
		}
		for i := 1; i < len(han); i++ {
			tokens = append(tokens, han[i-1]+han[i])
		}
		han = han[:0]
	}
	for pieces := segment.FromString(strings.ReplaceAll(strings.ToLower(text), "’", "'")); pieces.Next(); {
		piece := pieces.Value()
		first, _ := utf8.DecodeRuneInString(piece)
		if first > unicode.MaxASCII && unicode.Is(unicode.Han, first) {
			han = append(han, piece)
			continue
		}
		endHan()
		if (unicode.IsLetter(first) || unicode.IsDigit(first)) && !stopWords[piece] {
			tokens = append(tokens, piece)
		}
	}
	endHan()
	return tokens
}

var stopWords = func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(`a about after again all also am an and any are as at be because been
		before being both but by can could did do does each for from had has have he her here him his how i
		i'd i'll i'm i've if in into is it it's its just me more most my of on once only or other our out over
		she should so some such than that that's the their them then there these they this those through to
		too until up us very was we we're were what when where which while who why will with would you you're your`) {
		set[word] = true
	}
	return set
}()
