package eval

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/option"
)

// Option changes a setting. Each says which calls it serves; the others ignore it.
type Option func(*settings)

type settings struct {
	protocols  []Protocol
	models     []Model
	labels     *datasets.Table
	targets    []string
	byDistrict bool
	sum        bool
	noControls bool
	seed       uint64
	seeds      int
	reference  string
	confidence float64
	k          int
	sample     int

	from, to string // the cities of a transfer
}

func newSettings(opts []Option) (settings, error) {
	s := settings{seeds: 3, confidence: 0.9, sample: 500}
	option.Apply(&s, opts)
	switch {
	case s.seeds < 1:
		return s, fmt.Errorf("the number of seeds is %d: give at least 1", s.seeds)
	case !(s.confidence > 0 && s.confidence < 1):
		return s, fmt.Errorf("the confidence is %v: give a share between 0 and 1, such as 0.9", s.confidence)
	case s.k < 0:
		return s, fmt.Errorf("the number of clusters is %d: give at least 1", s.k)
	case s.sample < 1:
		return s, fmt.Errorf("the sample has %d units: give at least 1", s.sample)
	}
	return s, cmp.Or(
		among("protocol", s.protocols, Paper, Ridge, Blocks, CureGraph),
		among("model", s.models, LeastSquares, Forest, TunedRidge, PlainRidge, Kriging))
}

func among[T ~string](kind string, given []T, known ...T) error {
	for _, name := range given {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no %s %q: choose from %q", kind, name, known)
		}
	}
	return nil
}

// Under chooses the protocols of Probe, Compare and Ablate, which by default are Ridge and, where
// the city has geometry, Blocks. Predict takes one, by default Ridge.
func Under(protocols ...Protocol) Option { return func(s *settings) { s.protocols = protocols } }

// Using replaces a protocol's own model. Scores have a sheet for each; Predict and Shapley take one.
func Using(models ...Model) Option { return func(s *settings) { s.models = models } }

// Labels replaces the city's labels. The ids are those of its residences, regions or districts.
func Labels(table datasets.Table) Option { return func(s *settings) { s.labels = &table } }

// Targets keeps only the labels of these names, in this order.
func Targets(names ...string) Option { return func(s *settings) { s.targets = names } }

// SumByDistrict works on districts, with vectors averaged and labels summed, as suits counts.
func SumByDistrict() Option { return func(s *settings) { s.byDistrict, s.sum = true, true } }

// MeanByDistrict works on districts, with vectors and labels averaged, as suits rates and prices.
func MeanByDistrict() Option { return func(s *settings) { s.byDistrict, s.sum = true, false } }

// WithoutControls leaves the control rows out of scores.
func WithoutControls() Option { return func(s *settings) { s.noControls = true } }

// Seed draws other folds, forests, clusters and samples. The default is 0. It does not reach training.
func Seed(seed uint64) Option { return func(s *settings) { s.seed = seed } }

// Seeds sets how often Compare and Ablate train each method, with seeds 0, 1, and so on. The default is 3.
func Seeds(count int) Option { return func(s *settings) { s.seeds = count } }

// Against names the row that Compare and Ablate measure gains from. The default is the first.
func Against(row string) Option { return func(s *settings) { s.reference = row } }

// Confidence sets the share of labels that Predict's intervals aim to cover. The default is 0.9.
func Confidence(share float64) Option { return func(s *settings) { s.confidence = share } }

// K sets the number of clusters that Cluster finds. By default the elbow chooses.
func K(clusters int) Option { return func(s *settings) { s.k = clusters } }

// Sample sets how many random units Shapley explains. The default is 500.
func Sample(units int) Option { return func(s *settings) { s.sample = units } }
