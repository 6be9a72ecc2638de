package embedding

import (
	"encoding/csv"
	"encoding/json/v2"
	"fmt"
	"os"
	"strconv"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/export"
)

// Load reads vectors that Save or another tool wrote.
func Load(path string) (*Embedding, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && export.Extension(path) == modelExtension {
		return readModel(file, info.Size())
	}
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 2 {
		return nil, fmt.Errorf("%s is not a table of vectors", path)
	}
	e := &Embedding{Level: datasets.Region}
	e.Rows, e.Cols = len(rows)-1, len(rows[0])-1
	for _, row := range rows[1:] {
		e.IDs = append(e.IDs, export.Unguard(row[0]))
		for _, cell := range row[1:] {
			v, err := strconv.ParseFloat(cell, 32)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			e.Values = append(e.Values, float32(v))
		}
	}
	var info about
	if side, _ := export.ReadSidecar(path); json.Unmarshal(side, &info) == nil {
		e.adopt(info)
	}
	return e, e.check()
}
