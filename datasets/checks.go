package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/paulmach/orb"
)

func checkSortedIDs(ids []string) error {
	for i, id := range ids {
		if id == "" {
			return errors.New("one of them has no id")
		}
		if i > 0 && id == ids[i-1] {
			return fmt.Errorf("%q appears twice: give each its own id", id)
		}
	}
	return nil
}

func checkShape(shape orb.MultiPolygon) error {
	for _, polygon := range shape {
		if len(polygon) == 0 {
			return errors.New("a polygon is empty: repair or remove it")
		}
		for _, ring := range polygon {
			if len(ring) < 3 {
				return fmt.Errorf("a ring has only %d vertices: repair or remove it", len(ring))
			}
			for _, vertex := range ring {
				if err := checkPoint(vertex); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func checkPoint(p orb.Point) error {
	switch lon, lat := math.Abs(p[0]), math.Abs(p[1]); {
	case lon <= 180+1e-6 && lat <= 90+1e-6: // files cut at the antimeridian overshoot it by rounding
		return nil
	case lon <= 90 && lat <= 180:
		return fmt.Errorf("the latitude %v is impossible: longitude and latitude look swapped", p[1])
	case lon <= 360 && lat <= 90:
		return fmt.Errorf("the longitude %v is impossible: write longitudes from -180 to 180", p[0])
	case math.IsNaN(lon+lat) || math.IsInf(lon+lat, 0):
		return fmt.Errorf("(%v, %v) is not a position", p[0], p[1])
	}
	return fmt.Errorf("(%.1f, %.1f) is not a longitude and latitude: if it is projected, declare its system, as in crs: EPSG:32616", p[0], p[1])
}

func checkAmount(what string, amount float64) error {
	if amount >= 0 && amount <= math.MaxFloat32 {
		return nil
	}
	if amount < 0 {
		return fmt.Errorf("the %s %v is negative: correct it, or remove the row if it stands for a missing value", what, amount)
	}
	return fmt.Errorf("the %s %v is not a usable number", what, amount)
}

func checkStars(rating float64) error {
	if rating == 0 || rating >= 1 && rating <= 5 {
		return nil
	}
	return fmt.Errorf("a review is rated %v: rescale ratings to run from 1 to 5", rating)
}

// featureWidth holds the vectors of a layer to the width of the first.
type featureWidth int

func (w *featureWidth) check(features []float32) error {
	if len(features) == 0 {
		return nil
	}
	if *w = cmp.Or(*w, featureWidth(len(features))); len(features) != int(*w) {
		return fmt.Errorf("it has %d features where others have %d: make all with one encoder", len(features), *w)
	}
	for i, v := range features {
		if math.IsNaN(float64(v - v)) {
			return fmt.Errorf("feature %d is %v", i, v)
		}
	}
	return nil
}
