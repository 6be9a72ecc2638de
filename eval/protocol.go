package eval

// Protocol names a way to split units into folds, with the model that goes with it.
type Protocol string

// The protocols.
const (
	Paper     Protocol = "paper"     // M3G's: LeastSquares on 20 random 85/15 splits, averaged
	Ridge     Protocol = "ridge"     // TunedRidge on 5 random folds, pooled
	Blocks    Protocol = "blocks"    // TunedRidge on 5 folds made of 25 blocks of the map, pooled
	CureGraph Protocol = "curegraph" // CureGraph's: PlainRidge on 5 random folds, clipped at 0, pooled
)

// The protocols of Transfer and Benchmark, which name those calls' sheets.
const (
	Transferred     Protocol = "transfer"
	RegionBenchmark Protocol = "benchmark"
)

// Model names a way to predict a label from vectors.
type Model string

// The models.
const (
	LeastSquares Model = "least squares" // on 50 principal components of the standardised vectors
	Forest       Model = "forest"        // 100 fully grown trees on the same components
	TunedRidge   Model = "ridge"         // on standardised vectors, with the penalty chosen by leave-one-out
	PlainRidge   Model = "plain ridge"   // on unscaled vectors, with penalty 1
	Kriging      Model = "kriging"       // TunedRidge plus the residuals of nearby labelled units
)
