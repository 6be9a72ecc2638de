package datasets

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"

	"github.com/cityvec/cityvec/internal/charset"
	"github.com/cityvec/cityvec/internal/table"
)

const (
	settingsFile     = "city.yaml"
	maxSettingsBytes = 1 << 16
	maxSettingsDepth = 32
)

// UnmarshalYAML lets a bare file name stand for a Source.
func (s *Source) UnmarshalYAML(decode func(any) error) error {
	type fields Source
	if decode(&s.File) == nil {
		return nil
	}
	return decode((*fields)(s))
}

// UnmarshalYAML lets one entry stand for a list of one.
func (s *Sources) UnmarshalYAML(decode func(any) error) error {
	if decode(new([]any)) == nil {
		return decode((*[]Source)(s))
	}
	*s = make(Sources, 1)
	return decode(&(*s)[0])
}

// folder is a city folder and the names in it.
type folder struct {
	path    string
	entries []os.DirEntry
}

// settings reads city.yaml, if there is one.
func (f folder) settings() (files Files, err error) {
	name, err := f.find("city", ".yaml", ".yml")
	if name == "" || err != nil {
		return files, err
	}
	file, err := os.Open(filepath.Join(f.path, name))
	if err != nil {
		return files, err
	}
	defer file.Close()
	if files, err = parseSettings(file); err != nil {
		return files, fmt.Errorf("%s: %w", file.Name(), err)
	}
	return files, nil
}

func parseSettings(file io.Reader) (files Files, err error) {
	decoded, _ := charset.NewReader(file, "") // only a declared encoding can be unknown
	text, err := io.ReadAll(io.LimitReader(decoded, maxSettingsBytes+1))
	if err != nil {
		return files, err
	}
	if len(text) > maxSettingsBytes {
		return files, fmt.Errorf("it is larger than the limit of %d KiB", maxSettingsBytes>>10)
	}
	if err := checkNesting(string(text)); err != nil {
		return files, err
	}
	if err := yaml.UnmarshalWithOptions(text, &files, yaml.Strict()); err != nil {
		return files, explainYAML(err)
	}
	return files, nil
}

// checkNesting guards the parser, whose memory grows with the square of the depth.
func checkNesting(text string) error {
	brackets, dashes, line := 0, 0, 0
	for _, t := range lexer.Tokenize(text) {
		if t.Position.Line != line {
			dashes, line = 0, t.Position.Line
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		}
		if brackets+dashes > maxSettingsDepth {
			return fmt.Errorf("line %d: it is nested deeper than the limit of %d", line, maxSettingsDepth)
		}
	}
	return nil
}

func explainYAML(err error) error {
	fault, ok := err.(yaml.Error) //nolint:errorlint // the library does not wrap
	if !ok || fault.GetToken() == nil {
		return err
	}
	message := fault.GetMessage()
	if strings.HasPrefix(message, "unknown field") {
		message += fmt.Sprintf(": the file takes %s; a layer takes %s", keysOf[Files](), keysOf[Source]())
	}
	return fmt.Errorf("line %d: %s", fault.GetToken().Position.Line, message)
}

func keysOf[T any]() string {
	var keys []string
	for field := range reflect.TypeFor[T]().Fields() {
		keys = append(keys, strings.TrimSuffix(field.Tag.Get("yaml"), ",omitempty"))
	}
	return strings.Join(keys, ", ")
}

func isZero[T any](value T) bool { return reflect.ValueOf(value).IsZero() }

// find returns the one file with that stem and one of those endings, in any letter case, or "".
func (f folder) find(stem string, endings ...string) (string, error) {
	var found []string
	for _, entry := range f.entries {
		if ending, fits := strings.CutPrefix(strings.ToLower(entry.Name()), stem); fits && slices.Contains(endings, ending) {
			found = append(found, entry.Name())
		}
	}
	if len(found) > 1 {
		return "", fmt.Errorf("%s holds %s: remove one, or name the right one in %s", f.path, strings.Join(found, " and "), settingsFile)
	}
	return strings.Join(found, ""), nil
}

// discover gives each fixed layer that has no file the one that is named after it.
func (f folder) discover(files *Files) (err error) {
	if len(files.Targets) == 0 {
		files.Targets = Sources{{}}
	}
	for _, s := range append(files.fixed(), slot{layerTargets, &files.Targets[0]}) {
		if s.File == "" && !s.Skip {
			if s.File, err = f.find(s.layer, table.Extensions()...); err != nil {
				return err
			}
		}
	}
	if files.Photos.File == "" && files.PhotoFeatures.File == "" && !files.Photos.Skip {
		files.Photos.File, err = f.find(layerPhotos, "")
	}
	return err
}

// unread lists the data files that no layer uses, since one of them may be misnamed.
func (f folder) unread(files *Files) (names []string) {
	for _, entry := range f.entries {
		name := entry.Name()
		isData := slices.ContainsFunc(table.Extensions(), func(ending string) bool { return strings.HasSuffix(strings.ToLower(name), ending) })
		isUsed := slices.ContainsFunc(files.slots(), func(s slot) bool { return filepath.Base(s.File) == name || filepath.Base(s.IDs) == name })
		if isData && !isUsed && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	return names
}
