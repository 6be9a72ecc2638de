package words

import "github.com/cityvec/cityvec/datasets"

// OfEachPOI returns one bag per POI, with the words that OfPOIs pools, however rare.
func OfEachPOI(pois []datasets.POI) Bags {
	var c Counter
	for i := range pois {
		c.addPOI(i, &pois[i])
	}
	return c.Bags(len(pois), nil)
}
