package plotting

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

// formats holds an encoder for each file extension.
type formats map[string]func() ([]byte, error)

func textual(encode func() string) func() ([]byte, error) {
	return func() ([]byte, error) { return []byte(encode()), nil }
}

func save(path, what string, known formats) error {
	encode, ok := known[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return fmt.Errorf("cannot save %s as %q: end the name with %s", what, path, strings.Join(slices.Sorted(maps.Keys(known)), " or "))
	}
	content, err := encode()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = renameio.WriteFile(path, content, 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return nil
}
