package encoders

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"

	"github.com/cityvec/cityvec/datasets"
	"github.com/cityvec/cityvec/internal/store"
	"github.com/cityvec/cityvec/matrix"
)

var errUnbuilt = errors.New("the encoders are not built yet")

// Model is a Hugging Face name or a folder. The empty Model is the default for the data at hand.
type Model string

// Well-known models.
const (
	MiniLM             Model = "sentence-transformers/all-MiniLM-L6-v2"
	MultilingualMiniLM Model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
	BERT               Model = "google-bert/bert-base-uncased"
	ChineseBERT        Model = "hfl/chinese-bert-wwm-ext"
	ResNet18           Model = "microsoft/resnet-18"
	InceptionV3        Model = "timm/inception_v3.tv_in1k"
)

// Digest stands for the model's content in a key of the run store. It neither loads nor downloads.
func (m Model) Digest() string { return string(m) }

// Fetch downloads models ahead of time: the defaults, if none is named.
func Fetch(ctx context.Context, models ...Model) error { return errUnbuilt }

// TextModel returns the default model for texts. A trained method keeps it, so that later texts
// go through the same model.
func TextModel(ctx context.Context, texts []string) (Model, error) { return MiniLM, nil }

// Option changes how texts or photos are encoded.
type Option func()

// Using picks the model.
func Using(model Model) Option { return nil }

// CLS takes a text's first token as its vector, as CureGraph does.
func CLS() Option { return nil }

// MaxTokens cuts texts at n tokens.
func MaxTokens(n int) Option { return nil }

// Tuned replaces the model's weights by fine-tuned ones. Nil changes nothing.
func Tuned(weights map[string]matrix.Dense) Option { return nil }

// Viewed flips or rotates every photo before it is encoded.
func Viewed(view View) Option { return nil }

// View is a changed copy of a photo. The zero View is the photo itself.
type View struct {
	Flip    bool    // left to right
	Degrees float64 // anticlockwise
}

// EncodeTexts returns one row per text.
func EncodeTexts(ctx context.Context, texts []string, opts ...Option) (matrix.Dense, error) {
	return matrix.Dense{}, errUnbuilt
}

// PhotoFeatures is the result of EncodePhotos.
type PhotoFeatures struct {
	Features matrix.Dense // one row per usable photo
	Used     []int        // for each row, the photo's index in the input, ascending
	Skipped  []string     // for each other photo, where it was listed and what is wrong with it
}

// EncodePhotos returns the features of every usable photo.
func EncodePhotos(ctx context.Context, photos []datasets.Photo, opts ...Option) (PhotoFeatures, error) {
	return PhotoFeatures{}, errUnbuilt
}

// PhotoDigests returns a hash of each photo's content, whatever its place or path.
func PhotoDigests(ctx context.Context, photos []datasets.Photo) ([]string, error) {
	digests := make([]string, len(photos))
	for i, photo := range photos {
		digests[i] = store.Digest(photo.Features, photo.Image, photo.Path)
	}
	return digests, nil
}

// GloVe is the path of a file of word vectors: a word and its numbers on each line.
type GloVe string

// Digest stands for the file's content in a key of the run store.
func (g GloVe) Digest() string { return string(g) }

// Vectors returns one row per word, and which words the file has. The others' rows are zero.
func (g GloVe) Vectors(ctx context.Context, words []string) (vectors matrix.Dense, found []bool, err error) {
	return matrix.Dense{}, nil, errUnbuilt
}

// Backbone is a pretrained network as a pure function of named weights, for fine-tuning.
type Backbone struct {
	Model   Model
	Width   int                     // of Forward's rows
	Weights map[string]matrix.Dense // names begin with "text/" or "photo/"
}

// Forward returns one row per item of a batch. It ignores weights that are not its own. Dropout
// is the share of a text model's activations that is dropped; photo models have none.
func (b *Backbone) Forward(weights map[string]*graph.Node, batch []*graph.Node, dropout float64) *graph.Node {
	panic(errUnbuilt)
}

// TextBackbone is a Backbone that reads texts.
type TextBackbone struct{ Backbone }

// LoadTextBackbone loads the model that EncodeTexts would use for texts, which also fix the length of its batches.
func LoadTextBackbone(ctx context.Context, texts []string, opts ...Option) (*TextBackbone, error) {
	return nil, errUnbuilt
}

// Batch returns Forward's input, whose shapes depend only on len(texts). Each row gets its own
// dropout mask, drawn from rng.
func (b *TextBackbone) Batch(texts []string, rng *rand.Rand) []*tensors.Tensor { return nil }

// PhotoBackbone is a Backbone that reads photos.
type PhotoBackbone struct{ Backbone }

// LoadPhotoBackbone loads the model that EncodePhotos would use.
func LoadPhotoBackbone(ctx context.Context, opts ...Option) (*PhotoBackbone, error) {
	return nil, errUnbuilt
}

// Batch returns Forward's input, whose shapes depend only on len(photos). Views is nil or has one entry per photo.
func (b *PhotoBackbone) Batch(photos []datasets.Photo, views []View) ([]*tensors.Tensor, error) {
	return nil, errUnbuilt
}

// UsablePhotos returns the indices of the photos that can be decoded, and reports the others.
func UsablePhotos(ctx context.Context, photos []datasets.Photo) ([]int, error) {
	return nil, errUnbuilt
}
