package curegraph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/encoders"
	"github.com/cityvec/cityvec/internal/describe"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/internal/store"
)

const (
	maxWidth  = 1024
	maxBatch  = 4096
	maxScored = 8192
	maxEpochs = 100_000
	maxFactor = 1e6
)

type settings struct {
	choices
	network                  Network
	needsPaper, needsDefault string // the last option given that only that recipe reads
}

// choices are the settings that are plain values. They go into the store's key, and into the model.
type choices struct {
	Paper                 bool
	Seed                  uint64
	Epochs                *int
	Width, TopK           int
	Metres                float64
	Without               []string
	TextModel, PhotoModel encoders.Model
	Rings                 []float64

	FineTune                           *bool
	PhotoStage, TextStage, ReviewStage Schedule
	Margin, ReviewShare, ViewDropout   float64
	PhotoWidth, MaxTokens              int

	SMGCN                        smgcn
	Network                      *string // the version of a user's network
	Dropout, Lambda, Rate, Decay float64
	Batch                        int
	CityGraph                    bool
	Scored                       *int
}

func allModalities() []string { return []string{Text, Photos, POIs} }

func defaults() settings {
	return settings{choices: choices{
		Width: 128, TopK: 20, Metres: 1000, Rings: []float64{0.2, 0.5, 1, 2},
		Margin: 5, ReviewShare: 0.1, ViewDropout: 0.3, PhotoWidth: 768, MaxTokens: 64,
		SMGCN:   smgcn{Layers: 3, Alpha: 0.2, Eta: 0.5},
		Dropout: 0.3, Lambda: 0.1, Rate: 5e-4, Decay: 3e-3, Batch: 32,
	}}
}

func settle(opts []Option) (settings, error) {
	s := defaults()
	option.Apply(&s, opts)
	slices.Sort(s.Without)
	s.Without = slices.Compact(s.Without)
	switch {
	case s.needsPaper != "" && !s.Paper:
		return s, fmt.Errorf("curegraph.%s belongs to the paper recipe; add curegraph.Paper()", s.needsPaper)
	case s.needsDefault != "" && s.Paper:
		return s, fmt.Errorf("curegraph.%s belongs to the default recipe; remove it or curegraph.Paper()", s.needsDefault)
	case s.Network != nil && s.network == nil:
		return s, errors.New("curegraph.UsingNetwork was given no network")
	case s.Network != nil && s.SMGCN != defaults().SMGCN:
		return s, errors.New("curegraph.UsingNetwork replaces SMGCN, so it cannot go with Layers, Alpha, Eta, SigmoidLayers or EdgeGradients")
	}
	return s, s.check()
}

func (c choices) check() error {
	for _, name := range c.Without {
		if !slices.Contains(allModalities(), name) {
			return fmt.Errorf("there is no modality %q; use curegraph.Text, Photos or POIs", name)
		}
	}
	problems := []error{
		option.Within("the width", c.Width, 8, maxWidth),
		option.Within("the number of epochs", option.Or(c.Epochs, 0), 0, maxEpochs),
		option.Within("the radius in metres", c.Metres, 10, 50_000),
		option.Within("K", c.TopK, 0, 500),
		option.Within("the number of rings", len(c.Rings), 1, 8),
		option.Within("the margin", c.Margin, 0, maxFactor),
		option.Within("the share of reviews", c.ReviewShare, 1e-6, 1),
		option.Within("the views' dropout", c.ViewDropout, 0, 0.99),
		option.Within("the photos' width", c.PhotoWidth, 1, 4*maxWidth),
		option.Within("the number of tokens", c.MaxTokens, 3, 8192),
		option.Within("the number of layers", c.SMGCN.Layers, 0, 128),
		option.Within("alpha", c.SMGCN.Alpha, 0, 1),
		option.Within("eta", c.SMGCN.Eta, 0, maxFactor),
		option.Within("the dropout", c.Dropout, 0, 0.99),
		option.Within("lambda", c.Lambda, 0, maxFactor),
		option.Within("the rate", c.Rate, 1e-12, maxFactor),
		option.Within("the decay", c.Decay, 0, maxFactor),
		option.Within("the batch of streets", c.Batch, 1, maxBatch),
		option.Within("the number of scored circles", option.Or(c.Scored, 2), 2, maxScored),
	}
	for _, ring := range c.Rings {
		problems = append(problems, option.Within("a ring, in radii,", ring, 0.01, 100))
	}
	for _, stage := range []Schedule{c.PhotoStage, c.TextStage, c.ReviewStage} {
		problems = append(problems,
			option.Within("a rate", stage.Rate, 0, maxFactor), option.Within("a temperature", stage.Temperature, 0, maxFactor),
			option.Within("a batch", stage.Batch, 0, maxBatch), option.Within("the number of epochs", stage.Epochs, 0, maxEpochs))
	}
	return cmp.Or(problems...)
}

func (c choices) radiusKm() float64 { return c.Metres / 1000 }

// visible returns what training may see of a city: no labels, and no layer that is unused or left out.
func (c choices) visible(city *datasets.City) (*datasets.City, error) {
	city, err := city.Tidy()
	if err != nil {
		return nil, err
	}
	seen := city.Unlabelled()
	seen.Photos = city.Photos // with the lines that listed them, for messages
	seen.Flows, seen.PointLayers, seen.LinkLayers = datasets.Links{}, nil, nil
	if !c.Paper || c.CityGraph {
		seen.Districts = nil
	}
	if slices.Contains(c.Without, Text) {
		seen.Residences = slices.Clone(seen.Residences)
		for i := range seen.Residences {
			seen.Residences[i].Text, seen.Residences[i].Features = "", nil
		}
	}
	if slices.Contains(c.Without, Photos) {
		seen.Photos = nil
	}
	if slices.Contains(c.Without, POIs) {
		seen.POIs, seen.POICounts = nil, nil
	}
	return seen, nil
}

// Describe returns the settings that options change, as a result's provenance spells them, and a
// digest of all settings and of the pretrained models' files, under which a result can be stored.
func Describe(opts ...Option) (changes map[string]string, digest string, err error) {
	s, err := settle(opts)
	return describe.Changes(s.choices, defaults().choices, "Paper"), store.Digest(s.choices, s.TextModel.Digest(), s.PhotoModel.Digest()), err
}
