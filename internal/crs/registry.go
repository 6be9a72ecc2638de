package crs

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
)

// packedRegistry is made by bench/crs_registry.py from the EPSG Dataset, which IOGP owns. Its
// lines are tab-separated, and start with their key:
//
//	datum:KEY  name, semi-major axis, inverse flattening, shift
//	CODE       name, datum key, method, metres per unit, parameters as role=value
//	CODE       name only, for a system that is not supported
//
//go:embed registry.tsv.gz
var packedRegistry []byte

var registry = sync.OnceValue(func() string {
	unpacked, _ := gzip.NewReader(bytes.NewReader(packedRegistry)) // embedded, and read by every test
	text, _ := io.ReadAll(unpacked)
	return string(text)
})

const webMercatorCode = 3857

func lookUp(key string) []string {
	_, rest, found := strings.Cut(registry(), "\n"+key+"\t")
	if !found {
		return nil
	}
	line, _, _ := strings.Cut(rest, "\n")
	return strings.Split(line, "\t")
}

func number(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64) // what is not a number counts as missing
	return value
}

func datumKey(name string) string {
	return strings.TrimSuffix(squeeze(strings.ReplaceAll(strings.TrimPrefix(name, "D_"), "+", "plus")), "ensemble")
}

func datumNamed(name string) (datum, bool) {
	fields := lookUp("datum:" + datumKey(name))
	if fields == nil {
		return datum{}, false
	}
	found := datum{name: fields[0], a: number(fields[1]), flattening: number(fields[2])}
	for _, value := range fields[3:] {
		found.shift = append(found.shift, number(value))
	}
	return found, true
}

func fromCode(code int) (definition, error) {
	if code == 900913 || code == 3785 || code == 102100 || code == 102113 { // its earlier numbers
		code = webMercatorCode
	}
	fields := lookUp(strconv.Itoa(code))
	if fields == nil {
		return definition{}, errors.New("cityvec does not know that code")
	}
	system := definition{name: fields[0] + " (" + strconv.Itoa(code) + ")", params: parameters{}}
	if len(fields) == 1 {
		return system, errors.New("cityvec lacks its projection, or an accurate shift from its datum")
	}
	system.datum, _ = datumNamed(fields[1])
	system.method, system.unit = fields[2], number(fields[3])
	for _, field := range fields[4:] {
		name, value, _ := strings.Cut(field, "=")
		system.params[name] = number(value)
	}
	return system, nil
}
