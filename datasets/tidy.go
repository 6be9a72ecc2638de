package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/internal/lists"
	"github.com/cityvec/cityvec/internal/parallel"
)

// Tidy checks the city and returns a copy in canonical order, so that no result depends on the
// order of rows. Regions, districts, residences and labels go by id, and all else by content.
// Repeated counts and links are summed, and those of zero are removed. Every Links then has the
// region ids as its IDs, so From and To are rows of Regions.
//
// The copy shares whatever was in order already, so on a tidy city the call only reads.
func (c *City) Tidy() (*City, error) {
	if c == nil || len(c.Regions)+len(c.Residences) == 0 {
		return nil, errors.New("the city has neither regions nor residences: it needs one or the other")
	}
	t := tidier{City: *c}
	t.step("regions", func() error { return tidyAreas(&t.Regions) })
	t.step("districts", func() error { return tidyAreas(&t.Districts) })
	t.step("residences", t.residences)
	t.regionIDs, t.residenceIDs = newIDSet("region", t.ids(Region)), newIDSet("residence", lists.Each(t.Residences, residenceID))
	t.step("POIs", t.pois)
	t.step("POI counts", t.counts)
	t.step("photos", t.photos)
	t.step("flows", func() error { return t.Flows.tidy(t.regionIDs, false) })
	t.extraLayers()
	t.step("targets", func() (err error) {
		t.Targets, err = t.Targets.tidy(t.targetIDs().check)
		return err
	})
	t.step("residence values", func() (err error) {
		t.ResidenceValues, err = t.ResidenceValues.tidy(t.residenceIDs.check)
		return err
	})
	if t.err != nil {
		return nil, t.err
	}
	return &t.City, nil
}

// Unlabelled returns what training may see: a copy without the labels, the report and the lines
// that photos were listed on. For a tidy city, it does not depend on how the files were written.
func (c *City) Unlabelled() *City {
	inputs := *c
	inputs.Targets, inputs.ResidenceValues, inputs.Report = Table{}, Table{}, Report{}
	inputs.Photos = revised(c.Photos, func(photo *Photo) bool {
		listed := photo.Source != ""
		photo.Source = ""
		return listed
	})
	return &inputs
}

type tidier struct {
	City
	regionIDs, residenceIDs *idSet
	err                     error
}

func (t *tidier) step(layer string, tidy func() error) {
	if t.err == nil {
		if err := tidy(); err != nil {
			t.err = fmt.Errorf("%s: %w", layer, err)
		}
	}
}

func tidyAreas(areas *[]Area) error {
	all := sorted(*areas, func(a, b *Area) int { return strings.Compare(a.ID, b.ID) })
	for _, area := range all {
		if (len(area.Shape) == 0) != (len(all[0].Shape) == 0) {
			return fmt.Errorf("of %q and %q, only one has a shape: give all a shape, or none", all[0].ID, area.ID)
		}
		if err := checkShape(area.Shape); err != nil {
			return fmt.Errorf("%q: %w", area.ID, err)
		}
	}
	*areas = revised(all, func(area *Area) bool {
		was := area.Shape
		area.Shape = tidyShape(was)
		return !same(was, area.Shape)
	})
	return checkSortedIDs(lists.Each(all, areaID))
}

func (t *tidier) residences() error {
	t.Residences = sorted(t.Residences, func(a, b *Residence) int { return strings.Compare(a.ID, b.ID) })
	var width featureWidth
	for _, r := range t.Residences {
		if err := cmp.Or(checkPoint(r.Point), width.check(r.Features)); err != nil {
			return fmt.Errorf("%q: %w", r.ID, err)
		}
	}
	return checkSortedIDs(lists.Each(t.Residences, residenceID))
}

func (t *tidier) pois() (err error) {
	var ordered []POI
	parallel.Do(func() { err = t.checkPOIs() }, func() { ordered = sortedPOIs(t.POIs) })
	t.POIs = ordered
	return err
}

