package eval

import "github.com/cityvec/cityvec/embedding"

// Predictions is the result of Predict. A labelled unit's prediction comes from folds that do not
// hold it; any other unit's comes from a model fitted on all labels.
type Predictions struct {
	Origin
	Coverage    Coverage
	Protocol    Protocol
	Model       Model
	Description string
	Confidence  float64  // the share of units that the intervals aim to cover, such as 0.9
	IDs         []string // every unit that has a vector
	Targets     []Prediction
}

// Prediction holds one target's predictions. Its slices follow Predictions.IDs.
type Prediction struct {
	Target
	Observed  []float64 // NaN where the unit has no label
	Predicted []float64 // for a class label, an index of Classes
	Low, High []float64 // the prediction interval; nil for a class label

	Score   Score           // of the out-of-fold predictions
	Covered float64         // the share of labelled units whose interval holds their label
	Moran   Autocorrelation // of the residuals; NaN without geometry and for a class label
}

// Autocorrelation is Moran's I over each unit's eight nearest neighbours, with its two-sided p.
// Near 0, values are scattered over the map; towards 1, neighbours are alike.
type Autocorrelation struct{ I, P float64 }

// Breakdown is the result of Predictions.ErrorsBy: out-of-fold errors within groups of units.
type Breakdown struct {
	Origin
	By      string   // the column that made the groups
	Groups  []string // class names, or ranges of values from low to high
	Targets []Target
	Errors  [][]GroupError // by target, then group
}

// GroupError measures the errors of one target in one group.
type GroupError struct {
	Units           int
	Bias, MAE, RMSE float64 // Bias is the mean of predicted less observed; NaN for a class label
	Covered         float64 // the share of intervals that hold the label; NaN for a class label
	Accuracy        float64 // NaN unless the label is a class
}

// Clusters is the result of Cluster.
type Clusters struct {
	Origin
	K       int
	IDs     []string
	Labels  []int     // follows IDs; from 0, for the largest cluster, to K-1
	Sizes   []int     // by label
	Inertia []float64 // the sum of squared distances for k = 1, 2, ...; nil unless the elbow chose K
}

// Attribution is the result of Shapley: how much each block of columns moves each prediction.
type Attribution struct {
	Origin
	Model    Model
	Blocks   []string
	IDs      []string    // the units explained
	Features [][]float64 // by block, then unit: the mean of the block's columns
	Targets  []Contributions
}

// Contributions holds one target's Shapley values. A unit's values and Base add up to its prediction.
type Contributions struct {
	Target
	Base        float64     // the mean prediction over the background units
	Values      [][]float64 // by block, then unit
	MeanAbs     []float64   // by block
	Correlation []float64   // by block: Pearson's r of Values with Attribution.Features
}

// Matches is the result of Similar.
type Matches struct {
	Origin
	ID    string
	Most  []Match // most similar first
	Least []Match // least similar first
}

// Match is a unit and its cosine with the one asked about.
type Match = embedding.Match

// Correlation is the result of Correlate: Pearson's r between two columns, and its two-sided p.
type Correlation struct {
	Origin
	XName, YName string
	Simulated    []string // those of the two names whose values were not observed
	IDs          []string // the units that have both
	X, Y         []float64
	R, P         float64
}
