package main

import (
	"path/filepath"
	"testing"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/linalg"
	"github.com/cityvec/cityvec/internal/testkit"
)

const (
	m3gDefault       = "--epochs 2"
	m3gPaper         = "--epochs 1 --recipe paper"
	cureGraphDefault = "--epochs 2 --method curegraph"
	cureGraphPaper   = "--epochs 2 --method curegraph --recipe paper"
)

// oddCity has 33 regions and 33 circles. A product with 1 mod 8 rows is the one that cores share
// out unevenly.
func oddCity(t *testing.T) string {
	t.Helper()
	city, folder := datasets.Demo(1, 33), filepath.Join(t.TempDir(), "town")
	city.Residences, city.ResidenceValues, city.Photos = city.Residences[:33], datasets.Table{}, placedPhotos(city)
	for k := range city.POIs {
		if k%40 != 0 {
			city.POIs[k].Reviews = nil
		}
	}
	if err := city.Save(folder); err != nil {
		t.Fatal(err)
	}
	return folder
}

func placedPhotos(city *datasets.City) (photos []datasets.Photo) {
	for _, photo := range city.Photos {
		photos = append(photos, datasets.Photo{Point: photo.Point, Features: photo.Features})
	}
	return photos
}

func needTextModel(t *testing.T) {
	t.Helper()
	if err := encoders.Fetch(t.Context(), encoders.MiniLM); err != nil {
		testkit.Unavailable(t, err.Error())
	}
}

func TestTheNumberOfCoresChangesNoByte(t *testing.T) {
	city := oddCity(t)
	for _, c := range [][2]string{
		{backend.Go, m3gDefault}, {backend.Go, m3gPaper}, {backend.XLACPU, m3gPaper}, {backend.Go, cureGraphDefault}, {backend.Go, cureGraphPaper},
	} {
		t.Run(c[0]+" "+c[1], func(t *testing.T) {
			if _, err := (backend.Choice{Name: c[0]}).Open(); err != nil {
				testkit.Unavailable(t, err.Error())
			}
			if c[1] == cureGraphPaper {
				needTextModel(t)
			}
			on := func(cores string) string { // XLA sizes its pool by NPROC
				return newJob(t, city, c[1]).vectors("CITYVEC_BACKEND="+c[0], "GOMAXPROCS="+cores, "NPROC="+cores)
			}
			if on("1") != on("2") {
				t.Error("one core and two wrote different files")
			}
		})
	}
}

func TestCUDAAgreesWithTheCPU(t *testing.T) {
	t.Setenv("CITYVEC_BACKEND", "")
	if choice := backend.Choose(backend.Steps); !choice.GPU() {
		t.Skip("there is no GPU with a CUDA plugin. ", choice.Warning)
	}
	agrees(t, backend.CUDA)
}

// This runs the check of CUDA where there is no GPU.
func TestXLAAgreesWithGo(t *testing.T) {
	if _, err := (backend.Choice{Name: backend.XLACPU}).Open(); err != nil {
		testkit.Unavailable(t, err.Error())
	}
	agrees(t, backend.XLACPU)
}

// agrees holds a backend's vectors to those of the Go backend, within a tenth of what training
// moves them. Its methods have no dropout, which each backend may draw in its own way.
func agrees(t *testing.T, name string) {
	_, city := smallCity(t)
	for _, flags := range []string{m3gPaper, "--epochs 5 --method gae"} {
		on := func(name, more string) []float32 {
			j := newJob(t, city, flags+more)
			j.vectors("CITYVEC_BACKEND=" + name)
			vectors, err := embedding.Load(j.out)
			j.check(err)
			if vectors.Provenance.Backend != name {
				t.Fatalf("%s ran on %q", name, vectors.Provenance.Backend)
			}
			return vectors.Values
		}
		want := on(backend.Go, "")
		apart, moved := linalg.SquaredDistance(on(name, ""), want), linalg.SquaredDistance(on(backend.Go, " --variant untrained"), want)
		if t.Logf("%s: squared distance %.2g between backends, and %.2g from the start", flags, apart, moved); !(apart < moved/100) {
			t.Error("the backends disagree")
		}
	}
}
