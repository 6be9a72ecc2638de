package curegraph

import (
	"slices"

	"github.com/cityvec/cityvec/encoders"
)

// The modalities, which also name the blocks of a result.
const (
	Text   = "text"
	Photos = "photos"
	POIs   = "pois"
)

// Fused names the variant that holds the paper's e: one vector for all modalities together.
const Fused = "e"

// Option changes one setting. Options may come in any order, and one that the chosen recipe would
// ignore is an error.
type Option func(*settings)

// Paper selects the published recipe: three contrastive encoders, then SMGCN on Eq. 19.
func Paper() Option { return func(s *settings) { s.Paper = true } }

// Seed fixes all that is random. The default is 0.
func Seed(seed uint64) Option { return func(s *settings) { s.Seed = seed } }

// Epochs sets the length of the graph stage. Zero skips its training.
func Epochs(n int) Option { return func(s *settings) { s.Epochs = &n } }

// Width sets the number of values per modality, 128 by default. The default recipe shares the
// same total out unevenly: three quarters as many go to text, a quarter to photos, and twice as
// many to POIs.
func Width(n int) Option { return func(s *settings) { s.Width = n } }

// Radius sets the size of a circle, 1,000 metres by default.
func Radius(metres float64) Option { return func(s *settings) { s.Metres = metres } }

// K sets how many other circles each one is linked to: 20 by default.
func K(k int) Option { return func(s *settings) { s.TopK = k } }

// WithoutTopK removes the links between circles.
func WithoutTopK() Option { return K(0) }

// Without leaves out modalities, exactly as if the city did not have them.
func Without(modalities ...string) Option {
	return func(s *settings) { s.Without = append(s.Without, modalities...) }
}

// Only leaves out all other modalities.
func Only(modality string) Option {
	others := slices.DeleteFunc(allModalities(), func(m string) bool { return m == modality })
	if len(others) == len(allModalities()) {
		return Without(modality) // which reports the unknown name
	}
	return Without(others...)
}

// TextModel picks the pretrained network that reads texts. Without it, the paper recipe picks one
// for their language, and the default recipe only counts their words.
func TextModel(model encoders.Model) Option { return func(s *settings) { s.TextModel = model } }

// PhotoModel picks the pretrained network that reads photos.
func PhotoModel(model encoders.Model) Option { return func(s *settings) { s.PhotoModel = model } }

// Rings sets the distances, in radii, over which the default recipe averages a circle's
// surroundings: 0.2, 0.5, 1 and 2. A thing at such a distance counts 1/e as much as one at the centre.
func Rings(radii ...float64) Option {
	return func(s *settings) { s.needsDefault, s.Rings = "Rings", radii }
}

func paperOption(name string, set func(*settings)) Option {
	return func(s *settings) { s.needsPaper = name; set(s) }
}

// FineTune says whether the encoders train the pretrained networks themselves. By default they do
// on a GPU, and on a CPU train only linear heads. It needs Paper, as do all the options below.
func FineTune(on bool) Option { return paperOption("FineTune", func(s *settings) { s.FineTune = &on }) }

// Schedule is how one encoder trains. A field left at zero keeps the paper's value. The paper's
// rates hold when fine-tuning; a head on frozen or precomputed features trains at 1e-3.
type Schedule struct {
	Rate, Temperature float64
	Batch, Epochs     int
}

// PhotoStage changes the photo encoder, whose schedule is {5e-3, 0.05, 32, 30}.
func PhotoStage(schedule Schedule) Option {
	return paperOption("PhotoStage", func(s *settings) { s.PhotoStage = schedule })
}

// TextStage changes the encoder of descriptions, whose schedule is {1e-5, 1, 32, 2}.
func TextStage(schedule Schedule) Option {
	return paperOption("TextStage", func(s *settings) { s.TextStage = schedule })
}

// ReviewStage changes the encoder of reviews, whose schedule is {1e-5, 0.005, 32, 15}.
func ReviewStage(schedule Schedule) Option {
	return paperOption("ReviewStage", func(s *settings) { s.ReviewStage = schedule })
}

