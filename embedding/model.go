package embedding

import (
	"archive/zip"
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/cityvec/cityvec/internal/npy"
	"github.com/cityvec/cityvec/matrix"
)

// A .cityvec file is a zip of one JSON manifest and .npy arrays; docs/outputs.md defines it. A
// change that older readers would misread needs a new version, and a new fixture in testdata.
const (
	modelExtension = ".cityvec"
	modelVersion   = 1
	manifestName   = "cityvec.json"
	maxVariantNest = 8
)

type manifest struct {
	Version int   `json:"format_version"`
	Entry   entry `json:"embedding"`
}

// entry describes an embedding, whose arrays lie in the zip under one prefix.
type entry struct {
	about
	IDs      []string          `json:"ids"`
	Width    int               `json:"width"`
	Weights  map[string][2]int `json:"weights,omitempty"` // rows and columns
	Stages   []string          `json:"stages,omitempty"`
	Variants map[string]entry  `json:"variants,omitempty"`
}

// prefix names the arrays of one embedding within the zip.
type prefix string

func (p prefix) vectors() string { return string(p) + "vectors.npy" }
func (p prefix) weights(name string) string {
	return string(p) + "weights/" + url.PathEscape(name) + ".npy"
}
func (p prefix) losses(stage int) string    { return fmt.Sprintf("%slosses/%d.npy", p, stage) }
func (p prefix) variant(name string) prefix { return p + prefix("variants/"+url.PathEscape(name)+"/") }

type modelWriter struct {
	*zip.Writer
	err error
}

func writeModel(out io.Writer, e *Embedding) error {
	w := modelWriter{Writer: zip.NewWriter(out)}
	top := manifest{modelVersion, w.embedding("", e, 0)}
	w.member(manifestName, func(out io.Writer) error { return json.MarshalWrite(out, top, json.Deterministic(true)) })
	return cmp.Or(w.err, w.Close())
}

func (w *modelWriter) embedding(at prefix, e *Embedding, depth int) entry {
	if depth > maxVariantNest {
		w.err = errors.New("its variants contain one another")
	} else if err := e.check(); err != nil {
		w.err = cmp.Or(w.err, fmt.Errorf("%s: %w", at, err))
	}
	if w.err != nil {
		return entry{}
	}
	described := entry{about: about{Level: e.Level, Provenance: e.Provenance, Blocks: e.Blocks},
		IDs: e.IDs, Width: e.Cols, Weights: map[string][2]int{}, Variants: map[string]entry{}}
	w.matrix(at.vectors(), e.Dense)
	for _, name := range slices.Sorted(maps.Keys(e.Weights)) {
		described.Weights[name] = [2]int{e.Weights[name].Rows, e.Weights[name].Cols}
		w.matrix(at.weights(name), e.Weights[name])
	}
	for i, curve := range e.Losses {
		described.Stages = append(described.Stages, curve.Stage)
		w.member(at.losses(i), func(out io.Writer) error { return npy.Write(out, len(curve.Losses), 1, curve.Losses) })
	}
	for _, name := range slices.Sorted(maps.Keys(e.Variants)) {
		described.Variants[name] = w.embedding(at.variant(name), e.Variants[name], depth+1)
	}
	return described
}

func (w *modelWriter) matrix(name string, m matrix.Dense) {
	w.member(name, func(out io.Writer) error {
		if len(m.Values) != m.Rows*m.Cols {
			return fmt.Errorf("%s has %d values, not %d × %d", name, len(m.Values), m.Rows, m.Cols)
		}
		return npy.Write(out, m.Rows, m.Cols, m.Values)
	})
}

// member stores without compression, which gains little on floats.
func (w *modelWriter) member(name string, write func(io.Writer) error) {
	if w.err != nil {
		return
	}
	fixed := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // so that equal embeddings give equal files
	var out io.Writer
	if out, w.err = w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store, Modified: fixed}); w.err == nil {
		w.err = write(out)
	}
}
