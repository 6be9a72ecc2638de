package embedding

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/export"
	"github.com/cityvec/cityvec/internal/npy"
	"github.com/cityvec/cityvec/internal/table"
	"github.com/cityvec/cityvec/matrix"
)

// Load reads what Save wrote, in any of its formats, or the vectors of another tool.
//
// A table has a column of ids, which is named id or GEOID or else comes first, and the vectors as
// numbered columns or as one column of lists. A .npy array needs its ids in PATH.ids.csv. Files
// that end in .emb or .vec are in word2vec's text format, as node2vec and LINE write it. Without
// provenance, the vectors are taken to be of regions: set Level if they are not.
func Load(path string) (*Embedding, error) {
	if export.Extension(path) == modelExtension {
		return loadModel(path)
	}
	e := &Embedding{Level: datasets.Region, Provenance: Provenance{Method: filepath.Base(path)}}
	var err error
	switch export.Extension(path) {
	case ".npy":
		err = e.readArray(path)
	case ".emb", ".vec":
		err = e.readWordVectors(path)
	default:
		err = e.readTable(path)
	}
	if err != nil {
		return nil, err
	}
	if err = e.readProvenance(path); err == nil {
		err = e.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return e, nil
}

func loadModel(path string) (*Embedding, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	e, err := readModel(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return e, nil
}

func (e *Embedding) readProvenance(path string) error {
	saved, err := export.ReadAbout(path)
	var info about
	switch {
	case errors.Is(err, export.ErrStale) && export.Extension(path) == ".npy":
		return fmt.Errorf("%w, so its rows may no longer follow their ids: if they do, delete %s", err, export.SidecarPath(path))
	case errors.Is(err, export.ErrStale):
		e.Provenance = e.Provenance.noting("the provenance beside the file was not used, since " + err.Error())
	case err != nil:
		return err
	case json.Unmarshal(saved, &info) != nil:
	case len(info.Columns) > 0:
		return errors.New("it holds a table of results, not vectors: read it with datasets.ReadTable")
	default:
		e.adopt(info)
		return nil
	}
	for i, id := range e.IDs { // another tool wrote them, and may have made floats of them
		e.IDs[i] = table.CleanID(id)
	}
	return nil
}

func (e *Embedding) readArray(path string) error {
	array, err := npy.Read(path)
	if err != nil {
		return err
	}
	e.Dense = matrix.Dense{Rows: array.Rows, Cols: array.Cols, Values: narrow(array.Values)}
	ids, err := table.Open(context.Background(), export.IDsPath(path), table.Options{})
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not say which unit each row belongs to: list the ids in %s, in order, under the header id", path, export.IDsPath(path))
	} else if err != nil {
		return err
	}
	defer ids.Close()
	for column := idColumn(ids.Columns); ids.Next(); {
		e.IDs = append(e.IDs, ids.Name(column))
	}
	return ids.Err()
}
