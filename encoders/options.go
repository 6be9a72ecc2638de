package encoders

import (
	"strings"

	"github.com/cityvec/cityvec/internal/backend"
	"github.com/cityvec/cityvec/internal/option"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

// Option changes how texts or photos are encoded. One for photos has no effect on texts, nor the reverse.
type Option func(*settings)

type settings struct {
	model     Model
	cls       bool
	maxTokens int
	side      int
	view      View
	tuned     map[string]matrix.Dense
}

// Using picks the model.
func Using(model Model) Option { return func(s *settings) { s.model = model } }

// CLS takes a text's first token as its vector, as CureGraph does. By default a
// sentence-transformers model pools as it was trained to, and any other takes the mean token.
func CLS() Option { return func(s *settings) { s.cls = true } }

// MaxTokens cuts texts at n tokens. The default is the length that the model was trained on.
func MaxTokens(n int) Option { return func(s *settings) { s.maxTokens = n } }

// Pixels sets the side of the square that a ResNet or an Inception sees. The default is the
// model's own; half of it takes a quarter of the work.
func Pixels(side int) Option { return func(s *settings) { s.side = side } }

// Tuned replaces the model's weights by those of a fine-tuned Backbone, whose Model must be given
// with Using. Other entries, such as a head's, are ignored, and nil changes nothing.
func Tuned(weights map[string]matrix.Dense) Option { return func(s *settings) { s.tuned = weights } }

// Viewed flips or rotates every photo before it is encoded.
func Viewed(view View) Option { return func(s *settings) { s.view = view } }

// View is a changed copy of a photo. The zero View is the photo itself.
type View struct {
	Flip    bool    // left to right
	Degrees float64 // anticlockwise, after the flip; the corners are filled with the model's mean colour
}

// The prefixes of a Backbone's weights.
const (
	textPrefix  = "text/"
	photoPrefix = "photo/"
)

func newSettings(prefix string, opts []Option) settings {
	var s settings
	option.Apply(&s, opts)
	own := map[string]matrix.Dense{}
	for name, weight := range s.tuned {
		if strings.HasPrefix(name, prefix) {
			own[name] = weight
		}
	}
	s.tuned = own
	return s
}

// key names the features that these settings give.
func (s settings) key(kind string) store.Key {
	s.model = Model(s.model.Digest())
	return store.NewKey(kind, s, backend.Choose(backend.Products).Name)
}
