package tokens

import (
	"strings"
	"unicode"

	"github.com/gomlx/go-huggingface/tokenizers/hftokenizer"
	"golang.org/x/text/unicode/norm"

	"github.com/cityvec/cityvec/internal/lists"
)

func loadUnigram(spec *hftokenizer.TokenizerJSON) (*Tokenizer, error) {
	spec.PostProcessor = nil
	library, err := hftokenizer.NewFromStruct(nil, spec)
	if err != nil {
		return nil, err
	}
	return newTokenizer(spec.Model.Vocab, "<s>", "</s>", "<unk>", func(text string, _ int) []int32 {
		return lists.Map(library.Encode(sentencePieceForm(text)), func(id int) int32 { return int32(id) })
	})
}

// sentencePieceForm is SentencePiece's "nmt_nfkc" normalisation. The library skips it, which
// would turn Chinese punctuation into unknown tokens.
func sentencePieceForm(text string) string {
	const wideTilde = "\uff5e" // the one character that it spares from NFKC
	parts := strings.Split(strings.Map(func(r rune) rune {
		switch {
		case r == '\v' || r == '\x7f' || r == '\u008f' || r == '\u009f':
			return -1
		case unicode.IsSpace(r) || r >= '\u200b' && r <= '\u200f' || r == '\u2581' || r == '\ufeff' || r == '\ufffd':
			return ' '
		case r > 0 && r < ' ':
			return -1
		}
		return r
	}, text), wideTilde)
	return strings.Join(lists.Map(parts, norm.NFKC.String), wideTilde)
}
