// Package exif reads where a JPEG was taken. It follows only the one path through the tags that
// leads there, so a damaged file can neither loop nor claim memory.
package exif

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/paulmach/orb"
)

// HeadBytes is how much of a file Position needs: EXIF comes early, and takes at most 64 KiB.
const HeadBytes = 1 << 18

const (
	tagGPS                                     = 0x8825
	tagNorthSouth, tagLat, tagEastWest, tagLon = 1, 2, 3, 4
)

// Position returns the position in the start of a JPEG, if there is one.
func Position(head []byte) (at orb.Point, found bool) {
	t := tiff{data: segment(head), order: binary.LittleEndian}
	if bytes.HasPrefix(t.data, []byte("MM")) {
		t.order = binary.BigEndian
	}
	gps := t.uint32(t.value(t.uint32(4), tagGPS))
	at = orb.Point{t.degrees(gps, tagLon, tagEastWest, "EW"), t.degrees(gps, tagLat, tagNorthSouth, "NS")}
	// A camera with no fix writes zeros.
	return at, at != orb.Point{} && math.Abs(at[0]) <= 180 && math.Abs(at[1]) <= 90
}

// segment returns the TIFF structure in a JPEG's EXIF segment.
func segment(head []byte) []byte {
	const app1 = 0xe1
	rest, isJPEG := bytes.CutPrefix(head, []byte{0xff, 0xd8})
	for isJPEG && len(rest) >= 4 && rest[0] == 0xff {
		end := min(len(rest), max(4, 2+int(binary.BigEndian.Uint16(rest[2:]))))
		if content, isEXIF := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); isEXIF && rest[1] == app1 {
			return content
		}
		rest = rest[end:]
	}
	return nil
}

// tiff reads zeros at offsets that it does not have, and takes offset 0 as absent.
type tiff struct {
	data  []byte
	order binary.ByteOrder
}

func (t tiff) bytes(at, n int) []byte {
	if at <= 0 || at > len(t.data)-n {
		return make([]byte, n)
	}
	return t.data[at : at+n]
}

func (t tiff) uint16(at int) int { return int(t.order.Uint16(t.bytes(at, 2))) }
func (t tiff) uint32(at int) int { return int(t.order.Uint32(t.bytes(at, 4))) }

// value returns the offset of a tag's last four bytes, which hold its value or point at it.
func (t tiff) value(directory, tag int) int {
	for i := range t.uint16(directory) {
		if entry := directory + 2 + 12*i; t.uint16(entry) == tag {
			return entry + 8
		}
	}
	return 0
}

// degrees adds up degrees, minutes and seconds, or returns NaN. The second hemisphere is negative.
func (t tiff) degrees(gps, tag, hemisphereTag int, hemispheres string) (sum float64) {
	fractions, hemisphere := t.uint32(t.value(gps, tag)), t.bytes(t.value(gps, hemisphereTag), 1)[0]
	if fractions == 0 || fractions > len(t.data)-24 || hemisphere != hemispheres[0] && hemisphere != hemispheres[1] {
		return math.NaN()
	}
	for i, unit := range [...]float64{1, 60, 3600} {
		if numerator := t.uint32(fractions + 8*i); numerator != 0 {
			sum += float64(numerator) / float64(t.uint32(fractions+8*i+4)) / unit
		}
	}
	if hemisphere == hemispheres[1] {
		return -sum
	}
	return sum
}
