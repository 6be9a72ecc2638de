package datasets

import (
	"errors"
	"fmt"
	"slices"
)

// Join returns, for each of a level's units in the city's order, the place of its id in ids, or -1.
// It counts the ids that no unit has. It is an error if an id appears twice, if one looks like a
// damaged id of the city, or if none is the city's; the count holds even then.
func (c *City) Join(level Level, ids []string) (places []int, unknown int, err error) {
	units := newIDSet(string(level), c.ids(level))
	places = slices.Repeat([]int{-1}, len(units.ids))
	for place, id := range ids {
		switch row := units.row(id); {
		case row < 0:
			if unknown++; err == nil {
				err = units.misspelt(id)
			}
		case places[row] >= 0:
			err = fmt.Errorf("the id %q appears twice: keep one row for each", id)
		default:
			places[row] = place
		}
	}
	if len(ids) == 0 {
		return places, 0, errors.New("there are no rows")
	}
	if unknown == len(ids) && err == nil {
		err = fmt.Errorf("none of the %d ids is in %s: %w", len(ids), c.Name, units.check(ids[0]))
	}
	return places, unknown, err
}
