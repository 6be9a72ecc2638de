// Package m3g implements "Learning Neighborhood Representation from Multi-Modal Multi-Graph".
//
// BuildMultigraph sorts a city's data into point layers, which fill a bag per region, and edge
// layers, which link regions. TrainM3G then learns one vector per region, without labels, by the
// default recipe or, with Paper, by the paper's three stages. Equation numbers are the paper's.
package m3g
