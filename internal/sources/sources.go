// Package sources lists where the catalogue's data comes from: each repository, the commit that it
// is pinned to, whom to credit, and the checksums of its files. The data itself is other people's,
// and reaches users only by download.
package sources

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/cityvec/cityvec/internal/download"
)

// Source is a repository on GitHub at one commit.
type Source struct {
	pinned                      string // owner/repository/commit
	content, publisher, licence string // the licence is the repository's; publishers keep their own terms
}

// The sources.
var (
	Counties = Source{"tsinghua-fib-lab/CommutingODGen-Dataset/aae834d1434f1d94ab043a8e8922276103f3b931",
		"tracts, POI counts, census labels and county commuting", "US Census Bureau (ACS, LODES 2018) and OpenStreetMap", "no licence stated"}
	ChicagoLinks = Source{"loooffeeeey/ODPrediction/2b017f7ea529a7638b19a5694b142fabf1f55eef",
		"commuting links", "", "no licence stated"}
	ChicagoCensus = Source{"luisesanmartin/ml-eviction-chicago/d50e12fe2581c4fbb446808fdf603346a23ff6b1",
		"income, poverty, ethnicity and employment", "Eviction Lab and ACS", "no licence stated"}
	ChicagoCrime = Source{"cariasmartelo/eviction-data-quality/3a35c05be3a8bdd2678d43e2a33213b9dc8f8ce1",
		"crimes in 2017", "Chicago Police Department", "no licence stated"}
	ChicagoHealth = Source{"justenvirons/regional-disparity/f7b23e6debd13a38d68a544718d336223d7f4f60",
		"diabetes and hypertension, modelled from demographics", "CDC PLACES", "no licence stated"}
	ChicagoPlaces = Source{"JadeBenson/Chicago_Restaurant_Closures/b7287042f29f0deaa1c9898cdbbb68f89a417257",
		"Chicago's businesses and community areas", "Yelp and the City of Chicago", "no licence stated"}
	ChicagoViews = Source{"DYSA-OS/street-view-perception/88d3705a10e05a3004d32bdc72e8d8c88c28065b",
		"segmented street views", "Place Pulse 2.0", "no licence stated"}
	NewYorkFlows = Source{"scikit-mobility/DeepGravity/8693536dac5046f7c484711b3665d73610d83e4b",
		"flows", "GeoDS", "no licence stated"}
	NewYorkCensus = Source{"kgaither/Manhattan-Airbnb/2dba2911f2940401e9f3d1fceda27d57937c0a14",
		"income, poverty, ethnicity and employment", "ACS", "no licence stated"}
	NewYorkPlaces = Source{"AkiraTaniguchi0/NYC-Yelp-Sentiment-Mapping/3f2f18639ea19a599c1d36b3480907c81ab72119",
		"restaurants", "Yelp", "no licence stated"}
	NewYorkPhotos = Source{"Jasper0122/StreetviewLLM/b6dc6a30f40bf666c423451acf76f17f5186b784",
		"street photos", "Google Street View", "MIT, but the images are © Google or their photographers"}
	ShanghaiEstates = Source{"likkhello/shanghai_lianjia_house_price/ea57b0396fd7aea922a83fae491a4960b205a7af",
		"housing estates in 2016", "Lianjia", "no licence stated"}
	ShanghaiStreets = Source{"zhubeilife/shanghai-housing-map/26d881f0692f021569cac5008e137ed3a0538f78",
		"street districts", "OpenStreetMap contributors (ODbL)", "no licence stated"}
	Benchmark = Source{"MiRuacle24/HAFusion/73fbe911901ada71bb40129e19d86dedb9b9602c",
		"the benchmark's flows, POI counts, land use and targets", "the HAFusion authors", "no licence stated"}
	Manhattan = Source{"wushangbin/MGFN/a829871522f6ebe3bb2854d6dcfa568c25fdb529",
		"Manhattan's regions", "the MGFN authors", "no licence stated"}
	M3G = Source{"tianyuanhuang/M3G/e3de62463260a388da92d42e372623be185000b5",
		"vectors", "the M3G authors", "MIT"}
	Urban2Vec = Source{"wangzhecheng/urban2vec_/a21f103eab5d8cedd98c63d3f149330338556ca6",
		"the order of their rows", "the Urban2Vec authors", "MIT"}
)

// Credit says what was taken from whom, and on what terms.
func (s Source) Credit() string {
	what := s.content
	if s.publisher != "" {
		what += ", from " + s.publisher
	}
	return fmt.Sprintf("source of %s: github.com/%s at %.7s (%s)", what, path.Dir(s.pinned), path.Base(s.pinned), s.licence)
}

// packedSums is made by bench/catalogue_sums.py, in the format of sha256sum.
//
//go:embed sha256sums.gz
var packedSums []byte

var known = sync.OnceValue(func() (files []download.File) {
	unpacked, _ := gzip.NewReader(bytes.NewReader(packedSums)) // embedded, and read by the tests
	text, _ := io.ReadAll(unpacked)
	for line := range strings.Lines(string(text)) {
		sum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		files = append(files, download.File{Name: name, SHA256: sum})
	}
	return files
})

// Files lists the files with a known checksum whose path in the repository starts with prefix.
func (s Source) Files(prefix string) (files []download.File) {
	prefix = s.pinned + "/" + prefix
	for _, file := range known() {
		if strings.HasPrefix(file.Name, prefix) {
			files = append(files, file)
		}
	}
	return files
}

// File names one file, with its checksum if that is known.
func (s Source) File(path string) download.File {
	name := s.pinned + "/" + path
	for _, file := range known() {
		if file.Name == name {
			return file
		}
	}
	return download.File{Name: name}
}
