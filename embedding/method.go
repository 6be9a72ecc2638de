package embedding

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/cityvec/cityvec"
	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/store"
)

// MethodFunc makes a Method of a function, which is given a tidy city without its labels.
//
// With a blank version, the function runs on every call. Otherwise its results are stored under
// name and version, so change the version whenever the function, or anything it reads, changes.
func MethodFunc(name, version string, embed func(ctx context.Context, city *datasets.City, seed uint64) (*Embedding, error)) Method {
	return methodFunc{name, version, embed}
}

type methodFunc struct {
	name, version string
	embed         func(context.Context, *datasets.City, uint64) (*Embedding, error)
}

func (m methodFunc) Name() string { return m.name }

func (m methodFunc) Embed(ctx context.Context, city *datasets.City, seed uint64) (*Embedding, error) {
	city, err := city.Tidy()
	if err != nil {
		return nil, err
	}
	if m.embed == nil {
		return nil, fmt.Errorf("the method %s has no function", m.name)
	}
	city = city.Unlabelled()
	inputs := store.Digest(city, photoStamps(city))
	run := func() (*Embedding, error) {
		given, err := m.embed(ctx, city, seed)
		if err == nil {
			err = given.check()
		}
		if err != nil {
			return nil, fmt.Errorf("the method %s: %w", m.name, err)
		}
		e := *given
		p := &e.Provenance
		p.Method, p.Seed, p.Version = m.name, seed, cityvec.Version
		p.City, p.Synthetic, p.Inputs = city.Name, city.Synthetic, cmp.Or(p.Inputs, inputs)
		if m.version != "" {
			*p = p.noting("version " + m.version + " of the method")
		}
		return &e, nil
	}
	if m.version == "" {
		return run()
	}
	return store.Memo(ctx, store.NewKey("method", m.name, m.version, inputs, seed), run)
}

// photoStamps stands for the content of photos, which a city holds only as paths.
func photoStamps(city *datasets.City) (stamps []int64) {
	for _, photo := range city.Photos {
		if info, err := os.Stat(photo.Path); err == nil {
			stamps = append(stamps, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamps
}
