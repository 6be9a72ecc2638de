// Package eval says how good vectors are, and what they say about a city.
//
// [Probe] scores one embedding beside simple controls, [Compare] scores several on the same folds,
// and [Ablate] varies one setting of a method. [Predict] estimates labels with intervals. [Cluster],
// [Similar], [Shapley] and [Correlate] explore.
//
// Vectors, labels and places are joined by id, and folds are drawn over sorted ids, so the order of
// rows never matters. Scaling, components and penalties are fitted inside each training fold.
// Results are plain data, in which NaN marks a figure that does not exist.
package eval
