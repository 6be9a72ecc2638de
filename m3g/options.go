package m3g

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/cityvec/cityvec/embedding"
	"github.com/cityvec/cityvec/encoders"
)

// Option changes one setting of TrainM3G. Options may come in any order, and one that the chosen
// recipe would ignore is an error.
type Option func(*settings)

// Paper selects the published recipe: triplet losses on images, then words, then edges.
func Paper() Option { return func(s *settings) { s.Paper = true } }

// Seed fixes all that is random. The default is 0.
func Seed(seed uint64) Option { return func(s *settings) { s.Seed = seed } }

// Epochs sets the length of the last stage. Zero skips that stage's training.
func Epochs(n int) Option { return func(s *settings) { s.Epochs = &n } }

// Width sets the number of values per region, 400 by default. The paper recipe returns two tables
// of this width side by side, 200 each by default.
func Width(n int) Option { return func(s *settings) { s.Width = &n } }

// Edges keeps only the named edge layers: Edges(Dist), Edges(Mob) and Edges(Dist, Mob) are the
// paper's three variants. The default is all of them, and Edges() is none.
func Edges(layers ...string) Option {
	return func(s *settings) { s.Edges, s.OnlyEdges = layers, true }
}

// Without leaves out the named layers, of any class.
func Without(layers ...string) Option {
	return func(s *settings) { s.Without = append(s.Without, layers...) }
}

// Start puts given vectors in place of all point layers, which in the paper recipe are stages 1 and 2.
func Start(vectors *embedding.Embedding) Option {
	return func(s *settings) { s.Start, s.HasStart = vectors, true }
}

// KeepWords makes Start replace only the photo and feature layers, so that stage 2 continues from it.
func KeepWords() Option { return func(s *settings) { s.KeepWords = true } }

// PhotoModel picks the pretrained network that reads photos.
func PhotoModel(model encoders.Model) Option { return func(s *settings) { s.PhotoModel = model } }

// Idea is a part of the default recipe that Skip can leave out.
type Idea string

// The ideas. Epochs(0) leaves out training.
const (
	Pooling     Idea = "pooling"     // averaging each view over nearby regions
	Attention   Idea = "attention"   // weighting those by learned similarity
	Reliability Idea = "reliability" // and by how many edges they have
	Detail      Idea = "detail"      // how a region's edges differ from those of its surroundings
	Carrying    Idea = "carrying"    // averaging word profiles over the places that a region's edges lead to
	Totals      Idea = "totals"      // sizes, which normalised profiles discard
	Kernels     Idea = "kernels"     // non-linear features of sizes and of the learned spaces
	Position    Idea = "position"    // smooth functions of location
	Levelling   Idea = "levelling"   // equal variance in all columns, so that standardising keeps the spectrum
)

// Ideas lists them all, for an ablation.
func Ideas() []Idea {
	return []Idea{Pooling, Attention, Reliability, Detail, Carrying, Totals, Kernels, Position, Levelling}
}

// Skip leaves ideas out of the default recipe.
func Skip(ideas ...Idea) Option { return func(s *settings) { s.Skip = append(s.Skip, ideas...) } }

func paperOption(name string, set func(*settings)) Option {
	return func(s *settings) { s.needsPaper = name; set(s) }
}

// FineTune says whether stage 1 trains the photo network itself. By default it does on a GPU, and
// on a CPU trains only a linear head. It needs Paper, as do all the options below.
func FineTune(on bool) Option { return paperOption("FineTune", func(s *settings) { s.FineTune = &on }) }

// WordVectors starts stage 2's words from a file in GloVe's format.
func WordVectors(path string) Option {
	return paperOption("WordVectors", func(s *settings) { s.GloVe = encoders.GloVe(path) })
}

// WordModel starts stage 2's words from a text encoder; "" picks one for the words' language.
func WordModel(model encoders.Model) Option {
	return paperOption("WordModel", func(s *settings) { s.WordModel = &model })
}

// Schedule is how one stage trains. A field left at zero keeps the paper's value.
type Schedule struct {
	Margin     float64
	Batch      int
	Rate       float64
	DecayEvery int // the rate is multiplied by 0.7 after every so many epochs
	Epochs     int
}

// ImageStage changes stage 1, whose schedule is {5, 72, 1e-3, 11, 21}, at rate 5e-4 when fine-tuning.
func ImageStage(schedule Schedule) Option {
	return paperOption("ImageStage", func(s *settings) { s.ImageStage = schedule })
}

// WordStage changes stage 2, whose schedule is {2, 512, 1e-3, 6, 11}.
func WordStage(schedule Schedule) Option {
	return paperOption("WordStage", func(s *settings) { s.WordStage = schedule })
}

// EdgeStage changes stage 3, whose schedule is {2, 512, 1e-3, 6, 20}.
func EdgeStage(schedule Schedule) Option {
	return paperOption("EdgeStage", func(s *settings) { s.EdgeStage = schedule })
}

// Triplets sets how many triplets an epoch of stage 3 draws per anchor and edge layer: 400 by default.
func Triplets(n int) Option { return paperOption("Triplets", func(s *settings) { s.Triplets = n }) }

// OneTable uses the same vectors for anchors and contexts in stage 3, as Eq. 4 is printed.
func OneTable() Option { return paperOption("OneTable", func(s *settings) { s.OneTable = true }) }

// Nearest makes the k nearest regions the contexts by distance: 5 by default.
func Nearest(k int) Option {
	return paperOption("Nearest", func(s *settings) { s.Sampling.Nearest = k })
}

// Radius makes all regions within so many metres the contexts by distance, in place of Nearest.
func Radius(metres float64) Option {
	return paperOption("Radius", func(s *settings) { s.Sampling.RadiusKm = metres / 1000 })
}

// Rule is the function p of Eq. 3, which turns an edge's weight w into its odds of being drawn.
type Rule string

// The rules.
const (
	LogWeight     Rule = "log"     // ln(1+w) on a region's Strongest edges; the default
	RawWeight     Rule = "raw"     // w
	AuthorsWeight Rule = "authors" // ⌊ln w⌋ where w ≥ 100, as in the authors' code
)

// Weighting sets the rule for every edge layer but Dist.
func Weighting(rule Rule) Option {
	return paperOption("Weighting", func(s *settings) { s.Sampling.Rule = rule })
}

// Strongest sets how many edges per region LogWeight keeps, as a share of its city's regions: 0.1
// by default. Edges that tie with the weakest of them stay too.
func Strongest(share float64) Option {
	return paperOption("Strongest", func(s *settings) { s.Sampling.Strongest = share })
}

// Direction says which end of a directed edge is the anchor.
type Direction string

// The directions.
const (
	Outgoing Direction = "outgoing" // the origin; the default
	Incoming Direction = "incoming" // the destination, as in the authors' code
	BothWays Direction = "both"
)

// Along sets the direction in which edges are sampled.
func Along(direction Direction) Option {
	return paperOption("Along", func(s *settings) { s.Sampling.Direction = direction })
}

// TripletLoss maps three batch × width matrices to one number.
type TripletLoss func(anchor, context, negative *graph.Node) *graph.Node

// Loss replaces the loss of stage 3. The run is stored under version, so change that whenever the
// function changes. With "" it is not stored, and trains again in every later cell.
func Loss(version string, loss TripletLoss) Option {
	return paperOption("Loss", func(s *settings) { s.LossVersion, s.loss = version, loss })
}
