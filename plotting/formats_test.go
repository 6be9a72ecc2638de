package plotting

import (
	"bytes"
	"encoding/xml"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kovidgoyal/imaging"
	"github.com/paulmach/orb"

	"github.com/cityvec/cityvec/internal/paint"
	"github.com/cityvec/cityvec/internal/testkit"
)

func program(t *testing.T, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		testkit.Unavailable(t, name+" is not installed")
	}
	return path
}

func saved(t *testing.T, display Display, name string) string {
	path := filepath.Join(t.TempDir(), "new folder", name)
	if err := display.Save(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func needChineseFont(t *testing.T) {
	var page paint.Page
	if page.Text(labelText, orb.Point{}, "上海"); page.Missing != nil {
		testkit.Unavailable(t, page.Advice())
	}
}

func browse(t *testing.T, path string, flags ...string) string {
	flags = append(flags, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--hide-scrollbars", "--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	out, err := exec.CommandContext(t.Context(), program(t, "chromium"), append(flags, "file://"+path)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

// testCard has what the three canvases handle differently: Chinese text, a translucent fill and a picture.
func testCard() *Figure {
	picture := imaging.Paste(imaging.New(40, 40, color.Black), imaging.New(40, 20, orange), image.Point{})
	return &Figure{width: 288, height: 138, body: func(page *paint.Page, box paint.Box) float64 {
		page.Text(paint.Style{Size: 60, Colour: ink}, orb.Point{10, 40}, "上海 R²")
		page.Rect(translucent(vermilion, 0.5), noPen, paint.Box{Left: 10, Top: 80, Right: 130, Bottom: 140})
		page.Picture(picture, paint.Box{Left: 150, Top: 80, Right: 280, Bottom: 140})
		return box.Bottom
	}}
}

func TestOtherProgramsDrawOurPDFAndSVGAsWeDrawThePNG(t *testing.T) {
	needChineseFont(t)
	coarse := func(path string) []byte {
		picture := must(png.Decode(bytes.NewReader(must(os.ReadFile(path)))))
		picture = imaging.Crop(picture, image.Rect(0, 0, picture.Bounds().Dx(), picture.Bounds().Dx()/2))
		return imaging.Clone(imaging.Resize(picture, 40, 20, imaging.Box)).Pix
	}
	pdf, svg := saved(t, testCard(), "card.PDF"), saved(t, testCard(), "card.svg")
	if out, err := exec.Command(program(t, "pdftoppm"), "-png", "-singlefile", "-r", "300", pdf, pdf).CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("%v: %s", err, out)
	}
	browse(t, svg, "--screenshot="+svg+".png", "--window-size=400,400", "--force-device-scale-factor=3")
	want := coarse(saved(t, testCard(), "card.png"))
	for _, path := range []string{pdf, svg} {
		for i, got := range coarse(path + ".png") {
			if gap := int(got) - int(want[i]); max(gap, -gap) > 20 {
				t.Fatalf("%s differs by %d at cell %d, %d", filepath.Base(path), gap, i/4%40, i/160)
			}
		}
	}
}

func TestChineseHasItsOwnShapesAndAMissingGlyphIsDeclared(t *testing.T) {
	needChineseFont(t)
	titled := func(title string) *Figure { return must(Histogram([]float64{1}, Title(title))) }
	if bytes.Equal(must(titled("上").PNG()), must(titled("海").PNG())) || strings.Contains(textOf(titled("上海")), "Boxes") {
		t.Error("Chinese characters are drawn as boxes")
	}
	if text := textOf(titled("a\U0010FFFDb")); !strings.Contains(text, "U+10FFFD") || !strings.Contains(text, "CITYVEC_FONT") {
		t.Errorf("the figure reads %q", text)
	}
}

func TestTextStaysTextInSVG(t *testing.T) {
	const title = `</text><script>"&amp;`
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	content := must(os.ReadFile(saved(t, must(Histogram([]float64{1}, Title(title), Note("\x00\uFFFF\xff"))), "a.svg")))
	if err := xml.Unmarshal(content, &svg); err != nil || !slices.Contains(svg.Texts, title) {
		t.Errorf("the SVG reads %q: %v", svg.Texts, err)
	}
}
