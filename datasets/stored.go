package datasets

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/store"
)

// A city is stored as a head and, for its lists, pieces. Encoding a country in one go takes
// several times its size in memory, and only one core.
type storedHead struct {
	City
	Lengths []int // of its lists, which are empty here
}

// storedList is one of a city's slices.
type storedList struct {
	length, pieceSize int
	reset             func(length int)
	pack              func(p *packer, from, to int)
}

func recordList[T any](items *[]T, record func(*packer, *T)) storedList {
	return listOf(items, 1<<15, func(p *packer, piece []T) { packEach(p, piece, record) })
}

func listOf[T any](items *[]T, pieceSize int, pack func(*packer, []T)) storedList {
	return storedList{len(*items), pieceSize,
		func(length int) { *items = makeList[T](length) },
		func(p *packer, from, to int) { pack(p, (*items)[from:to]) }}
}

func (c *City) lists() []storedList {
	all := append(c.Flows.lists(), recordList(&c.Regions, (*packer).area), recordList(&c.Districts, (*packer).area),
		recordList(&c.Residences, (*packer).residence), recordList(&c.POIs, (*packer).poi),
		recordList(&c.POICounts, (*packer).count), recordList(&c.Photos, (*packer).photo))
	for i := range c.PointLayers {
		all = append(all, recordList(&c.PointLayers[i].Items, (*packer).item))
	}
	for i := range c.LinkLayers {
		all = append(all, c.LinkLayers[i].lists()...)
	}
	return all
}

func (l *Links) lists() []storedList {
	const piece = 1 << 20
	return []storedList{listOf(&l.From, piece, packValues), listOf(&l.To, piece, packValues), listOf(&l.Weight, piece, packValues)}
}

// eachPiece works on all cores.
func (c *City) eachPiece(key store.Key, work func(key store.Key, pack func(*packer))) {
	var pieces []func()
	for i, list := range c.lists() {
		for from := 0; from < list.length; from += list.pieceSize {
			pieces = append(pieces, func() {
				work(store.Key(fmt.Sprint(key, "-", i, "-", from)), func(p *packer) { list.pack(p, from, min(list.length, from+list.pieceSize)) })
			})
		}
	}
	parallel.Do(pieces...)
}

func putCity(ctx context.Context, key store.Key, city *City) {
	packers := sync.Pool{New: func() any { return &packer{numbers: make([]byte, 0, 4<<20)} }} // room for most pieces
	city.eachPiece(key, func(key store.Key, pack func(*packer)) {
		if ctx.Err() == nil {
			p := packers.Get().(*packer)
			defer packers.Put(p)
			pack(p)
			store.PutBytes(ctx, key, p.finish())
		}
	})
	head := storedHead{City: *city}
	head.PointLayers, head.LinkLayers = slices.Clone(city.PointLayers), slices.Clone(city.LinkLayers)
	for _, list := range head.lists() {
		head.Lengths = append(head.Lengths, list.length)
		list.reset(0)
	}
	store.Put(ctx, key, head)
}

// getCity returns nil unless all of the city is in the store.
func getCity(key store.Key) *City {
	head, found := store.Get[storedHead](key)
	if !found {
		return nil
	}
	for i, list := range head.lists() {
		list.reset(head.Lengths[i])
	}
	var lost atomic.Bool
	head.eachPiece(key, func(key store.Key, unpack func(*packer)) {
		if piece, found := store.GetBytes(key); found {
			unpack(newUnpacker(piece))
		} else {
			lost.Store(true)
		}
	})
	if lost.Load() {
		return nil
	}
	return &head.City
}

// makeList leaves an empty list nil, as it is in a city that was just read.
func makeList[T any](length int) []T {
	if length == 0 {
		return nil
	}
	return make([]T, length)
}
