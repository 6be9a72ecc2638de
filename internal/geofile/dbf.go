package geofile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"github.com/cityvec/cityvec/internal/charset"
)

// dbf is a dBASE table, which holds a shapefile's attributes.
type dbf struct {
	names    []string
	fields   []dbfField
	records  [][]byte // each starts with a byte that marks it as deleted or not
	encoding string
	decoder  transform.Transformer
}

type dbfField struct {
	kind     byte
	from, to int
}

var errDamagedDBF = errors.New("its .dbf file is cut short or damaged: copy or export it again")

// codePage translates Esri's names for encodings, as a .cpg file has them.
func codePage(text string) string {
	name := strings.ToLower(strings.Trim(text, " \r\n\t\x00\ufeff"))
	code := strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(name, "ansi"), "cp"), " ")
	if part, isISO := strings.CutPrefix(code, "8859"); isISO {
		return "iso-8859-" + strings.TrimLeft(part, "-_")
	}
	if len(code) == 4 && strings.HasPrefix(code, "125") || code == "874" {
		return "windows-" + code
	}
	return cmp.Or(map[string]string{"65001": "utf-8", "936": "gbk", "54936": "gb18030", "932": "shift_jis", "949": "euc-kr", "950": "big5"}[code], name)
}

// languageDriver returns the encoding that a header declares. Its usual value, 87, stands for
// whatever the writer's machine used, and so declares nothing.
func languageDriver(id byte) string {
	return codePage(map[byte]string{3: "1252", 88: "1252", 89: "1252", 19: "932", 123: "932", 77: "936", 122: "936",
		78: "949", 121: "949", 79: "950", 120: "950", 200: "1250", 201: "1251", 202: "1254", 203: "1253"}[id])
}

func parseDBF(content []byte, encoding string) (_ *dbf, err error) {
	const block = 32
	if len(content) < block {
		return nil, errDamagedDBF
	}
	rows, start := int(binary.LittleEndian.Uint32(content[4:])), int(binary.LittleEndian.Uint16(content[8:]))
	width, used := int(binary.LittleEndian.Uint16(content[10:])), 1
	if start < block || width == 0 || start+rows*width > len(content) {
		return nil, errDamagedDBF
	}
	d := &dbf{encoding: cmp.Or(encoding, languageDriver(content[29]))}
	if d.decoder, err = charset.Decoder(d.encoding); err != nil {
		return nil, err
	}
	for at := block; at+block <= start && content[at] != '\r'; at += block {
		raw, _, _ := bytes.Cut(content[at:at+11], []byte{0})
		name, err := d.text(raw, len(raw) >= 9)
		if err != nil {
			return nil, fmt.Errorf("the name of column %d: %w", len(d.names)+1, err)
		}
		field := dbfField{content[at+11], used, used + int(content[at+16])}
		d.names, d.fields, used = append(d.names, name), append(d.fields, field), field.to
	}
	if used > width {
		return nil, errDamagedDBF
	}
	if rows*len(d.fields) > maxCells {
		return nil, errTooWide
	}
	for i := range rows {
		d.records = append(d.records, content[start+i*width:][:width])
	}
	return d, nil
}

func (d *dbf) row(record []byte) ([]string, error) {
	row := make([]string, len(d.fields))
	for j, field := range d.fields {
		raw, _, _ := bytes.Cut(record[field.from:field.to], []byte{0})
		text, err := d.text(bytes.Trim(raw, " "), len(raw) == field.to-field.from && !bytes.HasSuffix(raw, []byte(" ")))
		if err != nil {
			return nil, fmt.Errorf("column %q, value %.40q: %w", d.names[j], bytes.Trim(raw, " "), err)
		}
		row[j] = field.value(text)
	}
	return row, nil
}

// text decodes a value. One that fills its field may have been cut in the middle of a character.
func (d *dbf) text(raw []byte, full bool) (string, error) {
	if !slices.ContainsFunc(raw, func(b byte) bool { return b >= utf8.RuneSelf }) {
		return string(raw), nil
	}
	text, _, _ := transform.Bytes(d.decoder, raw) // what cannot be decoded is found below
	for cut := 0; full && d.encoding != "" && cut < 3 && len(text) > 0; cut++ {
		if last, size := utf8.DecodeLastRune(text); last == utf8.RuneError {
			text = text[:len(text)-size]
		}
	}
	if !utf8.Valid(text) || !utf8.Valid(raw) && bytes.ContainsRune(text, utf8.RuneError) {
		return "", charset.ErrNotUTF8
	}
	return string(text), nil
}

// value spells a field's text as other formats would.
func (f dbfField) value(text string) string {
	switch {
	case text == "" || f.kind == 'C':
		return text
	case f.kind == 'L':
		return map[string]string{"T": "true", "Y": "true", "F": "false", "N": "false"}[strings.ToUpper(text)]
	case strings.Trim(text, "*") == "" || f.kind == 'D' && text == "00000000":
		return ""
	case f.kind == 'D' && len(text) == 8:
		return text[:4] + "-" + text[4:6] + "-" + text[6:]
	}
	return plainNumber(text)
}
