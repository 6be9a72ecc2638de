package encoders

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cityvec/cityvec/internal/parallel"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/progress"
)

// encoded is what a model made of one text or photo.
type encoded struct {
	Values  []float32
	Problem string // why a photo has no values, or why a text's values mean little
}

// cache holds one model's results by the digest of each item. A file per item would be too slow to
// read back, so the store keeps them in parts, with an index of what each part holds.
type cache struct {
	key   store.Key
	items map[string]encoded

	mutex   sync.Mutex
	unsaved []string
	saved   time.Time
}

type cacheIndex map[store.Key][]string

// savingInterval bounds the work that a killed process loses.
const savingInterval = 10 * time.Second

// openCache reads what is stored for the digests, and returns the position of one item for each
// digest that is not. They are ordered by digest, so that batches do not depend on the input's order.
func openCache(key store.Key, digests []string) (c *cache, missing []int) {
	c = &cache{key: key, items: make(map[string]encoded, len(digests)), saved: time.Now()}
	wanted := make(map[string]int, len(digests))
	for i, digest := range digests {
		wanted[digest] = i
	}
	isWanted := func(digest string) bool { _, found := wanted[digest]; return found }
	index, _ := store.Get[cacheIndex](key)
	for _, part := range slices.Sorted(maps.Keys(index)) {
		if !slices.ContainsFunc(index[part], isWanted) {
			continue
		}
		items, _ := store.Get[[]encoded](part)
		for i, item := range items {
			if digest := index[part][i]; isWanted(digest) {
				c.items[digest] = item
				delete(wanted, digest)
			}
		}
	}
	for _, digest := range slices.Sorted(maps.Keys(wanted)) {
		missing = append(missing, wanted[digest])
	}
	return c, missing
}

// fill encodes batches of positions in digests side by side. What is done is kept even if it fails.
func (c *cache) fill(ctx context.Context, verb, unit string, digests []string, batches [][]int, encode func(batch []int) ([]encoded, error)) error {
	defer c.save(ctx)
	event := progress.Event{Task: verb + " " + unit, Unit: unit}
	for _, batch := range batches {
		event.Total += len(batch)
	}
	progress.Report(ctx, event)
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	parallel.For(len(batches), func(b int) {
		if running.Err() != nil {
			return
		}
		items, err := encode(batches[b])
		if err != nil {
			stop(err)
			return
		}
		c.mutex.Lock()
		defer c.mutex.Unlock()
		for j, i := range batches[b] {
			c.items[digests[i]] = items[j]
			c.unsaved = append(c.unsaved, digests[i])
		}
		if time.Since(c.saved) > savingInterval {
			c.save(ctx)
		}
		event.Done += len(items)
		progress.Report(ctx, event)
	})
	return context.Cause(running)
}

// save stores a new part. Should two kernels write the index at once, one part is encoded again later.
func (c *cache) save(ctx context.Context) {
	if len(c.unsaved) == 0 {
		return
	}
	items := make([]encoded, len(c.unsaved))
	for i, digest := range c.unsaved {
		items[i] = c.items[digest]
	}
	part := store.NewKey("features", c.key, c.unsaved)
	store.Put(ctx, part, items)
	index, found := store.Get[cacheIndex](c.key)
	if !found {
		index = cacheIndex{}
	}
	index[part] = c.unsaved
	store.Put(ctx, c.key, index)
	c.unsaved, c.saved = nil, time.Now()
}