func (t *tidier) checkPOIs() error {
	var width featureWidth
	for i := range t.POIs {
		poi := &t.POIs[i]
		err := cmp.Or(checkPoint(poi.Point), checkAmount("rating", poi.Rating), t.regionIDs.checkIfSet(poi.Region))
		for _, review := range poi.Reviews {
			err = cmp.Or(err, checkStars(review.Rating), width.check(review.Features))
		}
		if err != nil {
			return fmt.Errorf("POI %d (%q): %w", i, cmp.Or(poi.ID, poi.Name), err)
		}
	}
	return nil
}

func (t *tidier) counts() error {
	counts := sorted(t.POICounts, compareCounts)
	repeats := func(a, b Count) bool { return a.Region == b.Region && a.Category == b.Category }
	isTidy := true
	for i, count := range counts {
		if err := cmp.Or(t.regionIDs.check(count.Region), checkAmount("count", count.Count)); err != nil {
			return err
		}
		isTidy = isTidy && count.Count > 0 && (i == 0 || !repeats(counts[i-1], count))
	}
	if t.POICounts = counts; isTidy {
		return nil
	}
	t.POICounts = nil
	for _, count := range counts {
		if last := len(t.POICounts) - 1; last >= 0 && repeats(t.POICounts[last], count) {
			t.POICounts[last].Count += count.Count
		} else if count.Count > 0 {
			t.POICounts = append(t.POICounts, count)
		}
	}
	return nil
}

func (t *tidier) photos() error {
	var width featureWidth
	for i, photo := range t.Photos {
		err := cmp.Or(checkPoint(photo.Point), width.check(photo.Features),
			t.residenceIDs.checkIfSet(photo.Residence), t.regionIDs.checkIfSet(photo.Region))
		if photo.Path == "" && len(photo.Image)+len(photo.Features) == 0 {
			err = errors.New("it has no path, image or features")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(photo.Source, fmt.Sprint("photo ", i)), err)
		}
	}
	t.Photos = sorted(t.Photos, comparePhotos)
	return nil
}

func (t *tidier) extraLayers() {
	t.PointLayers = slices.Clone(sorted(t.PointLayers, func(a, b *PointLayer) int { return strings.Compare(a.Name, b.Name) }))
	t.LinkLayers = slices.Clone(sorted(t.LinkLayers, func(a, b *LinkLayer) int { return strings.Compare(a.Name, b.Name) }))
	var names []string
	for i, layer := range t.PointLayers {
		names = append(names, layer.Name)
		t.step("layer "+layer.Name, func() error { return t.items(&t.PointLayers[i].Items) })
	}
	for i, layer := range t.LinkLayers {
		names = append(names, layer.Name)
		t.step("layer "+layer.Name, func() error { return t.LinkLayers[i].tidy(t.regionIDs, layer.Reciprocal) })
	}
	t.step("the names of further layers", func() error { return checkSortedIDs(slices.Sorted(slices.Values(names))) })
}

func (t *tidier) items(items *[]Item) error {
	var width featureWidth
	for i, item := range *items {
		err := cmp.Or(checkPoint(item.Point), t.regionIDs.checkIfSet(item.Region), checkAmount("count", item.Count), width.check(item.Features))
		if (len(item.Features) == 0) != (len((*items)[0].Features) == 0) {
			err = errors.New("some items have features and others none: make them two layers")
		}
		if err != nil {
			return fmt.Errorf("item %d: %w", i, err)
		}
	}
	*items = revised(*items, func(item *Item) bool {
		uncounted := item.Word != "" && item.Count == 0
		if uncounted {
			item.Count = 1
		}
		return uncounted
	})
	*items = sortedByPlace(*items, func(item *Item) float64 { return item.Point[0] }, compareItems)
	return nil
}

// targetIDs returns the ids that targets may have: those of the regions, or in a city with none,
// those of its districts and residences.
func (c *City) targetIDs() *idSet {
	if len(c.Regions) > 0 {
		return newIDSet("region", c.ids(Region))
	}
	return newIDSet("district or residence", append(c.ids(District), c.ids(Circle)...))
}
