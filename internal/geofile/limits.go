package geofile

import (
	"errors"
	"fmt"
	"os"
)

// Limits, far above real use: the tracts of the United States at full detail take 1 GB as GeoJSON.
const (
	maxBytes     = 4 << 30 // of a file, or of a member of a zip once decompressed
	maxExpansion = 200     // of a member of a zip, once past minExpanded bytes
	minExpanded  = 256 << 20
	maxNesting   = 32 // of geometries inside geometries
	maxColumns   = 20_000
	maxCells     = 400_000_000
)

var (
	errTooLarge   = fmt.Errorf("it is larger than the limit of %d GiB: simplify the shapes or keep only the study area", maxBytes>>30)
	errTooDeep    = fmt.Errorf("the geometry is nested more than %d levels deep, which is the limit", maxNesting)
	errTooWide    = fmt.Errorf("it has more than the limit of %d columns or %d values: keep only the columns that are needed", maxColumns, maxCells)
	errCutShort   = errors.New("the file ends too early: copy or export it again")
	errNullVertex = errors.New("a vertex is null or not a finite number: repair or remove this feature")
)

func readFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxBytes {
		return nil, errTooLarge
	}
	return os.ReadFile(path)
}
