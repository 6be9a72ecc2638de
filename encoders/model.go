package encoders

import (
	"context"
	"fmt"

	"github.com/cityvec/cityvec/encoders/internal/checkpoint"
	"github.com/cityvec/cityvec/internal/store"
)

// Model is a folder that holds a pretrained model, or else a Hugging Face name, which may end in
// "@revision". The empty Model is the default for the data at hand.
type Model string

// Well-known models. Any other BERT, DistilBERT, ResNet, Inception-v3 or ViT can be named too.
const (
	MiniLM             Model = "sentence-transformers/all-MiniLM-L6-v2"                      // the default for English
	MultilingualMiniLM Model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2" // the default for other languages
	BERT               Model = "google-bert/bert-base-uncased"
	MultilingualBERT   Model = "google-bert/bert-base-multilingual-cased"
	ChineseBERT        Model = "hfl/chinese-bert-wwm-ext" // CureGraph's text model

	ResNet18    Model = "microsoft/resnet-18" // the default for photos
	ResNet50    Model = "microsoft/resnet-50"
	InceptionV3 Model = "timm/inception_v3.tv_in1k" // both papers' photo model
	ViT         Model = "google/vit-base-patch16-224"
)

// Digest stands for the model in a key of the run store: a folder by its content, any other by its
// name. It neither loads nor downloads the model.
func (m Model) Digest() string {
	if folder, found := checkpoint.Local(string(m)); found {
		return digestTogether(folder.Paths()...)
	}
	return store.Digest(string(m))
}

// Fetch downloads models ahead of time, so that they later work with no network. With none named,
// it fetches the defaults for English texts and for photos.
func Fetch(ctx context.Context, models ...Model) error {
	if len(models) == 0 {
		models = []Model{MiniLM, ResNet18}
	}
	for _, model := range models {
		if _, err := checkpoint.Find(ctx, string(model)); err != nil {
			return model.failure(err)
		}
	}
	return nil
}

func (m Model) failure(err error) error { return fmt.Errorf("model %q: %w", string(m), err) }
