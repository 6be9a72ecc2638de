package paint

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// em is the size at which outlines are read, in sfnt's fixed-point units.
const em = fixed.Int26_6(2048)

var (
	regular = builtIn(liberationsansregular.TTF)
	bold    = builtIn(liberationsansbold.TTF)

	// fallbacks are opened only when a figure needs a character that the built-in face lacks.
	fallbacks = sync.OnceValue(systemFonts)

	glyphs sync.Map // glyphKey to *glyph
)

func builtIn(ttf []byte) func() *sfnt.Font {
	return sync.OnceValue(func() *sfnt.Font {
		face, _ := sfnt.Parse(ttf) // these bytes are compiled in, and every test draws with them
		return face
	})
}

type glyphKey struct {
	char rune
	bold bool
}

type glyph struct {
	outline sfnt.Segments
	advance fixed.Int26_6
	missing bool
}

func glyphOf(char rune, isBold bool) *glyph {
	key := glyphKey{char, isBold}
	if known, ok := glyphs.Load(key); ok {
		return known.(*glyph)
	}
	found := findGlyph(key)
	glyphs.Store(key, found)
	return found
}

func findGlyph(key glyphKey) *glyph {
	face := regular()
	if key.bold {
		face = bold()
	}
	if found := readGlyph(face, key.char); found != nil {
		return found
	}
	for _, fallback := range fallbacks() {
		if found := readGlyph(fallback, key.char); found != nil {
			return found
		}
	}
	box := readGlyph(face, '□')
	box.missing = true
	return box
}

func readGlyph(face *sfnt.Font, char rune) *glyph {
	index, err := face.GlyphIndex(nil, char)
	if err != nil || index == 0 {
		return nil
	}
	outline, err := face.LoadGlyph(nil, index, em, nil)
	if err != nil {
		return nil
	}
	advance, err := face.GlyphAdvance(nil, index, em, font.HintingNone)
	if err != nil {
		return nil
	}
	return &glyph{outline: outline, advance: advance}
}

// systemFonts opens the file that CITYVEC_FONT names, then the wide-coverage faces of Linux and macOS.
func systemFonts() []*sfnt.Font {
	wanted := regexp.MustCompile(`(?i)^(NotoSans(CJK)?(SC)?-Regular|SourceHanSans(SC|CN)?-Regular|` +
		`DroidSansFallback(Full)?|Hiragino Sans GB|STHeiti Light|Arial Unicode|DejaVuSans)\.(tt[cf]|ot[cf])$`)
	paths := []string{os.Getenv("CITYVEC_FONT")}
	home, _ := os.UserHomeDir()
	for _, folder := range []string{
		filepath.Join(home, ".local/share/fonts"), filepath.Join(home, ".fonts"), filepath.Join(home, "Library/Fonts"),
		"/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "/Library/Fonts",
	} {
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
			if wanted.MatchString(filepath.Base(path)) {
				paths = append(paths, path)
			}
			return nil
		})
	}
	var faces []*sfnt.Font
	for _, path := range paths {
		if face, err := openFont(path); err == nil {
			faces = append(faces, face)
		}
	}
	return faces
}

// openFont leaves the file open, so that only the glyphs in use are ever read.
func openFont(path string) (*sfnt.Font, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	collection, err := sfnt.ParseCollectionReaderAt(file)
	if err != nil {
		file.Close()
		return nil, err
	}
	for i := range collection.NumFonts() { // a pan-CJK collection starts with the Japanese forms
		if face, err := collection.Font(i); err == nil {
			if family, _ := face.Name(nil, sfnt.NameIDFamily); strings.HasSuffix(family, " SC") {
				return face, nil
			}
		}
	}
	return collection.Font(0)
}

// Advice says how to get a font for the characters that the page lacks.
func (p *Page) Advice() string {
	problem := fmt.Sprintf("Boxes stand for characters that no installed font has, such as %U. ", p.Missing[0])
	if path := os.Getenv("CITYVEC_FONT"); path != "" {
		if _, err := openFont(path); err != nil {
			return problem + fmt.Sprintf("The file in CITYVEC_FONT cannot be read (%v).", err)
		}
	}
	return problem + "For Chinese, install fonts-noto-cjk or fonts-droid-fallback; for other scripts, set CITYVEC_FONT to a font file."
}
