package geofile

import (
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func decodeFile(raw []byte, name string) ([]byte, error) {
	declared := encoding.Nop
	if name != "" {
		var err error
		if declared, err = htmlindex.Get(name); err != nil {
			return nil, fmt.Errorf("the text encoding %q is not known", name)
		}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(declared.NewDecoder()), raw)
	if err != nil || !utf8.Valid(text) {
		return nil, fmt.Errorf("the text is not UTF-8: declare its encoding in city.yaml, such as encoding: gbk")
	}
	return text, nil
}
