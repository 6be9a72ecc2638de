// Package tokens cuts texts into the tokens of a BERT-family model, as transformers does.
package tokens

import (
	"errors"
	"fmt"

	"github.com/gomlx/go-huggingface/tokenizers/hftokenizer"

	"github.com/cityvec/cityvec/encoders/internal/checkpoint"
)

// Tokenizer is safe for use by several goroutines.
type Tokenizer struct {
	Unknown     int32 // the token for what the vocabulary cannot spell
	Size        int   // every token is below this
	first, last int32
	split       func(text string, limit int) []int32
}

// Encode returns at most limit tokens, the opening and closing marks included.
func (t *Tokenizer) Encode(text string, limit int) []int32 {
	body := t.split(text, limit)
	ids := append([]int32{t.first}, body[:min(len(body), limit-2)]...)
	return append(ids, t.last)
}

// Load reads a model's tokenizer.
func Load(folder checkpoint.Folder) (*Tokenizer, error) {
	var spec hftokenizer.TokenizerJSON
	if err := folder.ReadJSON(checkpoint.Tokenizer, &spec); err != nil {
		return nil, err
	}
	switch {
	case spec.Model.Type == "Unigram":
		return loadUnigram(&spec)
	case !folder.Has(checkpoint.Tokenizer) && !folder.Has(checkpoint.Vocabulary):
		return nil, fmt.Errorf("it has neither %s nor %s; save the tokenizer beside the model", checkpoint.Tokenizer, checkpoint.Vocabulary)
	case spec.Model.Type == "WordPiece" || spec.Model.Type == "":
		return loadWordPiece(folder, &spec)
	}
	return nil, fmt.Errorf("its tokenizer is %s; WordPiece and Unigram are supported", spec.Model.Type)
}

func newTokenizer(vocabulary map[string]int, first, last, unknown string, split func(string, int) []int32) (*Tokenizer, error) {
	for _, mark := range []string{first, last, unknown} {
		if _, found := vocabulary[mark]; !found {
			return nil, errors.New("its vocabulary lacks " + mark)
		}
	}
	t := &Tokenizer{Unknown: int32(vocabulary[unknown]), first: int32(vocabulary[first]), last: int32(vocabulary[last]), split: split}
	for _, id := range vocabulary {
		t.Size = max(t.Size, id+1)
	}
	return t, nil
}
