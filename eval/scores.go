package eval

import (
	"math"
	"slices"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/embedding"
)

// Origin says what a result was computed from. Every table and figure of it should say so too.
type Origin struct {
	City       string
	Level      datasets.Level
	Synthetic  bool                   // the city is made up
	Provenance []embedding.Provenance // one per embedding
	Notes      []string               // caveats that belong under the table or figure
}

// Coverage counts the units that were scored and those that were not.
type Coverage struct {
	Units    int // in the city, at this level
	Scored   int // with a vector and at least one label
	NoVector int
	NoLabel  int // with a vector but no label

	UnknownVectors int // vectors whose id is not in the city
	UnknownLabels  int // rows of labels whose id is not in the city
}

// Target describes a label.
type Target struct {
	Name      string
	Simulated bool     // not observed
	Classes   []string // set for a class label
	Scored    int      // units that have both this label and a vector
}

// Metric names a measure of fit.
type Metric string

// Numbers are scored by the first four metrics, and classes by the last two.
const (
	R2       Metric = "R²"
	MAE      Metric = "MAE"
	RMSE     Metric = "RMSE"
	Tau      Metric = "Kendall's τ"
	Accuracy Metric = "accuracy"
	MacroF1  Metric = "macro F1"
)

// Estimate is a figure with its uncertainty.
type Estimate struct {
	Value float64
	// SD is the deviation over the splits of a protocol that averages splits, else over seeds.
	// It is NaN for pooled folds and one seed.
	SD float64
	// Low and High bound a 95% confidence interval. Only Compare and Ablate set them; else they are NaN.
	Low, High float64
}

// Score holds the metrics that apply to a target.
type Score map[Metric]Estimate

// Value returns a metric's value, or NaN if the score lacks it.
func (s Score) Value(metric Metric) float64 {
	if estimate, found := s[metric]; found {
		return estimate.Value
	}
	return math.NaN()
}

// Scores is the result of Probe, Compare, Ablate, Transfer and Benchmark: one sheet per protocol,
// all with the same targets.
type Scores struct {
	Origin
	Coverage Coverage
	Targets  []Target
	Sheets   []Sheet

	// Set by Compare and Ablate.
	Seeds     int    // training runs per method
	Reference string // the row that gains are measured from
	Varied    string // what Ablate varied, such as "edges"
}

// Sheet holds the scores under one protocol and model.
type Sheet struct {
	Protocol    Protocol
	Model       Model
	Description string // for a caption: "ridge; 5 random folds, pooled"
	Rows        []Row  // embeddings first, then controls
}

// Row scores one embedding or control.
type Row struct {
	Name    string
	Control bool
	Targets []Score // follows Scores.Targets
	Mean    Score   // over targets, of the metrics that have no unit: not MAE or RMSE

	// Gains and MeanGain are this row less the reference row, paired on the same folds.
	// Compare and Ablate set them on every row but the reference.
	Gains    []Score
	MeanGain Score
}

// The names of the control rows.
const (
	MeanControl       = "mean"                // the training mean, or the commonest class
	NeighboursControl = "neighbouring labels" // the five nearest training labels, weighted by 1/distance
	RawControl        = "raw features"        // the same model on the city's inputs, with no embedding
	UntrainedControl  = "untrained"           // the same model on the vectors from before training
	SizeControl       = "size alone"          // a straight line on the number of units in each district
)

// Row returns the row of that name, or an empty one.
func (s Sheet) Row(name string) Row {
	if i := slices.IndexFunc(s.Rows, func(r Row) bool { return r.Name == name }); i >= 0 {
		return s.Rows[i]
	}
	return Row{}
}

// Sheet returns the first sheet of a protocol, or an empty one.
func (s *Scores) Sheet(protocol Protocol) Sheet {
	if i := slices.IndexFunc(s.Sheets, func(sheet Sheet) bool { return sheet.Protocol == protocol }); i >= 0 {
		return s.Sheets[i]
	}
	return Sheet{}
}

// R2 returns the first embedding's mean R² under a protocol, or NaN if that was not run.
func (s *Scores) R2(protocol Protocol) float64 {
	if rows := s.Sheet(protocol).Rows; len(rows) > 0 {
		return rows[0].Mean.Value(R2)
	}
	return math.NaN()
}
