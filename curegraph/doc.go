// Package curegraph embeds living circles: everything within a short walk of a residence.
//
// A circle has up to three modalities: its description, its photos and its POIs. Each circle is
// linked to the K others that are nearest and most alike, and [TrainCureGraph] learns one block
// of columns per modality on that graph, without labels. [Apply] then embeds new residences or an
// edited city with the same model.
//
// [Paper] selects the recipe of "CureGraph: Contrastive Multi-Modal Graph Representation Learning
// for Urban Living Circle Health Profiling and Prediction", whose equation numbers the comments
// use. [BuildCircles] and [Encode] give its intermediate results.
//
// Rows always follow the circles' ids in ascending order. A city with no residences gets a circle
// around the centre of each region.
package curegraph
