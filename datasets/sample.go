package datasets

import (
	"fmt"
	"math/rand/v2"

	"github.com/cityvec/cityvec/internal/lists"
)

// SampleResidences returns the city with n of its residences, drawn at random, or with all if it
// has no more. Their labels and their own photos go with them, and every other layer stays. With
// one seed, a smaller sample lies inside a larger one. The Report notes the cut.
func (c *City) SampleResidences(n int, seed uint64) (*City, error) {
	if n < 1 {
		return nil, fmt.Errorf("a sample needs at least 1 residence, not %d", n)
	}
	city, err := c.Tidy()
	if err != nil {
		return nil, err
	}
	all := len(city.Residences)
	if n >= all {
		return city, nil
	}
	city.Residences = lists.Take(city.Residences, rand.New(rand.NewPCG(seed, 0)).Perm(all)[:n])
	m := move{remaining: newIDSet("residence", lists.Each(city.Residences, residenceID)), dropped: map[string]int{}}
	city.Photos = keep(m, layerPhotos, city.Photos, func(p Photo) string { return p.Residence })
	city.ResidenceValues = m.labels(city.ResidenceValues)
	m.remaining = city.targetIDs() // without regions, targets may be those of residences
	city.Targets = m.labels(city.Targets)
	if city, err = city.Tidy(); err != nil {
		return nil, err
	}
	city.resurvey()
	city.Report.Notes = append(city.Report.Notes, fmt.Sprintf("these are a random %d of its %d residences", n, all))
	return city, nil
}
