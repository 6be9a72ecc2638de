// Package cityvec turns a city's polygons, POIs, photos, texts and trips into one vector per
// neighbourhood. The work is done by its packages: datasets reads a city, m3g and curegraph embed
// it, eval scores the vectors, plotting draws them, and nb shows it all in a notebook.
package cityvec

import "embed"

// Version is the release that results record in their provenance.
const Version = "0.1.0"

// Source is the library's own source. Stored runs are keyed by it, and an installed binary
// unpacks it for notebook cells to build against.
//
//go:embed go.mod go.sum source.go baselines contrastive curegraph datasets embedding encoders eval
//go:embed internal m3g matrix nb plotting progress
var Source embed.FS
