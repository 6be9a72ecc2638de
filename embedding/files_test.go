package embedding_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/internal/testkit"
)

var exports = []string{".csv", ".csv.gz", ".xlsx", ".npy", ".parquet", ".geoparquet", ".geojson"}

func written(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryFormatVersionStillLoads(t *testing.T) {
	equal(t, "version 1", must(embedding.Load("testdata/v1.cityvec")), model())
}

func TestADamagedModelIsRefusedNotMisread(t *testing.T) {
	whole := must(os.ReadFile("testdata/v1.cityvec"))
	path := written(t, "m.cityvec", "")
	for size := 0; size < len(whole); size += 7 {
		check(t, os.WriteFile(path, whole[:size], 0o600))
		if _, err := embedding.Load(path); !errors.Is(err, embedding.ErrDamaged) {
			t.Fatalf("cut to %d bytes: got %v", size, err)
		}
		flipped := bytes.Clone(whole)
		flipped[size] ^= 0x10
		check(t, os.WriteFile(path, flipped, 0o600))
		if e, err := embedding.Load(path); err == nil && !reflect.DeepEqual(e, model()) {
			t.Fatalf("with byte %d changed, it loads as something else", size)
		}
	}
}

// withManifest returns the fixture with another manifest.
func withManifest(t testing.TB, manifest string) string {
	var packed bytes.Buffer
	fixture, out := must(zip.OpenReader("testdata/v1.cityvec")), zip.NewWriter(&packed)
	defer fixture.Close()
	for _, member := range fixture.File {
		if member.Name != "cityvec.json" {
			check(t, out.Copy(member))
		}
	}
	must(io.WriteString(must(out.CreateHeader(&zip.FileHeader{Name: "cityvec.json"})), manifest))
	check(t, out.Close())
	return written(t, "m.cityvec", packed.String())
}

func TestANewerModelSaysSo(t *testing.T) {
	_, err := embedding.Load(withManifest(t, `{"format_version":2,"embedding":["anything"]}`))
	if wantError(t, err, "version 2"); !errors.Is(err, embedding.ErrNewer) {
		t.Error("the error is not ErrNewer")
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(string(must(io.ReadAll(must(must(zip.OpenReader("testdata/v1.cityvec")).Open("cityvec.json"))))))
	f.Fuzz(func(t *testing.T, manifest string) {
		if e, err := embedding.Load(withManifest(t, manifest)); err == nil {
			check(t, e.Save(filepath.Join(t.TempDir(), "again.cityvec")))
		}
	})
}

func TestExportsReloadWithTheirProvenance(t *testing.T) {
	want := model()
	want.Variants, want.Weights, want.Losses = nil, nil, nil
	for _, extension := range exports {
		path := filepath.Join(t.TempDir(), "v"+extension)
		check(t, model().Save(path, embedding.Shapes(town())))
		equal(t, extension, must(embedding.Load(path)), want)
	}
}

func TestAnyIDAndValueSurvivesCSV(t *testing.T) {
	path := filepath.Join(t.TempDir(), "v.csv")
	id := rapid.StringMatching(`['=+@\-,;"|0a徐]([ \n'=,"1.]{0,4}[xé])?`)
	testkit.Property(t, func(r *rapid.T) {
		ids := rapid.SliceOfNDistinct(id, 1, 4, rapid.ID).Draw(r, "ids")
		want := vectors(datasets.Circle, ids, rapid.SliceOfN(rapid.Float32Range(-1e8, 1e38), 2*len(ids), 2*len(ids)).Draw(r, "values")...)
		check(t, want.Save(path))
		if got, err := embedding.Load(path); err != nil || !reflect.DeepEqual(got, want) {
			r.Fatalf("got %#v, %v", got, err)
		}
	})
}

func results() datasets.Table {
	return datasets.Table{IDs: []string{"01", "03"}, Columns: []datasets.Column{
		{Name: "=risk", Values: []float64{math.NaN(), -0.1}, Simulated: true},
		{Name: "cluster", Values: []float64{1, 0}, Classes: []string{"@home", "parks, lakes"}},
	}}
}

func TestTextStaysTextInCSV(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	check(t, embedding.SaveTable(path, results(), datasets.Region, model().Provenance))
	equal(t, "file", string(must(os.ReadFile(path))), "id,'=risk,cluster\n01,,\"parks, lakes\"\n03,-0.1,'@home\n")
	equal(t, "simulated", strings.Contains(string(must(os.ReadFile(path+".provenance.json"))), `"simulated": true`), true)
	back := must(datasets.ReadTable(path))
	equal(t, "names", []any{back.IDs, back.Columns[0].Name}, []any{results().IDs, "=risk"})
}

func TestGeoPandasOpensOurFiles(t *testing.T) {
	python, folder := testkit.Python(t, "geopandas", "pyarrow", "openpyxl"), t.TempDir()
	for _, extension := range append(exports, ".cityvec") {
		check(t, model().Save(filepath.Join(folder, "v"+extension), embedding.Shapes(town())))
	}
	for _, extension := range exports {
		check(t, embedding.SaveTable(filepath.Join(folder, "t"+extension), results(), datasets.Region, model().Provenance, embedding.Shapes(town())))
		check(t, vectors(datasets.Circle, []string{"b"}, 1).Save(filepath.Join(folder, "c"+extension), embedding.Shapes(town())))
	}
	if out, err := exec.Command(python, testkit.Root("bench", "check_exports.py"), folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

func TestAFailedSaveChangesNothing(t *testing.T) {
	path := written(t, "v.csv", "precious")
	check(t, os.Mkdir(path+".provenance.json", 0o700))
	wantError(t, model().Save(path), "folder")
	equal(t, "content", string(must(os.ReadFile(path))), "precious")
	equal(t, "files", len(must(os.ReadDir(filepath.Dir(path)))), 2)

	loop := model()
	loop.Variants["self"] = loop
	wantError(t, loop.Save(path+".cityvec"), "one another")
	wantError(t, model().Save(path+".geojson"), "embedding.Shapes(city)")
	wantError(t, embedding.CanSave(path+".txt"), ".parquet")
	wantError(t, embedding.CanSave(filepath.Join(path, "v.csv")), "no folder")
	wantError(t, embedding.CanSave("v.geojson", embedding.Shapes(&datasets.City{Regions: []datasets.Area{{ID: "1"}}})), "has none")
}

func TestProvenanceIsNotTakenFromAnotherFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "v.csv")
	check(t, model().Save(path))
	check(t, os.WriteFile(path, []byte("id,e0\nx,1\n"), 0o600))
	equal(t, "method", must(embedding.Load(path)).Provenance.Method, "v.csv")

	check(t, model().Save(path+".npy"))
	check(t, os.WriteFile(path+".npy.ids.csv", []byte("id\n03\n02\n01\n"), 0o600))
	wantError(t, second(embedding.Load(path+".npy")), "no longer follow")
	check(t, os.Remove(path+".npy.provenance.json"))
	equal(t, "ids", must(embedding.Load(path+".npy")).IDs, []string{"03", "02", "01"})
	check(t, os.Remove(path+".npy.ids.csv"))
	wantError(t, second(embedding.Load(path+".npy")), "v.csv.npy.ids.csv")
}

func TestLoadsOtherToolsVectors(t *testing.T) {
	for name, content := range map[string]string{
		"pandas.csv": ",0,1\n01,0.5,2\n02,-3,4\n",
		"index.csv":  ",GEOID,name,pop2020,dim_1,dim_0\n0,01,a,7,2,0.5\n1,02,b,8,4,-3\n2,03,c,9,,\n",
		"excel.csv":  "\ufefftract;x;y\r\n01;0,5;2\r\n02;-3;4\r\n",
		"total.csv":  "id,e0,e1\n01,0.5,2\n02,-3,4\nGrand Total,-2.5,6\nAverage:,-1.25,3\n",
		"above.csv":  "id,e0,e1\nTOTAL,-2.5,6\n01,0.5,2\n02,-3,4\n",
		"lists.tsv":  "id\tembedding\n01\t[0.5, 2]\n02\t[-3. 4.]\n",
		"walks.emb":  "2 2\r\n01 0.5 2\r\n02 -3 4 \r\n",
	} {
		e := must(embedding.Load(written(t, name, content)))
		equal(t, name, []any{e.IDs, e.Values}, []any{[]string{"01", "02"}, []float32{0.5, 2, -3, 4}})
	}
	for content, want := range map[string]string{
		"id,e0,e1\na,1,\n":     `line 2, column "e1"`,
		"id,e0\na,1\na,2\n":    "line 2: keep one",
		"id,e0\na,one\n":       `"one"`,
		"a,0.5,2\nb,1,2\n":     "put a header",
		"e0,e1\n1,2\n":         "no column of ids",
		"id,e0\na,1e39\n":      "infinite",
		"id,e0\n":              "no vectors",
		"id,v\na,1|2\nb,1|2|3": "3 values",
	} {
		wantError(t, second(embedding.Load(written(t, "v.csv", content))), want)
	}
	wantError(t, second(embedding.Load(written(t, "v.emb", "3 1\na 1\n"))), "cut short")
}

func TestAPlaceThatIsOnlyNamedLikeATotalIsKept(t *testing.T) {
	e := must(embedding.Load(written(t, "v.csv", "id,e0\na,1\nb,2\nSum,7\n")))
	equal(t, "ids", e.IDs, []string{"a", "b", "Sum"})
	if notes := strings.Join(e.Provenance.Notes, "\n"); !strings.Contains(notes, `"Sum"`) {
		t.Errorf("the notes are %q", notes)
	}
}
