package embedding

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/download"
	"github.com/cityvec/cityvec/internal/geofile"
	"github.com/cityvec/cityvec/internal/npy"
	"github.com/cityvec/cityvec/internal/pickle"
	"github.com/cityvec/cityvec/internal/sources"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

type publication struct{ city, name, file, order, note string }

const (
	chicagoOrder = "poi_analysis/tonumchir.pickle"
	finalNote    = "reduced by the authors to 50 principal components"
	startNote    = "after the photo and POI stages, before any edges"
)

func publications() []publication {
	return []publication{
		{"chicago", "urban2vec", "data/u2v_pca_50.pickle", chicagoOrder, finalNote},
		{"chicago", "gae", "data/gae_pca_50.pickle", chicagoOrder, finalNote},
		{"chicago", "dist", "data/dist_pca_50.pickle", chicagoOrder, finalNote},
		{"chicago", "mob", "data/mob_pca_50.pickle", chicagoOrder, finalNote},
		{"chicago", "dist_mob", "data/mob_dist_pca_50.pickle", chicagoOrder, finalNote},
		{"chicago", "stage2", "mobility/data/chi_input.tar", chicagoOrder, startNote},
		{"nyc", "stage2", "mobility/data/ny_input.tar", "poi_analysis/tonumnyr.pickle", startNote},
	}
}

// PublishedNames lists what Published has for a catalogue city.
func PublishedNames(city string) (names []string) {
	for _, p := range publications() {
		if p.city == city {
			names = append(names, p.name)
		}
	}
	return names
}

// Published downloads vectors that the M3G authors released, by region id.
//
// For "chicago" there are their final vectors, 50 wide: "urban2vec", "gae", "dist", "mob" and
// "dist_mob". For it and "nyc" there is "stage2", 200 wide, from which their last stage starts.
func Published(ctx context.Context, city, name string) (*Embedding, error) {
	i := slices.IndexFunc(publications(), func(p publication) bool { return p.city == city && p.name == name })
	if i < 0 {
		return nil, fmt.Errorf("no vectors %q are published for %q: chicago has %s, and nyc has stage2", name, city, strings.Join(PublishedNames("chicago"), ", "))
	}
	p := publications()[i]
	vectors, order := sources.M3G.File(p.file), sources.Urban2Vec.File(p.order)
	if err := download.Get(ctx, city, vectors, order); err != nil {
		return nil, err
	}
	return store.Memo(ctx, store.NewKey("published", p), func() (*Embedding, error) {
		ids, err := pickle.Numbering(order.Path(), "id")
		read := pickle.Array
		if name == "stage2" {
			read = readCheckpoint
		}
		array, arrayErr := read(vectors.Path())
		if err := cmp.Or(err, arrayErr); err != nil {
			return nil, err
		}
		e, err := New(datasets.Region, ids, matrix.Dense{Rows: array.Rows, Cols: array.Cols, Values: narrow(array.Values)})
		if err != nil {
			return nil, err
		}
		e.Provenance = Provenance{Method: "M3G authors' " + name, City: city, Notes: []string{p.note, sources.M3G.Credit(), sources.Urban2Vec.Credit()}}
		return e, nil
	})
}

// readCheckpoint reads the one tensor of a PyTorch file, which is a zip whatever its name says.
func readCheckpoint(path string) (npy.Array, error) {
	const width = 200
	archive, err := zip.OpenReader(path)
	if err != nil {
		return npy.Array{}, err
	}
	defer archive.Close()
	for _, member := range archive.File {
		if strings.Contains(member.Name, "/data/") {
			data, err := geofile.Unzip(member)
			if err != nil {
				return npy.Array{}, err
			}
			return npy.Layout{Type: "<f4", Shape: []int{len(data) / 4 / width, width}}.Decode(data)
		}
	}
	return npy.Array{}, errors.New(path + " holds no tensor")
}
