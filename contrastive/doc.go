// Package contrastive holds the losses and samplers that all of cityvec's methods share, so that a
// notebook cell can build a method of its own from them.
//
// Losses are GoMLX graphs. Their arguments are batch × width matrices, one vector a row, and their
// result is the mean over the batch, except for [Hinges].
package contrastive
