package export

import (
	"encoding/json/jsontext"
	"os"

	"github.com/parquet-go/parquet-go"
)

// ReadAbout returns the provenance that was saved with a file, or nil if it has none.
func ReadAbout(path string) ([]byte, error) {
	format, _ := FormatOf(path)
	if format.sidecar {
		return readSidecar(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if Extension(path) == ".geojson" {
		return leadingMember(jsontext.NewDecoder(file)), nil
	}
	info, err := file.Stat()
	if err != nil || !format.TakesShapes {
		return nil, err
	}
	content, err := parquet.OpenFile(file, info.Size())
	if err != nil {
		return nil, err
	}
	about, _ := content.Lookup(aboutKey)
	return []byte(about), nil
}

// leadingMember looks for the provenance among the members that come before the features.
func leadingMember(decoder *jsontext.Decoder) []byte {
	for _, err := decoder.ReadToken(); err == nil; err = decoder.SkipValue() {
		token, err := decoder.ReadToken()
		if err != nil || token.String() == "features" {
			break
		}
		if token.String() == aboutKey {
			about, _ := decoder.ReadValue() // nil if it is damaged
			return about
		}
	}
	return nil
}
