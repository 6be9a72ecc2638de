package table

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// mark is the character before the decimals.
type mark byte

const (
	unknown mark = 0
	point   mark = '.'
	comma   mark = ','
)

// ErrNotNumber says that a value is text.
var ErrNotNumber = errors.New("it is not a number: write digits alone, or leave it blank if it is missing")

var (
	errAmbiguous = errors.New(`its mark may set off thousands or decimals: declare decimal: "." or decimal: "," in city.yaml`)
	errComma     = errors.New(`it has a decimal comma where a point is expected: correct it, or declare decimal: "," in city.yaml`)
	errInfinite  = errors.New("it is infinite: correct it, or leave it blank if it is missing")
)

// decimalMark settles how to read 1,200 and 1.200, from the numbers that can be read only one way.
func (r *Reader) decimalMark(declared string, separator rune) mark {
	if declared != "" {
		return mark(declared[0])
	}
	var points, commas bool
	for _, row := range r.ahead {
		for _, cell := range row.cells {
			if len(cell) < 32 && strings.ContainsAny(cell, ".,") {
				digits, _ := bare(cell)
				if shown := markOf(digits); shown == point && !points || shown == comma && !commas {
					_, err := parseNumber(cell, shown)
					points, commas = points || err == nil && shown == point, commas || err == nil && shown == comma
				}
			}
		}
	}
	switch {
	case separator == ',' && (points || !commas), points && !commas:
		return point
	case separator != ',' && commas && !points:
		return comma
	case separator != ';' && !commas:
		return likelyPoint
	}
	return unknown
}

// likelyPoint reads 1.200 as most programs write it, but takes no chance on 1,200.
const likelyPoint mark = '?'

// parseNumber returns NaN for a missing value.
func parseNumber(cell string, decimal mark) (float64, error) {
	if cell == "" {
		return math.NaN(), nil
	}
	if decimal == point || decimal == likelyPoint || strings.IndexByte(cell, '.') < 0 {
		if number, isShort := shortDecimal(cell); isShort {
			return vet(number)
		}
		if number, err := strconv.ParseFloat(cell, 64); err == nil {
			return vet(number)
		}
	}
	if isMissing(cell) {
		return math.NaN(), nil
	}
	digits, sign := bare(cell)
	shown := markOf(digits)
	switch {
	case shown == comma && decimal == point:
		if _, err := parseNumber(cell, comma); err != nil {
			return math.NaN(), err
		}
		return math.NaN(), errComma
	case shown != unknown:
		decimal = shown
	case decimal == point || decimal == comma:
	case strings.ContainsAny(cell, "$£") && !strings.Contains(digits, "."):
		decimal = point
	default:
		if _, err := parseNumber(cell, point); err != nil {
			return math.NaN(), err
		} else if strings.Contains(digits, ",") || decimal == unknown && strings.Contains(digits, ".") {
			return math.NaN(), errAmbiguous
		}
		decimal = point
	}
	number, err := strconv.ParseFloat(ungroup(digits, decimal), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return math.NaN(), ErrNotNumber
	}
	return vet(sign * number)
}

// shortDecimal reads most numbers of a large file with a third of ParseFloat's work. Up to 15
// digits and their power of ten are both exact, so their quotient is correctly rounded.
func shortDecimal(cell string) (number float64, isShort bool) {
	digits, isNegative := strings.CutPrefix(cell, "-")
	if len(digits) > 15 || digits == "" || digits == "." {
		return 0, false
	}
	whole, decimals := int64(0), -1
	for i := range len(digits) {
		if digit := digits[i] - '0'; digit <= 9 {
			whole = 10*whole + int64(digit)
		} else if digits[i] == '.' && decimals < 0 {
			decimals = len(digits) - 1 - i
		} else {
			return 0, false
		}
	}
	if isNegative {
		whole = -whole
	}
	return float64(whole) / math.Pow10(max(0, decimals)), true
}

// vet turns the Census Bureau's codes for missing estimates into NaN.
func vet(number float64) (float64, error) {
	switch number {
	case -666666666, -999999999, -888888888, -555555555, -333333333, -222222222:
		return math.NaN(), nil
	case math.Inf(1), math.Inf(-1):
		return math.NaN(), errInfinite
	case 0:
		return 0, nil // not -0
	}
	return number, nil
}

func isMissing(cell string) bool {
	switch strings.ToLower(cell) {
	case "na", "n.a.", "none", "missing", "-", "--", "–", "—", ".", "..", "?", "n", "(x)", "*", "**", "***", "*****",
		"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!":
		return true
	}
	return isBlank(cell)
}

// bare strips a number of its sign, its currency or per cent sign, and an accountant's brackets.
func bare(cell string) (digits string, sign float64) {
	const ornaments = "$€£¥₹₩% "
	digits, sign = strings.Trim(norm.NFKC.String(cell), ornaments), 1
	if strings.HasPrefix(digits, "(") && strings.HasSuffix(digits, ")") {
		digits, sign = digits[1:len(digits)-1], -1
	} else if rest, negative := strings.CutPrefix(strings.Replace(digits, "−", "-", 1), "-"); negative {
		digits, sign = rest, -1
	} else {
		digits = strings.TrimPrefix(digits, "+")
	}
	if digits = strings.Trim(digits, ornaments); digits == "" || !strings.ContainsAny(digits[:1], "0123456789.,") {
		return "", sign
	}
	return digits, sign
}

// markOf returns the decimal mark that a number shows by itself.
func markOf(digits string) mark {
	last := strings.LastIndexAny(digits, ".,")
	if last < 0 {
		return unknown
	}
	found, before, after := mark(digits[last]), digits[:last], digits[last+1:]
	if strings.IndexByte(before, byte(found)) >= 0 {
		return point + comma - found // what repeats sets off thousands
	}
	if len(after) == 3 && allDigits(after) && len(before) <= 3 && allDigits(before) && before[0] != '0' {
		return unknown
	}
	return found
}

// ungroup returns the number as ParseFloat takes it, or "" if its groups are not thousands.
func ungroup(digits string, decimal mark) string {
	whole, fraction, hasFraction := strings.Cut(strings.ReplaceAll(digits, "’", "'"), string(rune(decimal)))
	if at := strings.IndexAny(whole, ".,' "); at >= 0 {
		groups := strings.Split(whole, whole[at:at+1])
		for i, group := range groups {
			lakhs := len(group) == 2 && i < len(groups)-1 && whole[at] == ',' // as in 1,20,000
			if !allDigits(group) || len(group) > 3 || i > 0 && len(group) < 3 && !lakhs {
				return ""
			}
		}
		whole = strings.Join(groups, "")
	}
	if hasFraction {
		return whole + "." + fraction
	}
	return whole
}

func allDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
