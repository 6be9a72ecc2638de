package m3g

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/option"
)

const (
	maxWidth = 2048
	maxBatch = 1 << 16
	maxCount = 100_000 // of epochs, and of triplets per anchor
)

type settings struct {
	choices
	Start      *embedding.Embedding
	loss       TripletLoss
	needsPaper string // the last option given that only the paper recipe reads
}

// choices are the settings that are plain values, and so go into the store's key as they are.
type choices struct {
	Paper      bool
	Seed       uint64
	Epochs     *int
	Width      *int
	Edges      []string
	OnlyEdges  bool
	Without    []string
	KeepWords  bool
	HasStart   bool
	PhotoModel encoders.Model
	Skip       []Idea

	FineTune                         *bool
	GloVe                            encoders.GloVe
	WordModel                        *encoders.Model
	ImageStage, WordStage, EdgeStage Schedule
	Triplets                         int
	OneTable                         bool
	Sampling                         sampling
	LossVersion                      string
}

type sampling struct {
	Nearest   int
	RadiusKm  float64
	Rule      Rule
	Strongest float64
	Direction Direction
}

func defaults() settings {
	return settings{choices: choices{Triplets: 400, Sampling: sampling{Nearest: paperNearest, Rule: LogWeight, Strongest: 0.1, Direction: Outgoing}}}
}

func settle(opts []Option) (settings, error) {
	s := defaults()
	option.Apply(&s, opts)
	switch {
	case s.needsPaper != "" && !s.Paper:
		return s, fmt.Errorf("m3g.%s belongs to the paper recipe; add m3g.Paper()", s.needsPaper)
	case len(s.Skip) > 0 && s.Paper:
		return s, errors.New("m3g.Skip belongs to the default recipe; remove it or m3g.Paper()")
	case slices.ContainsFunc(s.Skip, func(idea Idea) bool { return !slices.Contains(Ideas(), idea) }):
		return s, fmt.Errorf("cannot skip %q; the ideas are %q", s.Skip, Ideas())
	case s.HasStart && (s.Start == nil || s.Start.Cols == 0 || s.Start.Rows != len(s.Start.IDs) || !s.Start.Finite()):
		return s, errors.New("the starting vectors are empty, or hold NaN")
	case s.GloVe != "" && s.WordModel != nil:
		return s, errors.New("give m3g.WordVectors or m3g.WordModel, not both")
	case !slices.Contains([]Rule{LogWeight, RawWeight, AuthorsWeight}, s.Sampling.Rule):
		return s, fmt.Errorf("unknown weighting %q; use m3g.LogWeight, RawWeight or AuthorsWeight", s.Sampling.Rule)
	case !slices.Contains([]Direction{Outgoing, Incoming, BothWays}, s.Sampling.Direction):
		return s, fmt.Errorf("unknown direction %q; use m3g.Outgoing, Incoming or BothWays", s.Sampling.Direction)
	}
	problems := []error{
		option.Within("the width", s.width(), 1, maxWidth),
		option.Within("the number of epochs", s.epochs(0), 0, maxCount),
		option.Within("the number of triplets", s.Triplets, 1, maxCount),
		option.Within("the number of nearest regions", s.Sampling.Nearest, 1, 1000),
		option.Within("the radius in metres", 1000*s.Sampling.RadiusKm, 0, 100_000),
		option.Within("the share of strongest edges", s.Sampling.Strongest, 1e-6, 1),
	}
	for _, stage := range []Schedule{s.ImageStage, s.WordStage, s.EdgeStage} {
		problems = append(problems,
			option.Within("a margin", stage.Margin, 0, math.MaxFloat32), option.Within("a rate", stage.Rate, 0, math.MaxFloat32),
			option.Within("a batch", stage.Batch, 0, maxBatch), option.Within("DecayEvery", stage.DecayEvery, 0, maxCount),
			option.Within("the number of epochs", stage.Epochs, 0, maxCount))
	}
	return s, cmp.Or(problems...)
}

// epochs returns the length of the last stage.
func (s settings) epochs(usual int) int { return option.Or(s.Epochs, usual) }

// or fills a schedule's unset fields.
func (s Schedule) or(usual Schedule) Schedule {
	return Schedule{
		cmp.Or(s.Margin, usual.Margin), cmp.Or(s.Batch, usual.Batch), cmp.Or(s.Rate, usual.Rate),
		cmp.Or(s.DecayEvery, usual.DecayEvery), cmp.Or(s.Epochs, usual.Epochs),
	}
}

// selected returns the multigraph with only the layers that the settings keep.
func (g *Multigraph) selected(s settings) (*Multigraph, error) {
	names := g.layerNames()
	for _, name := range s.Without {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%s has no layer %q; it has %s", g.City, name, strings.Join(names, ", "))
		}
	}
	edgeNames := names[len(g.Points):]
	for _, name := range s.Edges {
		if !slices.Contains(edgeNames, name) {
			return nil, fmt.Errorf("%s has no edge layer %q; it has %s", g.City, name, cmp.Or(strings.Join(edgeNames, ", "), "none"))
		}
	}
	kept := *g
	kept.Points = slices.DeleteFunc(slices.Clone(g.Points), func(l PointLayer) bool {
		return s.HasStart && (!s.KeepWords || !l.isWords()) || slices.Contains(s.Without, l.Name)
	})
	kept.Edges = slices.DeleteFunc(slices.Clone(g.Edges), func(l EdgeLayer) bool {
		return s.OnlyEdges && !slices.Contains(s.Edges, l.Name) || slices.Contains(s.Without, l.Name)
	})
	if len(kept.Points)+len(kept.Edges) == 0 {
		return nil, errors.New("the options leave no layer to train on")
	}
	return &kept, nil
}

func (s settings) uses(idea Idea) bool { return !slices.Contains(s.Skip, idea) }

func (s settings) width() int {
	switch {
	case s.Width != nil:
		return *s.Width
	case s.Paper:
		return 200
	}
	return 400
}
