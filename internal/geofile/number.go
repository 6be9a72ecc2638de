package geofile

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// plainNumber spells a number without padding or an exponent, so that an id which was stored as a
// float is the same id in every format. One that has lost digits, such as 1.7E+10, stays as it is.
func plainNumber(text string) string {
	exponent := strings.IndexAny(text, "eE")
	if exponent < 0 && strings.Contains(text, ".") {
		return cmp.Or(strings.TrimSuffix(strings.TrimRight(text, "0"), "."), "0")
	} else if exponent < 0 {
		return text
	}
	digits := len(strings.TrimLeft(text[:exponent], "+-")) - strings.Count(text, ".")
	if v, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(v) < math.Pow10(digits) && math.Abs(v) > 1e-20 {
		return formatFloat(v)
	}
	return text
}

func formatFloat(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
