package datasets

import (
	"encoding/binary"
	"math"

	"github.com/paulmach/orb"
)

// packer moves records into the store's bytes or out of them: with a million, encoding/gob takes as
// long as reading the files does. One method for each kind of record serves both directions, which
// so cannot disagree. The store's key and checksum vouch for what is unpacked.
type packer struct {
	unpacking bool
	numbers   []byte
	written   []byte // all strings, end to end, while packing
	unread    string // the same while unpacking, which then allocates no string
}

// finish returns the numbers, the text and the length of the numbers. They last until the next use.
func (p *packer) finish() []byte {
	packed := binary.LittleEndian.AppendUint64(append(p.numbers, p.written...), uint64(len(p.numbers)))
	p.numbers, p.written = packed[:0], p.written[:0]
	return packed
}

func newUnpacker(packed []byte) *packer {
	end := len(packed) - 8
	numbers := binary.LittleEndian.Uint64(packed[end:])
	return &packer{unpacking: true, numbers: packed[:numbers], unread: string(packed[numbers:end])}
}

func (p *packer) length(n int) int {
	if !p.unpacking {
		p.numbers = binary.AppendUvarint(p.numbers, uint64(n))
		return n
	}
	stored, size := binary.Uvarint(p.numbers)
	p.numbers = p.numbers[size:]
	return int(stored)
}

func (p *packer) text(s *string) {
	if n := p.length(len(*s)); n > 0 && p.unpacking {
		*s, p.unread = p.unread[:n], p.unread[n:]
	} else if n > 0 {
		p.written = append(p.written, *s...)
	}
}

func (p *packer) number(v *float64) {
	if p.unpacking {
		*v, p.numbers = math.Float64frombits(binary.LittleEndian.Uint64(p.numbers)), p.numbers[8:]
	} else {
		p.numbers = binary.LittleEndian.AppendUint64(p.numbers, math.Float64bits(*v))
	}
}

// packLength packs the length of a list, or makes a list of the length that it unpacks.
func packLength[List ~[]T, T any](p *packer, list *List) List {
	if n := p.length(len(*list)); p.unpacking {
		*list = makeList[T](n)
	}
	return *list
}

func packEach[T any](p *packer, items []T, item func(*packer, *T)) {
	for i := range items {
		item(p, &items[i])
	}
}

func packValues[T byte | int32 | float32](p *packer, values []T) {
	if p.unpacking {
		size, _ := binary.Decode(p.numbers, binary.LittleEndian, values) // their size is fixed
		p.numbers = p.numbers[size:]
	} else {
		p.numbers, _ = binary.Append(p.numbers, binary.LittleEndian, values)
	}
}

func (p *packer) point(at *orb.Point) {
	p.number(&at[0])
	p.number(&at[1])
}

func (p *packer) ring(ring *orb.Ring) { packEach(p, packLength(p, ring), (*packer).point) }

func (p *packer) polygon(polygon *orb.Polygon) { packEach(p, packLength(p, polygon), (*packer).ring) }

func (p *packer) features(vector *[]float32) { packValues(p, packLength(p, vector)) }

func (p *packer) area(a *Area) {
	p.text(&a.ID)
	p.text(&a.Name)
	p.text(&a.City)
	packEach(p, packLength(p, &a.Shape), (*packer).polygon)
}

func (p *packer) residence(r *Residence) {
	p.text(&r.ID)
	p.text(&r.Text)
	p.point(&r.Point)
	p.features(&r.Features)
}

func (p *packer) poi(poi *POI) {
	p.text(&poi.ID)
	p.text(&poi.Name)
	p.text(&poi.Region)
	p.text(&poi.Price)
	p.point(&poi.Point)
	p.number(&poi.Rating)
	packEach(p, packLength(p, &poi.Categories), (*packer).text)
	packEach(p, packLength(p, &poi.Reviews), (*packer).review)
}

func (p *packer) review(r *Review) {
	p.text(&r.Text)
	p.number(&r.Rating)
	p.features(&r.Features)
}

func (p *packer) count(n *Count) {
	p.text(&n.Region)
	p.text(&n.Category)
	p.number(&n.Count)
}

func (p *packer) photo(photo *Photo) {
	p.text(&photo.Residence)
	p.text(&photo.Region)
	p.text(&photo.Path)
	p.text(&photo.Source)
	p.point(&photo.Point)
	p.features(&photo.Features)
	packValues(p, packLength(p, &photo.Image))
}

func (p *packer) item(item *Item) {
	p.text(&item.Region)
	p.text(&item.Word)
	p.point(&item.Point)
	p.number(&item.Count)
	p.features(&item.Features)
}
