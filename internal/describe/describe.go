// Package describe spells settings out for a result's provenance.
package describe

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Changes returns the fields of the struct settings that differ from those of defaults, by name in
// lower case, leaving out the named ones.
func Changes[T any](settings, defaults T, except ...string) map[string]string {
	changes := map[string]string{}
	var compare func(prefix string, got, usual reflect.Value)
	compare = func(prefix string, got, usual reflect.Value) {
		for i := range got.NumField() {
			field, value := got.Type().Field(i), got.Field(i)
			switch name := prefix + strings.ToLower(field.Name); {
			case slices.Contains(except, field.Name):
			case value.Kind() == reflect.Struct:
				compare(name+".", value, usual.Field(i))
			case !reflect.DeepEqual(value.Interface(), usual.Field(i).Interface()):
				changes[name] = fmt.Sprint(reflect.Indirect(value))
			}
		}
	}
	compare("", reflect.ValueOf(settings), reflect.ValueOf(defaults))
	return changes
}
