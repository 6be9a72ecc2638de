package encoders

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/progress"
)

// TextModel returns the default model for texts: MiniLM, or MultilingualMiniLM, with a note, when
// more than one in twenty do not look like English. A trained method keeps the answer, so that
// later texts go through the same model.
func TextModel(ctx context.Context, texts []string) (Model, error) {
	return defaultTextModel(ctx, texts), ctx.Err()
}

func defaultTextModel(ctx context.Context, texts []string) Model {
	var foreigners, written atomic.Int64
	parallel.Chunks(len(texts), 256, func(from, to int) {
		for _, text := range texts[from:to] {
			if ctx.Err() == nil && strings.ContainsFunc(text, unicode.IsLetter) {
				written.Add(1)
				if foreign(text) {
					foreigners.Add(1)
				}
			}
		}
	})
	if 20*foreigners.Load() <= written.Load() {
		return MiniLM
	}
	progress.Report(ctx, progress.Event{Note: fmt.Sprintf("%d of %d texts do not look like English, so %s reads them all", foreigners.Load(), len(texts), MultilingualMiniLM)})
	return MultilingualMiniLM
}

// commonWords holds +1 for frequent words of English and −1 for those of other languages in the
// Latin script, less any that English also uses.
var commonWords = sync.OnceValue(func() map[string]int {
	const english = "the and of to is was were are it its this that with for but not you we they my our very have had at on from"
	const others = `
		el la los las del de que y es en una un por con para muy pero está más
		le les des du et est une dans pour avec très pas sur au aux je nous ce qui à
		der das und ist nicht ein eine mit sehr ich wir zu von auf für im dem auch
		il di che è per della molto sono gli nel alla
		os um uma não com muito em da na mas foi é
		het een niet zijn voor met op erg heel
		och är att det med på og er ikke til av
		się jest nie bardzo że w z jsou velmi nagyon egy és az
		ve bir bu çok için ile ja oli että
		yang dan ini dengan untuk tidak sangat și este foarte cu ang mga ng kwa katika`
	votes := map[string]int{}
	for word := range strings.FieldsSeq(english) {
		votes[word] = 1
	}
	for word := range strings.FieldsSeq(others) {
		votes[word] = -1
	}
	return votes
})

// foreign guesses whether a text is in a language other than English, by its script, its common
// words and its accents. A name or a dish in an English sentence does not make it so.
func foreign(text string) bool {
	const enough = 1000 // bytes
	var letters, otherScript, words, accented, english, other int
	for word := range strings.FieldsFuncSeq(strings.ToLower(text[:min(len(text), enough)]), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M) }) {
		hasAccent := false
		for _, r := range word {
			letters++
			if r > unicode.MaxASCII && unicode.In(r, unicode.Latin, unicode.Inherited) {
				hasAccent = true
			} else if r > unicode.MaxASCII {
				otherScript++
			}
		}
		if words++; hasAccent {
			accented++
		}
		switch commonWords()[word] {
		case 1:
			english++
		case -1:
			other++
		}
	}
	clues := other + accented
	return 5*otherScript > letters || clues >= 2 && clues > 2*english && 10*clues > words
}
