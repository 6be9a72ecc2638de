package baselines

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/curegraph"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/option"
)

// Option changes one setting. One that the method would ignore is an error.
type Option func(*settings)

type settings struct {
	choices
	circleOptions []curegraph.Option
	special       []string // the options given that not every method reads
}

// choices are the settings that are plain values, and so go into the store's key as they are.
type choices struct {
	Paper, OnCircles   bool
	Width, Epochs      *int
	Rate               *float64
	Edges              *[]string
	PhotoModel         encoders.Model
	Negatives          int
	WalkLength, Window int
	P, Q               float64
}

var defaults = choices{Negatives: 5, WalkLength: 80, Window: 10, P: 1, Q: 1}

// Paper asks for the published settings. Only [GAE] and [MVGJR] depart from them by default.
func Paper() Option { return func(s *settings) { s.Paper = true } }

// OnCircles embeds living circles, which it draws, links and encodes as CureGraph's paper recipe does
// with the same options. [GAT] also takes the options of CureGraph's graph stage from here.
func OnCircles(opts ...curegraph.Option) Option {
	return func(s *settings) { s.OnCircles, s.circleOptions = true, append(s.circleOptions, opts...) }
}

// Width sets the number of values per unit: 200 for regions and 128 for circles by default.
func Width(n int) Option { return func(s *settings) { s.Width = &n } }

// Epochs sets the length of the last stage. Zero skips that stage's training.
func Epochs(n int) Option { return func(s *settings) { s.Epochs = &n } }

// Rate sets the learning rate of the last stage.
func Rate(rate float64) Option { return func(s *settings) { s.Rate = &rate } }

func special(name string, set func(*settings)) Option {
	return func(s *settings) { s.special = append(s.special, name); set(s) }
}

// Edges names the edge layers on which [GAE], [LINE] and [Node2Vec] embed regions, such as m3g.Dist.
// Each gets the same total weight. The default is m3g.Mob.
func Edges(layers ...string) Option { return special("Edges", func(s *settings) { s.Edges = &layers }) }

// PhotoModel picks the pretrained network through which [Urban2Vec] and [MuseCL] read images.
func PhotoModel(model encoders.Model) Option {
	return special("PhotoModel", func(s *settings) { s.PhotoModel = model })
}

// Negatives sets how many negatives [LINE] and [Node2Vec] weigh against each pair: 5.
func Negatives(n int) Option { return special("Negatives", func(s *settings) { s.Negatives = n }) }

// Walks sets the length of [Node2Vec]'s walks, 80, and how many steps apart a pair may be, 10.
func Walks(length, window int) Option {
	return special("Walks", func(s *settings) { s.WalkLength, s.Window = length, window })
}

// Bias sets [Node2Vec]'s p and q, both 1 by default. A small p makes walks turn back, and a small q
// sends them outwards.
func Bias(p, q float64) Option { return special("Bias", func(s *settings) { s.P, s.Q = p, q }) }

func (m method) settle() (settings, error) {
	s := settings{choices: defaults}
	option.Apply(&s, m.options)
	for _, name := range s.special {
		if !slices.Contains(m.reads, name) {
			return s, fmt.Errorf("it has no use for the option %s; leave it out", name)
		}
	}
	return s, cmp.Or(
		option.Within("the width", option.Or(s.Width, 8), 8, 1024),
		option.Within("the number of epochs", option.Or(s.Epochs, 0), 0, 100_000),
		option.Within("the rate", option.Or(s.Rate, 1), 1e-12, 1e6),
		option.Within("the number of negatives", s.Negatives, 1, 100),
		option.Within("the length of walks", s.WalkLength, 2, 512),
		option.Within("the window", s.Window, 1, 512),
		option.Within("p", s.P, 0.05, 20),
		option.Within("q", s.Q, 0.05, 20),
	)
}

// checkCircleOptions refuses those of CureGraph's settings, given by their names in provenance, that
// would have no effect.
func (m method) checkCircleOptions(changes map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		switch part, _, _ := strings.Cut(name, "."); part {
		case "seed", "epochs", "rate", "network", "smgcn":
		case "dropout", "lambda", "decay", "batch", "scored":
			if m.circlesOnly {
				continue
			}
		default:
			continue
		}
		return fmt.Errorf("it has no use for CureGraph's setting %s; leave that out of OnCircles", name)
	}
	return nil
}
