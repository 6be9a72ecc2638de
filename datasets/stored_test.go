package datasets

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/internal/testkit"
)

// fill gives every field a value of its own, and every list two entries.
func fill(v reflect.Value, serial *int) {
	switch *serial++; v.Kind() {
	case reflect.String:
		v.SetString(fmt.Sprint("é", *serial))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i), serial)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), serial)
		}
	default:
		v.Set(reflect.ValueOf(*serial).Convert(v.Type()))
	}
}

func TestTheStoreKeepsEveryFieldOfACity(t *testing.T) {
	testkit.FreshStore(t)
	var city, want City
	fill(reflect.ValueOf(&city).Elem(), new(int))
	fill(reflect.ValueOf(&want).Elem(), new(int))
	putCity(t.Context(), "city", &city)
	if got := getCity("city"); !reflect.DeepEqual(got, &want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	if !reflect.DeepEqual(city, want) {
		t.Error("storing the city changed it")
	}
}

func TestALargeCityIsStoredInPieces(t *testing.T) {
	testkit.FreshStore(t)
	city := Demo(1, 3)
	for i := range 70_000 {
		city.POIs = append(city.POIs, POI{Rating: float64(i)})
	}
	putCity(t.Context(), "city", city)
	assertSame(t, getCity("city"), city)
	if store.Delete("city-6-65536"); getCity("city") != nil {
		t.Error("a city came back without one of its pieces")
	}
}
