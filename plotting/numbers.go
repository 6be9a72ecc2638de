package plotting

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cityvec/cityvec/internal/lists"
)

func finite(v float64) bool { return !math.IsNaN(v - v) }

// sorted returns the finite values in ascending order.
func sorted(values []float64) []float64 {
	kept := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !finite(v) })
	slices.Sort(kept)
	return kept
}

func quantile(ascending []float64, share float64) float64 {
	return ascending[int(math.Round(share*float64(len(ascending)-1)))]
}

func allWhole(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return finite(v) && v != math.Trunc(v) })
}

// decimal writes a number with thousands separators and a true minus sign.
func decimal(v float64, digits int) string {
	if size := math.Abs(v); size >= 1e15 || digits > 7 && size > 0 {
		return scientific(v, 2)
	}
	text := strconv.FormatFloat(math.Abs(v), 'f', min(digits, 7), 64)
	whole, _, _ := strings.Cut(text, ".")
	for i := len(whole) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	if v < 0 && strings.Trim(text, "0.") != "" {
		return "−" + text
	}
	return text
}

func scientific(v float64, digits int) string {
	return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−").Replace(strconv.FormatFloat(v, 'e', digits, 64))
}

// digitsFor returns the decimals that show three figures of the largest value, or none for counts.
func digitsFor(values ...float64) int {
	ascending := sorted(values)
	if allWhole(ascending) {
		return 0
	}
	size := max(-ascending[0], ascending[len(ascending)-1])
	if size >= 0.01 && size < 10 {
		return 3
	}
	return max(0, 2-int(math.Floor(math.Log10(size*0.999)))) // percentages that reach 100 keep a decimal
}

// count writes "1 region" or "1,200 regions".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return decimal(float64(n), 0) + " " + noun
}

// roundStep returns the smallest of 1, 2 or 5 times a power of ten that is at least size.
func roundStep(size float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(size)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= size*(1-1e-9) {
			return multiple * power
		}
	}
	return 10 * power
}

// ordinals returns 1 to n.
func ordinals(n int) []float64 {
	return lists.Map(lists.Indices(n), func(i int) float64 { return float64(i + 1) })
}
