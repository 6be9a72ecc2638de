package datasets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// unify gives names that differ only in letter case, width or a final full stop the commonest of
// their spellings. It returns a note if it changed any.
func unify(names func(visit func(name *string))) (notes []string) {
	uses := map[string]int{}
	names(func(name *string) { uses[*name]++ })
	kept, respelt := map[string]string{}, map[string]string{}
	for _, name := range slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], len(a)-len(b), strings.Compare(b, a)) }) {
		key := fold(name)
		if usual, exists := kept[key]; exists {
			respelt[name] = usual
		} else {
			kept[key] = name
		}
	}
	if len(respelt) == 0 {
		return nil
	}
	names(func(name *string) { *name = cmp.Or(respelt[*name], *name) })
	first := slices.Min(slices.Collect(maps.Keys(respelt)))
	return []string{fmt.Sprintf("other spellings of a name were joined to its commonest (%d), such as %q to %q", len(respelt), first, respelt[first])}
}

func fold(name string) string {
	return strings.TrimSuffix(strings.ToLower(norm.NFKC.String(name)), ".")
}

// distinct returns one spelling of each name, whatever their order.
func distinct(names []string) []string {
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(strings.Compare(fold(a), fold(b)), len(a)-len(b), strings.Compare(b, a))
	})
	return slices.CompactFunc(names, func(a, b string) bool { return fold(a) == fold(b) })
}

// unifyWords unifies the categories and words of a city that has just been read.
func (c *City) unifyWords() (notes []string) {
	notes = unify(func(visit func(*string)) {
		for i := range c.POIs {
			for k := range c.POIs[i].Categories {
				visit(&c.POIs[i].Categories[k])
			}
		}
	})
	notes = append(notes, unify(func(visit func(*string)) {
		for i := range c.POICounts {
			visit(&c.POICounts[i].Category)
		}
	})...)
	for _, layer := range c.PointLayers {
		notes = append(notes, unify(func(visit func(*string)) {
			for i := range layer.Items {
				visit(&layer.Items[i].Word)
			}
		})...)
	}
	return notes
}
