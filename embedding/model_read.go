package embedding

import (
	"archive/zip"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"

	"github.com/cityvec/cityvec"
	"github.com/cityvec/cityvec/internal/npy"
	"github.com/cityvec/cityvec/matrix"
)

// Errors that Load wraps for a .cityvec file.
var (
	ErrDamaged = errors.New("the file is cut short, damaged or not a saved embedding: copy or save it again")
	ErrNewer   = errors.New("it was saved by a newer cityvec")
)

// maxModelBytes limits a saved model once unpacked. A country's vectors take 60 MB.
const maxModelBytes = 4 << 30

type modelReader struct {
	members map[string]*zip.File
	damaged bool
}

func readModel(file io.ReaderAt, size int64) (*Embedding, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, ErrDamaged
	}
	r, total := modelReader{members: map[string]*zip.File{}}, uint64(0)
	for _, member := range archive.File {
		if total += min(member.UncompressedSize64, maxModelBytes+1); total > maxModelBytes {
			return nil, fmt.Errorf("it unpacks to more than the limit of %d GiB", maxModelBytes>>30)
		}
		r.members[member.Name] = member
	}
	var top struct { // a newer version may describe its embedding in any way
		Version int            `json:"format_version"`
		Entry   jsontext.Value `json:"embedding"`
	}
	var described entry
	switch {
	case json.Unmarshal(r.member(manifestName), &top) != nil || top.Version < 1:
		return nil, ErrDamaged
	case top.Version > modelVersion:
		return nil, fmt.Errorf("%w, in format version %d, and cityvec %s reads up to %d: upgrade to open it", ErrNewer, top.Version, cityvec.Version, modelVersion)
	case json.Unmarshal(top.Entry, &described) != nil:
		return nil, ErrDamaged
	}
	if e := r.embedding("", described); !r.damaged {
		return e, nil
	}
	return nil, ErrDamaged
}

func (r *modelReader) embedding(at prefix, described entry) *Embedding {
	e := &Embedding{IDs: described.IDs, Dense: r.matrix(at.vectors(), len(described.IDs), described.Width)}
	e.adopt(described.about)
	if r.damaged = r.damaged || e.check() != nil; r.damaged {
		return nil
	}
	if len(described.Weights) > 0 {
		e.Weights = map[string]matrix.Dense{}
	}
	for name, shape := range described.Weights {
		e.Weights[name] = r.matrix(at.weights(name), shape[0], shape[1])
	}
	for i, stage := range described.Stages {
		e.Losses = append(e.Losses, Curve{stage, r.array(at.losses(i)).Values})
	}
	if len(described.Variants) > 0 {
		e.Variants = map[string]*Embedding{}
	}
	for name, variant := range described.Variants {
		e.Variants[name] = r.embedding(at.variant(name), variant)
	}
	return e
}

func (e *Embedding) adopt(info about) {
	e.Level, e.Provenance, e.Blocks = info.Level, info.Provenance, info.Blocks
}

func (r *modelReader) matrix(name string, rows, cols int) matrix.Dense {
	array := r.array(name)
	bothEmpty := len(array.Values) == 0 && min(rows, cols) == 0
	r.damaged = r.damaged || !bothEmpty && (array.Rows != rows || array.Cols != cols)
	return matrix.Dense{Rows: rows, Cols: cols, Values: narrow(array.Values)}
}

func narrow(values []float64) []float32 {
	if len(values) == 0 {
		return nil
	}
	narrowed := make([]float32, len(values))
	for i, v := range values {
		narrowed[i] = float32(v)
	}
	return narrowed
}

func (r *modelReader) array(name string) npy.Array {
	array, err := npy.Parse(r.member(name))
	r.damaged = r.damaged || err != nil
	return array
}

// member returns nil for one that is missing or fails its checksum.
func (r *modelReader) member(name string) []byte {
	if r.members[name] == nil {
		return nil
	}
	packed, err := r.members[name].Open()
	if err != nil {
		return nil
	}
	defer packed.Close()
	content, err := io.ReadAll(packed)
	if err != nil {
		return nil
	}
	return content
}
