package tokens

import (
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gomlx/go-huggingface/tokenizers/hftokenizer"
	"golang.org/x/text/unicode/norm"

	"github.com/cityvec/cityvec/encoders/internal/checkpoint"
)

// wordPiece is BERT's tokenizer. go-huggingface's keeps invisible characters, measures words in
// bytes, takes time quadratic in a text's length and cannot read vocab.txt.
type wordPiece struct {
	Lower        bool  `json:"do_lower_case"`
	StripAccents *bool `json:"strip_accents"`
	SplitHan     bool  `json:"tokenize_chinese_chars"`

	vocabulary map[string]int
	added      []string // tokens that are matched whole, before the text is cleaned
}

const longestWord = 100

func loadWordPiece(folder checkpoint.Folder, spec *hftokenizer.TokenizerJSON) (*Tokenizer, error) {
	w := wordPiece{Lower: true, SplitHan: true, vocabulary: spec.Model.Vocab}
	if n := spec.Normalizer; n != nil && n.Type == "BertNormalizer" {
		w.Lower, w.StripAccents, w.SplitHan = n.Lowercase, n.StripAccents, n.HandleChineseChars
	}
	if err := folder.ReadJSON(checkpoint.TokenizerConfig, &w); err != nil {
		return nil, err
	}
	if w.vocabulary == nil {
		content, err := os.ReadFile(folder.Path(checkpoint.Vocabulary))
		if err != nil {
			return nil, err
		}
		w.vocabulary = map[string]int{}
		id := 0
		for line := range strings.Lines(string(content)) {
			w.vocabulary[strings.TrimRight(line, "\r\n")] = id
			id++
		}
		w.added = []string{"[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]"}
	}
	for _, token := range spec.AddedTokens {
		if token.Content != "" {
			w.vocabulary[token.Content] = token.ID
			w.added = append(w.added, token.Content)
		}
	}
	return newTokenizer(w.vocabulary, "[CLS]", "[SEP]", "[UNK]", w.split)
}

func (w *wordPiece) split(text string, limit int) (ids []int32) {
	for text != "" && len(ids) < limit {
		plain, added, rest := w.cutAdded(text)
		for word := range strings.FieldsSeq(w.spaced(plain)) {
			if len(ids) >= limit {
				break
			}
			ids = w.appendPieces(ids, word)
		}
		if added != "" {
			ids = append(ids, int32(w.vocabulary[added]))
		}
		text = rest
	}
	return ids
}

// cutAdded cuts text around the first added token in it.
func (w *wordPiece) cutAdded(text string) (before, added, after string) {
	first := len(text)
	for _, token := range w.added {
		if at := strings.Index(text, token); at >= 0 && (at < first || at == first && len(token) > len(added)) {
			first, added = at, token
		}
	}
	return text[:first], added, text[first+len(added):]
}

// spaced cleans text and puts spaces around the characters that are words by themselves.
func (w *wordPiece) spaced(text string) string {
	strip := w.Lower
	if w.StripAccents != nil {
		strip = *w.StripAccents
	}
	if strip {
		text = norm.NFD.String(text)
	}
	var clean strings.Builder
	for _, r := range text {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			clean.WriteByte(' ')
		case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) || strip && unicode.Is(unicode.Mn, r):
		case unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) || w.SplitHan && unicode.Is(ideographs, r):
			clean.WriteString(" " + string(r) + " ")
		case w.Lower:
			clean.WriteRune(unicode.ToLower(r))
		default:
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

// ideographs are the blocks that BERT counts as Chinese characters.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{{Lo: 0x3400, Hi: 0x4dbf, Stride: 1}, {Lo: 0x4e00, Hi: 0x9fff, Stride: 1}, {Lo: 0xf900, Hi: 0xfaff, Stride: 1}},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2a6df, Stride: 1}, {Lo: 0x2a700, Hi: 0x2b81f, Stride: 1},
		{Lo: 0x2b920, Hi: 0x2ceaf, Stride: 1}, {Lo: 0x2f800, Hi: 0x2fa1f, Stride: 1},
	},
}

// appendPieces spells a word with the longest pieces first, or else as one unknown token.
func (w *wordPiece) appendPieces(ids []int32, word string) []int32 {
	before, unknown := len(ids), int32(w.vocabulary["[UNK]"])
	if utf8.RuneCountInString(word) > longestWord {
		return append(ids, unknown)
	}
	for prefix := ""; word != ""; prefix = "##" {
		end := len(word)
		id, found := w.vocabulary[prefix+word]
		for !found {
			_, size := utf8.DecodeLastRuneInString(word[:end])
			if end -= size; end == 0 {
				return append(ids[:before], unknown)
			}
			id, found = w.vocabulary[prefix+word[:end]]
		}
		ids, word = append(ids, int32(id)), word[end:]
	}
	return ids
}