// Margin sets the margin of the photos' triplet loss: 5.
func Margin(margin float64) Option {
	return paperOption("Margin", func(s *settings) { s.Margin = margin })
}

// PhotoWidth sets the width of the photo encoder's head: 768.
func PhotoWidth(n int) Option {
	return paperOption("PhotoWidth", func(s *settings) { s.PhotoWidth = n })
}

// MaxTokens sets where texts are cut: at 64 tokens.
func MaxTokens(n int) Option { return paperOption("MaxTokens", func(s *settings) { s.MaxTokens = n }) }

// ReviewShare sets the share of each category's reviews that their encoder samples: 0.1. It trains
// on seven tenths of the sample, and is checked on the rest.
func ReviewShare(share float64) Option {
	return paperOption("ReviewShare", func(s *settings) { s.ReviewShare = share })
}

// ViewDropout sets the dropout that makes two views of a review, or of a photo's features: 0.3.
func ViewDropout(rate float64) Option {
	return paperOption("ViewDropout", func(s *settings) { s.ViewDropout = rate })
}

// Layers sets the depth of SMGCN: 3.
func Layers(n int) Option { return paperOption("Layers", func(s *settings) { s.SMGCN.Layers = n }) }

// Alpha sets how much of a node's first features each layer adds back (Eq. 17): 0.2.
func Alpha(alpha float64) Option {
	return paperOption("Alpha", func(s *settings) { s.SMGCN.Alpha = alpha })
}

// Eta sets how far a layer may stray from the identity (Eq. 17): 0.5.
func Eta(eta float64) Option { return paperOption("Eta", func(s *settings) { s.SMGCN.Eta = eta }) }

// SigmoidLayers follows each layer with a sigmoid, as the paper is printed, in place of its code's ReLU.
func SigmoidLayers() Option {
	return paperOption("SigmoidLayers", func(s *settings) { s.SMGCN.Sigmoid = true })
}

// EdgeGradients lets gradients flow through the edge weights, as in the authors' code.
func EdgeGradients() Option {
	return paperOption("EdgeGradients", func(s *settings) { s.SMGCN.EdgeGradients = true })
}

// Dropout sets the dropout before each layer: 0.3.
func Dropout(rate float64) Option {
	return paperOption("Dropout", func(s *settings) { s.Dropout = rate })
}

// Lambda sets the weight of Eq. 19's term that draws a circle's modalities together: 0.1.
func Lambda(lambda float64) Option {
	return paperOption("Lambda", func(s *settings) { s.Lambda = lambda })
}

// Rate sets the learning rate of the graph stage: 5e-4.
func Rate(rate float64) Option { return paperOption("Rate", func(s *settings) { s.Rate = rate }) }

// Decay sets the L2 weight decay of the graph stage: 3e-3.
func Decay(decay float64) Option { return paperOption("Decay", func(s *settings) { s.Decay = decay }) }

// Batch sets the most streets that a step takes: 32.
func Batch(streets int) Option { return paperOption("Batch", func(s *settings) { s.Batch = streets }) }

// CityGraph ignores the streets and uses one graph for the whole city, as happens in a city that has none.
func CityGraph() Option { return paperOption("CityGraph", func(s *settings) { s.CityGraph = true }) }

// Scored sets the most circles whose pairs enter Eq. 19 in one step; beyond it they are sampled.
// The default is 800 on a city graph, and 4,096 with streets.
func Scored(circles int) Option {
	return paperOption("Scored", func(s *settings) { s.Scored = &circles })
}

// UsingNetwork puts another graph network in SMGCN's place, with the same inputs, MLP and
// objective. The run is stored under version, so change that whenever the network changes. With
// "" it is not stored, and trains again in every later cell.
func UsingNetwork(version string, network Network) Option {
	return paperOption("UsingNetwork", func(s *settings) { s.Network, s.network = &version, network })
}
