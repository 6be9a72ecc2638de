// Package encoders turns texts and photos into features with pretrained models, which run in Go.
//
// EncodeTexts and EncodePhotos give a frozen model's features. They download the model on first
// use and keep each item's features in the run store, so a repeated call loads no model and a
// call with one new item encodes one item. A Backbone is the same model as a graph function of its
// weights, for fine-tuning. GloVe reads word vectors from a file.
package encoders
