package datasets

// Table holds named columns of labels, one row per id.
type Table struct {
	IDs     []string
	Columns []Column
}

// Column is one label. Values follows the table's IDs, with NaN where the label is missing.
type Column struct {
	Name      string
	Values    []float64
	Classes   []string // set for a class label, whose Values then index it
	Simulated bool     // not observed, which every figure and table of it must say
}
