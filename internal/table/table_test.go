package table

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// dump reads a table whose columns are text, then numbers.
func dump(ctx context.Context, t testing.TB, name, content string, options Options) (string, error) {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	r, err := Open(ctx, path, options)
	if err != nil {
		return "", err
	}
	defer r.Close()
	rows := []string{strings.Join(r.Columns, "/")}
	for r.Next() {
		row := r.Text(0)
		for column := 1; column < len(r.Columns); column++ {
			row += fmt.Sprint("/", r.Number(column))
		}
		rows = append(rows, row)
	}
	return strings.Join(rows, " "), r.Err()
}

func zipped(text string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, _ = w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func workbook(t testing.TB, sheets map[string][][]any) string {
	book := excelize.NewFile()
	rounded, _ := book.NewStyle(&excelize.Style{NumFmt: 1})
	for name, rows := range sheets {
		_, err := book.NewSheet(name)
		for i, row := range rows {
			err = errors.Join(err, book.SetSheetRow(name, fmt.Sprint("A", i+1), &row))
		}
		if err = errors.Join(err, book.SetColStyle(name, "B:C", rounded)); err != nil {
			t.Fatal(err)
		}
	}
	content, _ := book.WriteToBuffer()
	return content.String()
}

func parquetFile[T any](t testing.TB, rows ...T) string {
	var content bytes.Buffer
	if err := parquet.Write(&content, rows); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

const cleanCSV = "name,size,price\nCafé,1.5,1200\n\"b, c\",-0.25,\n"

func TestSpellingsReadAlike(t *testing.T) {
	type record struct {
		Name  string   `parquet:"name"`
		Size  int32    `parquet:"size,decimal(2:9)"`
		Price *float32 `parquet:"price"`
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanCSV)
	latin, _ := charmap.Windows1252.NewEncoder().String(cleanCSV)
	rows := [][]any{{"Shops"}, {}, {"name", "size", "price"}, {"Café", 1.5, 1200}, {}, {"b, c", -0.25}}
	hasPrice := Options{IsHeader: func(cells []string) bool { return slices.Contains(cells, "price") }}
	for name, c := range map[string]struct {
		content string
		options Options
	}{
		"clean.csv":       {content: cleanCSV},
		"bom.csv":         {content: "\ufeff" + cleanCSV},
		"utf16.CSV":       {content: utf16},
		"latin.csv":       {latin, Options{Encoding: "windows-1252"}},
		"decomposed.csv":  {content: strings.ReplaceAll(cleanCSV, "é", "e\u0301")},
		"crlf.csv":        {content: strings.ReplaceAll(cleanCSV, "\n", "\r\n")},
		"mac.csv":         {content: strings.ReplaceAll(cleanCSV, "\n", "\r")},
		"packed.csv.gz":   {content: zipped(cleanCSV)},
		"tabs.tsv":        {content: "name\tsize\tprice\nCafé\t1.5\t1,200\nb, c\t-0.25\t\n"},
		"european.csv":    {content: "sep=;\nname;size;price\nCafé;1,5;1.200\nb, c;-0,25;NA\n"},
		"titled.csv":      {content: "Shops, all,,\n,,,\nname,size,price,\n  \nCafé, 1.5, \"$1,200\",\n\"b, c\",-.25,N/A,\n,,,", options: hasPrice},
		"plain title.csv": {content: "Shops\n\n" + cleanCSV},
		"book.xlsx":       {content: workbook(t, map[string][][]any{"data": rows})},
		"cover.xlsx":      {workbook(t, map[string][][]any{"about": {{"Notes"}}, "data": rows}), hasPrice},
		"typed.parquet":   {content: parquetFile(t, record{"Café", 150, new(float32(1200))}, record{"b, c", -25, nil})},
	} {
		const want = "name/size/price Café/1.5/1200 b, c/-0.25/NaN"
		if got, err := dump(t.Context(), t, name, c.content, c.options); got != want || err != nil {
			t.Errorf("%s gave %q, %v", name, got, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for name, c := range map[string]struct{ content, want string }{
		"empty.csv":    {"", "the file is empty"},
		"blank.csv":    {"\n,,\n", "the file is empty"},
		"word.csv":     {"a,b\nx,1\n\ny,about 2\n", `word.csv, line 4, column "b", value "about 2": it is not a number`},
		"either.csv":   {"a;b\nx;1,200\n", `line 2, column "b", value "1,200": its mark may set off thousands or decimals`},
		"latin.csv":    {"a,b\nCaf\xe9,1\n", `line 2, column "a", value "Caf\xe9": the text is not UTF-8: declare its encoding`},
		"wide.csv":     {"a\x00,\x00b\x00\n\x00", "declare its encoding"},
		"long.csv":     {"a,b,c\nx,1,2\ny,1,2,5\n", "line 3: it has 4 values, but the header names 3"},
		"cut.csv":      {"a,b,c\nx,1,2\ny,1", "ends after 2 of the 3 columns"},
		"quote.csv":    {"a,b\n\"x,1\ny,2\n", "line 2: a quotation mark is out of place"},
		"cut.csv.gz":   {zipped(cleanCSV)[:30], "ends too early"},
		"plain.csv.gz": {cleanCSV, "not a gzip file"},
		"line.csv.gz":  {zipped("a,b\n" + strings.Repeat("x", maxRowBytes+1<<20)), "longer than the limit"},
		"columns.csv":  {strings.Repeat("a,", maxColumns+1) + "\n", "limit of 20000 columns"},
		"old.xls":      {"x", "save it as .xlsx"},
		"text.xlsx":    {cleanCSV, "cannot be read as an xlsx workbook"},
		"two.xlsx":     {workbook(t, map[string][][]any{"x": {{"a"}}, "y": {{"b"}}}), "choose one in city.yaml"},
		"text.parquet": {cleanCSV, "cannot be read as Parquet"},
	} {
		if _, err := dump(t.Context(), t, name, c.content, Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %.300v, want %q", name, err, c.want)
		}
	}
}

func TestUnpackingIsLimited(t *testing.T) {
	input := guarded{text: strings.NewReader("12345"), left: 4}
	if _, err := input.Read(make([]byte, 8)); err == nil || !strings.Contains(err.Error(), "unpacks past the limit") {
		t.Errorf("got %v", err)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := dump(ctx, t, "a.csv", cleanCSV, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzOpen(f *testing.F) {
	type record struct {
		Name string    `parquet:"name"`
		List []float32 `parquet:"list,list"`
	}
	names := []string{"a.csv", "a.csv.gz", "a.xlsx", "a.parquet"}
	for i, content := range []string{cleanCSV, zipped(cleanCSV), workbook(f, map[string][][]any{"x": {{"a", "b"}, {"c", 1}}}), parquetFile(f, record{"a", []float32{1}})} {
		f.Add(uint8(i), content)
	}
	f.Add(uint8(0), "Title\r;a;b\r1;\"2,5\";3\r")
	f.Fuzz(func(t *testing.T, format uint8, content string) {
		name := names[int(format)%len(names)]
		if _, err := dump(t.Context(), t, name, content, Options{}); err != nil && !strings.Contains(err.Error(), name) {
			t.Fatalf("the error does not name the file: %v", err)
		}
	})
}
