// Package embedding holds what every method returns: vectors with their ids and provenance.
package embedding

import (
	"context"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/matrix"
)

// Embedding is one vector per unit of a city. Row i belongs to IDs[i].
type Embedding struct {
	IDs   []string
	Level datasets.Level
	matrix.Dense

	Blocks     []Block                 // the columns of each modality, where a method keeps them apart
	Variants   map[string]*Embedding   // other vectors from the same run, such as Untrained
	Weights    map[string]matrix.Dense // what a model needs to embed new data
	Losses     []Curve                 // one per stage of training
	Provenance Provenance
}

// Untrained names the variant that holds a model's vectors before any training step.
const Untrained = "untrained"

// Block names columns [From, To).
type Block struct {
	Name string `json:"name"`
	From int    `json:"from"`
	To   int    `json:"to"`
}

// Curve is the mean training loss of each epoch of a stage.
type Curve struct {
	Stage  string
	Losses []float64
}

// Provenance says how vectors were made.
type Provenance struct {
	Method    string            `json:"method"`
	Recipe    string            `json:"recipe,omitempty"`
	City      string            `json:"city,omitempty"`
	Synthetic bool              `json:"synthetic,omitempty,omitzero"`
	Inputs    string            `json:"inputs,omitempty"` // a hash of the data that training saw
	Options   map[string]string `json:"options,omitempty"`
	Seed      uint64            `json:"seed,string"` // as text, since GDAL and JavaScript cannot hold every uint64
	Version   string            `json:"version,omitempty"`
	Backend   string            `json:"backend,omitempty"`
	Notes     []string          `json:"notes,omitempty"` // substitutions, and data that was left out
}

// Method is a way to embed a city. Comparisons and ablations take any of them, a user's included.
type Method interface {
	Name() string
	Embed(ctx context.Context, city *datasets.City, seed uint64) (*Embedding, error)
}
