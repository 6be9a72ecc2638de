// Package charset turns text in a declared encoding into UTF-8. Nothing is guessed.
package charset

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotUTF8 is for a reader to return when decoded text is not valid.
var ErrNotUTF8 = errors.New("the text is not UTF-8: declare its encoding in city.yaml, such as encoding: windows-1252 or gbk")

// Decoder decodes the named encoding, or UTF-8 if that is blank. A byte order mark overrules it.
func Decoder(name string) (transform.Transformer, error) {
	declared, err := htmlindex.Get(cmp.Or(name, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("the text encoding %.40q is not known: use a name such as windows-1252, gbk or utf-16le", name)
	}
	if declared == unicode.UTF8 {
		declared = encoding.Nop // so that invalid bytes stay, for the reader to refuse
	}
	return unicode.BOMOverride(declared.NewDecoder()), nil
}

// Decode applies Decoder to a whole text.
func Decode(raw []byte, name string) ([]byte, error) {
	decoder, err := Decoder(name)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(decoder, raw)
	return text, err
}

// NewReader applies Decoder to a stream.
func NewReader(raw io.Reader, name string) (io.Reader, error) {
	decoder, err := Decoder(name)
	if err != nil {
		return nil, err
	}
	return transform.NewReader(raw, decoder), nil
}
