package datasets

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/store"
)

// A city is stored as a head and, for its long lists, pieces. Encoding a country in one go takes
// several times its size in memory, and only one core.
type storedHead struct {
	City
	Lengths []int // of the lists that are stored in pieces; 0 for one that is in the head
}

// list is one of a city's slices.
type list interface {
	pieceSize() int
	length() int
	reset(length int)
	put(ctx context.Context, key store.Key, from, to int)
	get(key store.Key, from, to int) bool
}

type listOf[T any] struct {
	items *[]T
	piece int
}

func (c *City) lists() []list {
	const records, numbers = 1 << 15, 1 << 21
	return []list{
		listOf[Area]{&c.Regions, records}, listOf[Residence]{&c.Residences, records}, listOf[POI]{&c.POIs, 2 * records},
		listOf[Count]{&c.POICounts, 4 * records}, listOf[Photo]{&c.Photos, records},
		listOf[int32]{&c.Flows.From, numbers}, listOf[int32]{&c.Flows.To, numbers}, listOf[float32]{&c.Flows.Weight, numbers},
	}
}

func (l listOf[T]) pieceSize() int   { return l.piece }
func (l listOf[T]) length() int      { return len(*l.items) }
func (l listOf[T]) reset(length int) { *l.items = make([]T, length) }

func (l listOf[T]) put(ctx context.Context, key store.Key, from, to int) {
	store.Put(ctx, key, (*l.items)[from:to])
}

func (l listOf[T]) get(key store.Key, from, to int) bool {
	piece, _ := store.Get[[]T](key)
	return copy((*l.items)[from:to], piece) == to-from
}

// eachPiece works on all cores.
func (c *City) eachPiece(key store.Key, lengths []int, work func(l list, key store.Key, from, to int)) {
	for i, l := range c.lists() {
		parallel.Chunks(lengths[i], l.pieceSize(), func(from, to int) { work(l, store.Key(fmt.Sprint(key, "-", i, "-", from)), from, to) })
	}
}

func putCity(ctx context.Context, key store.Key, city *City) {
	head := storedHead{*city, make([]int, len(city.lists()))}
	for i, l := range head.lists() {
		if l.length() > l.pieceSize() {
			head.Lengths[i] = l.length()
			l.reset(0)
		}
	}
	city.eachPiece(key, head.Lengths, func(l list, key store.Key, from, to int) {
		if ctx.Err() == nil {
			l.put(ctx, key, from, to)
		}
	})
	store.Put(ctx, key, head)
}

// getCity returns nil unless all of the city is in the store.
func getCity(key store.Key) *City {
	head, found := store.Get[storedHead](key)
	if !found {
		return nil
	}
	for i, l := range head.lists() {
		if head.Lengths[i] > 0 {
			l.reset(head.Lengths[i])
		}
	}
	var lost atomic.Bool
	head.eachPiece(key, head.Lengths, func(l list, key store.Key, from, to int) {
		if !lost.Load() && !l.get(key, from, to) {
			lost.Store(true)
		}
	})
	if lost.Load() {
		return nil
	}
	return &head.City
}
