package plotting

import (
	"html"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/fit"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/testkit"
	"github.com/cityvec/cityvec/matrix"
)

// visitor uses the map as a reader would, and writes what the tooltip says at each step. The three
// squares fill the middle of the frame, so thirds of its width fall on west, middle and east.
const visitor = `<pre id="log"></pre><script>
addEventListener("error", (e) => log.append("error: " + e.message + "\n"));
setTimeout(() => {
  const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect();
  const send = (type, share) => canvas.dispatchEvent(new PointerEvent(type, { pointerId: 1, clientX: box.left + share * box.width, clientY: box.top + box.height / 2 }));
  const hover = (step, share) => {
    send("pointermove", share);
    log.append(step + ": " + canvas.parentNode.lastChild.textContent.replaceAll("\n", "; ") + "\n");
  };
  const press = (title) => document.querySelector("button[title='" + title + "']").click();
  hover("hover", 0.2);
  send("pointerdown", 0.2), send("pointerup", 0.2);
  hover("click", 0.8);
  send("pointerdown", 0.2), send("pointermove", 0.5), send("pointerup", 0.5);
  hover("pan", 0.5);
  press("Show all"), press("Zoom in"), press("Zoom in");
  hover("zoom", 0.2);
  log.append("pictures: " + document.images.length + "\n");
}, 500);
</script>`

func TestExplorerInABrowser(t *testing.T) {
	const name = `</script><img src=x><!--`
	city := threeSquares()
	city.Regions[0].Name = name
	vectors := must(embedding.New(datasets.Region, []string{"east", "middle", "west"}, matrix.Dense{Rows: 3, Cols: 2, Values: []float32{-3, 4, 0, 1, 2, 0}}))
	path := saved(t, must(Explore(city, vectors)), "map.html")
	page := string(must(os.ReadFile(path)))
	if !strings.Contains(page, `<img src="data:image/png;base64,`) || strings.Contains(page, "://") {
		t.Error("the page lacks the still picture, or refers to the network")
	}
	if err := os.WriteFile(path, []byte(page+visitor), 0o600); err != nil {
		t.Fatal(err)
	}
	dom := browse(t, path, "--dump-dom", "--virtual-time-budget=3000", "--window-size=900,800")
	got := html.UnescapeString(regexp.MustCompile(`(?s)<pre id="log">(.*?)</pre>`).FindStringSubmatch(dom)[1])
	want := "hover: west " + name + "; y: 1\n" +
		"click: east ; cosine with west: -0.60; y: 9\n" +
		"pan: west " + name + "; cosine with west: 1.00; y: 1\n" +
		"zoom: middle ; cosine with west: 0.00; y: –\n" +
		"pictures: 0\n"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestExplorerGivesANotebookItsPictureSeparately(t *testing.T) {
	displays := must(View(must(Explore(threeSquares(), "y"))))
	if _, isFigure := displays[0].(*Figure); !isFigure || len(displays) != 2 || strings.Contains(displays[1].(*Explorer).HTML(), "base64,") {
		t.Errorf("the displays are %v", displays)
	}
}

func TestManyVectorsKeepTheirCosinesInFewerBytes(t *testing.T) {
	const rows, rank, cols = 20_000, 12, 300
	rng := fit.Random(1, "")
	vectors := linalg.Product(linalg.AB, fit.Normal(rng, rows, rank, 1), fit.Normal(rng, rank, cols, 1))
	var drawn scene
	drawn.addVectors(vectors, lists.Indices(rows))
	if len(drawn.Vectors) > 4<<20 || len(drawn.Notes) != 1 {
		t.Fatalf("the page carries %d bytes, with the notes %q", len(drawn.Vectors), drawn.Notes)
	}
	kept := matrix.Dense{Rows: rows, Cols: len(drawn.Vectors) / rows, Values: lists.Map(drawn.Vectors, func(b byte) float32 { return float32(int8(b)) })}
	cosines := func(m matrix.Dense) []float32 {
		last := linalg.UnitRows(m.Span(rows-50, rows))
		return linalg.Product(linalg.ABt, last, last).Values
	}
	testkit.Close(t, "cosines", cosines(kept), cosines(vectors), 0.02)
}
