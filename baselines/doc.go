// Package baselines holds the methods that M3G and CureGraph are compared with: [Urban2Vec], [GAE],
// [LINE], [Node2Vec], [GAT], [MVGJR] and [MuseCL].
//
// Each is an [embedding.Method], so eval compares it with any other in one call. It embeds regions,
// 200 values wide as M3G does, or with [OnCircles] living circles, 128 wide as CureGraph does. A city
// that has no regions gets circles. Rows go by id, and results are stored.
//
// Where a city lacks a layer that a method expects, the method takes the nearest substitute, and the
// notes of its result say so. Every result has the variant [embedding.Untrained].
package baselines
